// Small helpers over Lua's C API. This Lua is compiled as C++, so its errors are exceptions and run destructors.
#pragma once

#include <lua.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace winnow::lua {

inline void push(lua_State* state, std::string_view text) { lua_pushlstring(state, text.data(), text.size()); }

// Empty unless the value is a string or a number. A number is turned into a string in place.
inline std::string_view text_at(lua_State* state, int index) {
  std::size_t size = 0;
  const char* text = lua_tolstring(state, index, &size);
  return {text, size};
}

inline std::string_view checked_text(lua_State* state, int argument) {
  std::size_t size = 0;
  const char* text = luaL_checklstring(state, argument, &size);
  return {text, size};
}

// The nearest integer towards zero that there is; 0 for NaN.
inline std::int64_t truncated(double number) {
  if (number >= 0x1p63) return INT64_MAX;
  return number > -0x1p63 ? static_cast<std::int64_t>(number) : number < 0 ? INT64_MIN : 0;
}

// Raises the message with the place in the script in front.
[[noreturn]] inline void raise(lua_State* state, std::string_view message) {
  luaL_where(state, 1);
  push(state, message);
  lua_concat(state, 2);
  lua_error(state);
  std::unreachable();
}

// Pushes a field of the table on top, without asking its metatable, and returns its type.
inline int push_raw_field(lua_State* state, std::string_view name) {
  push(state, name);
  lua_rawget(state, -2);
  return lua_type(state, -1);
}

// Replaces the value on top with a table that holds it under `name`.
inline void wrap_in_table(lua_State* state, const char* name) {
  lua_createtable(state, 0, 1);
  lua_insert(state, -2);
  lua_setfield(state, -2, name);
}

inline void push_array(lua_State* state, std::span<const std::string_view> texts) {
  lua_createtable(state, static_cast<int>(texts.size()), 0);
  int index = 0;
  for (const std::string_view text : texts) {
    push(state, text);
    lua_rawseti(state, -2, ++index);
  }
}

// Adds functions to the table on top.
inline void add_functions(lua_State* state, std::initializer_list<luaL_Reg> functions) {
  for (const auto& [name, function] : functions) {
    lua_pushcclosure(state, function, 0);
    lua_setfield(state, -2, name);
  }
}

// Of the table on top, whose keys are all positive integers; or else nothing.
struct ArrayShape {
  double highest = 0;
  std::size_t count = 0;
};
inline std::optional<ArrayShape> array_shape(lua_State* state) {
  ArrayShape shape;
  for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1), ++shape.count) {
    const double key = lua_type(state, -2) == LUA_TNUMBER ? lua_tonumber(state, -2) : 0;
    if (key < 1 || key != static_cast<double>(truncated(key))) {
      lua_pop(state, 2);
      return std::nullopt;
    }
    shape.highest = std::max(shape.highest, key);
  }
  return shape;
}

}  // namespace winnow::lua
