// The libraries that Redis gives scripts beside Lua's own. Each function pushes one's table.
#pragma once

#include "winnow/scripting/lua.h"

namespace winnow {

// What cjson's configuring functions set. Every script starts from these.
struct JsonOptions {
  static constexpr int kMostDepth = 1000;

  int encode_depth = kMostDepth;
  int decode_depth = kMostDepth;
  int precision = 14;
  int keeps_buffer = 1;             // Only read back.
  int encodes_invalid_numbers = 0;  // 2 writes them as null.
  int decodes_invalid_numbers = 1;
  int converts_sparse_arrays = 0;
  int sparse_ratio = 2;
  int safe_length = 10;
};

void push_json_library(lua_State* state);
void push_message_pack_library(lua_State* state);
void push_struct_library(lua_State* state);
void push_bit_library(lua_State* state);

}  // namespace winnow
