#pragma once

#include <type_traits>

namespace winnow {

// Specialise as true for an enum whose values are single bits, to get | and has().
template <typename E>
inline constexpr bool kIsFlags = false;

template <typename E>
  requires kIsFlags<E>
constexpr E operator|(E a, E b) {
  using Bits = std::underlying_type_t<E>;
  return static_cast<E>(static_cast<Bits>(a) | static_cast<Bits>(b));
}

// Whether `set` holds any of `wanted`.
template <typename E>
  requires kIsFlags<E>
constexpr bool has(E set, E wanted) {
  using Bits = std::underlying_type_t<E>;
  return (static_cast<Bits>(set) & static_cast<Bits>(wanted)) != 0;
}

}  // namespace winnow
