// bit, which works on numbers as 32-bit integers, as Lua BitOp does.

#include <fmt/format.h>

#include <bit>
#include <functional>

#include "winnow/scripting/libraries.h"

namespace winnow {
namespace {

// Adding this leaves the rounded number, modulo 2^32, in the low bits of the double.
std::uint32_t bits_at(lua_State* state, int argument) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(luaL_checknumber(state, argument) + 0x1.8p52));
}

int push_bits(lua_State* state, std::uint32_t bits) {
  lua_pushnumber(state, static_cast<std::int32_t>(bits));
  return 1;
}

template <typename Combine>
int fold_bits(lua_State* state) {
  std::uint32_t bits = bits_at(state, 1);
  for (int argument = 2; argument <= lua_gettop(state); ++argument) bits = Combine()(bits, bits_at(state, argument));
  return push_bits(state, bits);
}

int shift_count(lua_State* state) { return static_cast<int>(bits_at(state, 2) % 32); }

// A negative width asks for capitals.
int to_hex(lua_State* state) {
  const std::int64_t width = lua_isnone(state, 2) ? 8 : static_cast<std::int32_t>(bits_at(state, 2));
  const std::string digits =
      width < 0 ? fmt::format("{:08X}", bits_at(state, 1)) : fmt::format("{:08x}", bits_at(state, 1));
  lua::push(state,
            std::string_view(digits).substr(static_cast<std::size_t>(8 - std::min<std::int64_t>(std::abs(width), 8))));
  return 1;
}

}  // namespace

void push_bit_library(lua_State* state) {
  lua_newtable(state);
  lua::add_functions(
      state, {
                 {"tobit", [](lua_State* s) { return push_bits(s, bits_at(s, 1)); }},
                 {"bnot", [](lua_State* s) { return push_bits(s, ~bits_at(s, 1)); }},
                 {"band", fold_bits<std::bit_and<>>},
                 {"bor", fold_bits<std::bit_or<>>},
                 {"bxor", fold_bits<std::bit_xor<>>},
                 {"lshift", [](lua_State* s) { return push_bits(s, bits_at(s, 1) << shift_count(s)); }},
                 {"rshift", [](lua_State* s) { return push_bits(s, bits_at(s, 1) >> shift_count(s)); }},
                 {"arshift",
                  [](lua_State* s) {
                    return push_bits(
                        s, static_cast<std::uint32_t>(static_cast<std::int32_t>(bits_at(s, 1)) >> shift_count(s)));
                  }},
                 {"rol", [](lua_State* s) { return push_bits(s, std::rotl(bits_at(s, 1), shift_count(s))); }},
                 {"ror", [](lua_State* s) { return push_bits(s, std::rotr(bits_at(s, 1), shift_count(s))); }},
                 {"bswap", [](lua_State* s) { return push_bits(s, std::byteswap(bits_at(s, 1))); }},
                 {"tohex", to_hex},
             });
}

}  // namespace winnow
