// cmsgpack.

#include <msgpack.hpp>

#include <cmath>

#include "winnow/scripting/interpreter.h"

namespace winnow {
namespace {

class MessagePacker {
 public:
  explicit MessagePacker(lua_State* state) : state_(state) {}

  // Pops the value. As in Redis, tables nested deeper than 16 become nil, which also ends cycles.
  void pack(int depth) {
    constexpr int kDeepest = 16;
    const int type = lua_type(state_, -1);
    if (type == LUA_TSTRING) pack_text(lua::text_at(state_, -1));
    else if (type == LUA_TNUMBER) pack_number(lua_tonumber(state_, -1));
    else if (type == LUA_TBOOLEAN) lua_toboolean(state_, -1) != 0 ? packer_.pack_true() : packer_.pack_false();
    else if (type == LUA_TTABLE && depth < kDeepest) pack_table(depth + 1);
    else packer_.pack_nil();
    lua_pop(state_, 1);
  }

  // For the library's packer.
  void write(const char* start, std::size_t size) {
    Interpreter::of(state_).check_size(state_, bytes.size() + size);
    bytes.append(start, size);
  }

  std::string bytes;

 private:
  void pack_text(std::string_view text) {
    packer_.pack_str(static_cast<std::uint32_t>(text.size()));
    write(text.data(), text.size());
  }

  void pack_number(double number) {
    const bool is_whole = std::abs(number) < 0x1p63 && std::trunc(number) == number;
    const bool fits_float = std::isinf(number) || (std::abs(number) < 0x1p127 && static_cast<float>(number) == number);
    if (is_whole) packer_.pack_int64(static_cast<std::int64_t>(number));
    else if (fits_float) pack_real('\xca', bytes_of(static_cast<float>(number)));
    else pack_real('\xcb', bytes_of(number));
  }

  // The library would write 2^64 as an integer, which cannot hold it.
  void pack_real(char marker, std::string_view little_endian) {
    const std::string packed = marker + std::string(little_endian.rbegin(), little_endian.rend());
    packer_.pack_bin_body(packed.data(), static_cast<std::uint32_t>(packed.size()));
  }

  void pack_table(int depth) {
    luaL_checkstack(state_, 4, "in cmsgpack.pack");
    if (const auto shape = lua::array_shape(state_); shape && shape->highest == static_cast<double>(shape->count)) {
      packer_.pack_array(static_cast<std::uint32_t>(shape->count));
      for (int index = 1; index <= shape->highest; ++index) {
        lua_rawgeti(state_, -1, index);
        pack(depth);
      }
      return;
    }
    std::uint32_t count = 0;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) ++count;
    packer_.pack_map(count);
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; pack(depth)) {
      lua_pushvalue(state_, -2);
      pack(depth);
    }
  }

  lua_State* state_;
  msgpack::packer<MessagePacker> packer_{*this};
};

// Builds one value on Lua's stack from the parser's events. It takes no memory for a length that is merely announced.
class MessageBuilder : public msgpack::null_visitor {
 public:
  explicit MessageBuilder(lua_State* state) : state_(state) {}

  bool visit_nil() {
    lua_pushnil(state_);
    return true;
  }
  bool visit_boolean(bool value) {
    lua_pushboolean(state_, value ? 1 : 0);
    return true;
  }
  bool visit_float64(double number) {
    lua_pushnumber(state_, number);
    return true;
  }
  bool visit_float32(float number) { return visit_float64(number); }
  bool visit_positive_integer(std::uint64_t number) { return visit_float64(static_cast<double>(number)); }
  bool visit_negative_integer(std::int64_t number) { return visit_float64(static_cast<double>(number)); }
  bool visit_str(const char* text, std::uint32_t size) {
    lua::push(state_, {size == 0 ? "" : text, size});
    return true;
  }
  bool visit_bin(const char* bytes, std::uint32_t size) { return visit_str(bytes, size); }
  bool visit_ext(const char* /*bytes*/, std::uint32_t /*size*/) { lua::raise(state_, kBadFormat); }

  bool start_array(std::uint32_t /*announced*/) {
    constexpr std::size_t kDeepest = 1000;
    if (lengths_.size() == kDeepest) lua::raise(state_, "The input is nested more than 1,000 deep");
    luaL_checkstack(state_, 4, "in cmsgpack.unpack");
    lua_newtable(state_);
    lengths_.push_back(0);
    return true;
  }
  bool end_array_item() {
    lua_rawseti(state_, -2, ++lengths_.back());
    return true;
  }
  bool end_array() {
    lengths_.pop_back();
    return true;
  }
  bool start_map(std::uint32_t announced) { return start_array(announced); }
  bool end_map_value() {
    lua_rawset(state_, -3);
    return true;
  }
  bool end_map() { return end_array(); }

  void parse_error(std::size_t /*parsed*/, std::size_t /*at*/) { lua::raise(state_, kBadFormat); }
  void insufficient_bytes(std::size_t /*parsed*/, std::size_t /*at*/) { lua::raise(state_, "Missing bytes in input."); }

 private:
  static constexpr std::string_view kBadFormat = "Bad data format in input.";

  lua_State* state_;
  std::vector<int> lengths_;  // Of each open table.
};

int pack_messages(lua_State* state) {
  if (lua_gettop(state) == 0) luaL_argerror(state, 0, "MessagePack pack needs input.");
  MessagePacker packer(state);
  for (int argument = 1; argument <= lua_gettop(state); ++argument) {
    lua_pushvalue(state, argument);
    packer.pack(0);
  }
  lua::push(state, packer.bytes);
  return 1;
}

// With an offset, the values are preceded by the next one, or by -1 at the end.
int unpack_messages(lua_State* state, double limit, std::optional<double> start) {
  const std::string_view bytes = lua::checked_text(state, 1);
  if (!(limit >= 0 && start.value_or(0) >= 0))
    lua::raise(state, "Invalid request to unpack with a negative offset or limit.");
  if (start > static_cast<double>(bytes.size())) lua::raise(state, "Start offset greater than input length.");
  auto offset = static_cast<std::size_t>(start.value_or(0));
  lua_settop(state, 1);
  for (int count = 0; offset < bytes.size() && count < limit; ++count) {
    luaL_checkstack(state, 4, "in cmsgpack.unpack");
    MessageBuilder builder(state);
    msgpack::parse(bytes.data(), bytes.size(), offset, builder);
  }
  if (start) {
    lua_pushnumber(state, offset == bytes.size() ? -1 : static_cast<double>(offset));
    lua_insert(state, 2);
  }
  return lua_gettop(state) - 1;
}

}  // namespace

void push_message_pack_library(lua_State* state) {
  lua_newtable(state);
  lua::add_functions(
      state, {
                 {"pack", pack_messages},
                 {"unpack", [](lua_State* s) { return unpack_messages(s, INFINITY, std::nullopt); }},
                 {"unpack_one", [](lua_State* s) { return unpack_messages(s, 1, luaL_optnumber(s, 2, 0)); }},
                 {"unpack_limit",
                  [](lua_State* s) { return unpack_messages(s, luaL_checknumber(s, 2), luaL_optnumber(s, 3, 0)); }},
             });
}

}  // namespace winnow
