// What scripts can reach.
//
// Stock Lua has no read-only tables. So a script gets an empty stand-in for each shared table, which reads through
// its metatable and refuses writes, and the few functions that bypass metatables are taught about stand-ins.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "winnow/scripting/interpreter.h"

namespace winnow {
namespace {

int refuse_write(lua_State* state) { lua::raise(state, "Attempt to modify a readonly table"); }

int refuse_missing_global(lua_State* state) {
  if (lua_isstring(state, 2) == 0)
    lua::raise(state, "Second argument to luaProtectedTableError must be a string or number");
  lua::raise(state, fmt::format("Script attempted to access nonexistent global variable '{}'", lua::text_at(state, 2)));
}

// If the first argument is a stand-in, replaces it with the table behind it.
bool see_through(lua_State* state) {
  if (lua_getmetatable(state, 1) == 0) return false;
  lua::push_raw_field(state, "__newindex");
  const bool is_stand_in = lua_tocfunction(state, -1) == refuse_write;
  lua_pop(state, 1);
  if (is_stand_in) {
    lua::push_raw_field(state, "__index");
    lua_replace(state, 1);
  }
  lua_pop(state, 1);
  return is_stand_in;
}

// Replaces the table on top with its stand-in. getmetatable() gives the stand-in itself, which gives nothing away.
void make_stand_in(lua_State* state) {
  lua::wrap_in_table(state, "__index");
  lua::add_functions(state, {{"__newindex", refuse_write}});
  lua_newtable(state);
  lua_pushvalue(state, -1);
  lua_setfield(state, -3, "__metatable");
  lua_insert(state, -2);
  lua_setmetatable(state, -2);
}

void refuse_missing_names(lua_State* state) {
  lua_newtable(state);
  lua::add_functions(state, {{"__index", refuse_missing_global}});
  lua_setmetatable(state, -2);
}

// The wrappers below keep Lua's own function, which has no upvalues, as their upvalue.
int call_original(lua_State* state) { return lua_tocfunction(state, lua_upvalueindex(1))(state); }

void wrap(lua_State* state, std::initializer_list<const char*> names, lua_CFunction wrapper) {
  for (const char* name : names) {
    lua_getfield(state, -1, name);
    lua_pushcclosure(state, wrapper, 1);
    lua_setfield(state, -2, name);
  }
}

int guarded_writer(lua_State* state) { return see_through(state) ? refuse_write(state) : call_original(state); }

int raw_reader(lua_State* state) {
  see_through(state);
  return call_original(state);
}

// Inserting far before the start would shift billions of nothings, with no chance to stop.
int guarded_insert(lua_State* state) {
  // Lua cuts the position down to an int, so a large one can be negative too.
  if (lua_gettop(state) == 3 && static_cast<int>(lua_tointeger(state, 2)) < -1'000'000)
    luaL_argerror(state, 2, "position out of bounds");
  return guarded_writer(state);
}

// Its upvalues are next() for stand-ins and Lua's own.
int pairs(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  lua_settop(state, 1);
  lua_pushvalue(state, 1);
  lua_pushvalue(state, lua_upvalueindex(see_through(state) ? 1 : 2));
  lua_insert(state, -2);
  lua_pushnil(state);
  return 3;
}

int checked_unpack(lua_State* state) {
  constexpr double kMostResults = 8000;
  luaL_checktype(state, 1, LUA_TTABLE);
  const double first = luaL_optnumber(state, 2, 1);
  const double last = luaL_optnumber(state, 3, static_cast<double>(lua_objlen(state, 1)));
  if (first > last) return 0;
  const bool is_in_range = first > INT32_MIN && last < INT32_MAX && last - first < kMostResults;
  if (!is_in_range) lua::raise(state, "too many results to unpack");
  return call_original(state);
}

// The matcher recurses once for each of these characters, and checks no depth.
int checked_matcher(lua_State* state) {
  constexpr std::ptrdiff_t kMostRecursion = 2000;
  const std::string_view pattern = lua::checked_text(state, 2);
  const auto recurses = [](char c) { return std::string_view("?*+-()").contains(c); };
  if (std::ssize(pattern) > kMostRecursion && std::ranges::count_if(pattern, recurses) > kMostRecursion)
    lua::raise(state, "pattern too complex");
  return call_original(state);
}

int checked_find(lua_State* state) {
  return lua_toboolean(state, 4) != 0 ? call_original(state) : checked_matcher(state);
}

int checked_repeat(lua_State* state) {
  const std::string_view text = lua::checked_text(state, 1);
  const auto times =
      static_cast<std::size_t>(std::clamp<std::int64_t>(lua::truncated(luaL_checknumber(state, 2)), 0, INT32_MAX));
  Interpreter::of(state).check_size(state, text.size() * times);
  if (!text.empty()) return call_original(state);
  lua_settop(state, 1);
  return 1;
}

int finish_loading(lua_State* state, std::string_view source, const char* name) {
  if (Interpreter::compile(state, source, name)) return 1;
  lua_pushnil(state);
  lua_insert(state, -2);
  return 2;
}

int load_string(lua_State* state) {
  const std::string_view source = lua::checked_text(state, 1);
  return finish_loading(state, source, luaL_optlstring(state, 2, lua_tolstring(state, 1, nullptr), nullptr));
}

// All the pieces are read first, so that no script runs during the compilation.
int load_pieces(lua_State* state) {
  luaL_checktype(state, 1, LUA_TFUNCTION);
  const char* name = luaL_optlstring(state, 2, "=(load)", nullptr);
  std::string source;
  for (std::size_t before = 1; source.size() != before; lua_pop(state, 1)) {
    before = source.size();
    lua_pushvalue(state, 1);
    lua_call(state, 0, 1);
    source += lua::text_at(state, -1);
    Interpreter::of(state).check_size(state, source.size());
  }
  return finish_loading(state, source, name);
}

// As in Redis, the error of a command is caught as its message.
int pcall(lua_State* state) {
  luaL_checkany(state, 1);
  const int status = lua_pcall(state, lua_gettop(state) - 1, LUA_MULTRET, 0);
  if (status != 0 && lua_istable(state, -1))
    lua_remove(state, lua::push_raw_field(state, "err") == LUA_TSTRING ? -2 : -1);
  lua_pushboolean(state, status == 0 ? 1 : 0);
  lua_insert(state, 1);
  return lua_gettop(state);
}

// The collector serves every script, so none may stop or tune it.
int collect_garbage(lua_State* state) {
  const std::string_view action = luaL_optlstring(state, 1, "collect", nullptr);
  if (action == "collect" || action == "count" || action == "step") return call_original(state);
  lua_pushinteger(state, 0);
  return 1;
}

// The generator is drand48's, so a seeded script draws what it would in Redis.
int random_number(lua_State* state) {
  const double fraction =
      static_cast<double>(::nrand48(Interpreter::of(state).random_state.data()) % INT32_MAX) / INT32_MAX;
  const int count = lua_gettop(state);
  if (count > 2) lua::raise(state, "wrong number of arguments");
  const double low = count == 2 ? std::trunc(luaL_checknumber(state, 1)) : 1;
  const double high = count > 0 ? std::trunc(luaL_checknumber(state, count)) : 1;
  if (low > high) luaL_argerror(state, count, "interval is empty");
  lua_pushnumber(state, count == 0 ? fraction : std::floor(fraction * (high - low + 1)) + low);
  return 1;
}

int random_seed(lua_State* state) {
  const auto seed = static_cast<std::uint32_t>(lua::truncated(luaL_checknumber(state, 1)));
  Interpreter::of(state).random_state = {0x330e, static_cast<unsigned short>(seed),
                                         static_cast<unsigned short>(seed >> 16)};
  return 0;
}

// Moves the table on top into the one below it, read-only.
void add_library(lua_State* state, const char* name) {
  make_stand_in(state);
  lua_setfield(state, -2, name);
}

// Valkey's scripts may call it `server`.
void add_redis_library(lua_State* state) {
  add_library(state, "redis");
  lua_getfield(state, -1, "redis");
  lua_setfield(state, -2, "server");
}

void add_base_functions(lua_State* state) {
  for (const char* name :
       {"assert", "collectgarbage", "error", "gcinfo", "getmetatable", "ipairs", "next", "rawequal", "rawget", "rawset",
        "select", "setmetatable", "tonumber", "tostring", "type", "unpack", "xpcall", "_VERSION"}) {
    lua_getglobal(state, name);
    lua_setfield(state, -2, name);
  }
  lua::add_functions(state, {{"load", load_pieces}, {"loadstring", load_string}, {"pcall", pcall}});
  wrap(state, {"rawset", "setmetatable"}, guarded_writer);
  wrap(state, {"rawget", "next"}, raw_reader);
  wrap(state, {"unpack"}, checked_unpack);
  wrap(state, {"collectgarbage"}, collect_garbage);
  lua_getfield(state, -1, "next");
  lua_getglobal(state, "next");
  lua_pushcclosure(state, pairs, 2);
  lua_setfield(state, -2, "pairs");
}

void add_standard_libraries(lua_State* state) {
  lua_getglobal(state, "table");
  wrap(state, {"remove", "sort", "setn"}, guarded_writer);
  wrap(state, {"insert"}, guarded_insert);
  add_library(state, "table");

  lua_getglobal(state, "string");
  wrap(state, {"match", "gmatch", "gfind", "gsub"}, checked_matcher);
  wrap(state, {"find"}, checked_find);
  wrap(state, {"rep"}, checked_repeat);
  add_library(state, "string");
  lua::push(state, "");
  lua_getmetatable(state, -1);
  lua_getfield(state, -3, "string");
  lua::wrap_in_table(state, "__index");
  add_library(state, "__metatable");
  lua_pop(state, 2);

  lua_getglobal(state, "math");
  lua::add_functions(state, {{"random", random_number}, {"randomseed", random_seed}});
  add_library(state, "math");

  lua_getglobal(state, "coroutine");
  add_library(state, "coroutine");

  lua_getglobal(state, "os");
  lua_getfield(state, -1, "clock");
  lua_remove(state, -2);
  lua::wrap_in_table(state, "clock");
  add_library(state, "os");
}

}  // namespace

void build_sandbox(lua_State* state) {
  for (const lua_CFunction open : {luaopen_base, luaopen_table, luaopen_string, luaopen_math, luaopen_os}) {
    lua_pushcclosure(state, open, 0);
    lua_call(state, 0, 0);
  }

  lua_newtable(state);
  add_base_functions(state);
  add_standard_libraries(state);
  for (const auto& [name, push_library] : {std::pair("cjson", &push_json_library),
                                           {"cmsgpack", &push_message_pack_library},
                                           {"struct", &push_struct_library},
                                           {"bit", &push_bit_library}}) {
    push_library(state);
    add_library(state, name);
  }
  push_redis_library(state, Interpreter::Phase::Running);
  add_redis_library(state);
  refuse_missing_names(state);

  lua_pushvalue(state, -1);
  make_stand_in(state);
  lua_pushvalue(state, -1);
  lua_setfield(state, -3, "_G");
  // getmetatable(_G).__index is the way to the globals in Redis.
  lua_getmetatable(state, -1);
  lua_pushvalue(state, -2);
  lua::wrap_in_table(state, "__index");
  add_library(state, "__metatable");
  lua_pop(state, 1);
  lua_replace(state, LUA_GLOBALSINDEX);

  lua_newtable(state);
  push_redis_library(state, Interpreter::Phase::LoadingLibrary);
  refuse_missing_names(state);
  add_redis_library(state);
  lua_pushvalue(state, LUA_GLOBALSINDEX);
  lua_setfield(state, -2, "_G");
  refuse_missing_names(state);
}

}  // namespace winnow
