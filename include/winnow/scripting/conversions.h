// Between replies and Lua values, by Redis's rules.
#pragma once

#include "winnow/engine/client.h"
#include "winnow/scripting/lua.h"

namespace winnow {

// Takes one of the server's own replies from the front of `bytes`.
void push_reply(lua_State* state, std::string_view& bytes);

// Pops a script's result and writes it to the client. `protocol` is the one that the script chose.
void write_result(lua_State* state, Client& client, Protocol protocol);

}  // namespace winnow
