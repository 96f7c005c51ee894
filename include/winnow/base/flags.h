#pragma once

#include <utility>

namespace winnow {

// Specialise as true for an enum whose values are single bits, to get | and has().
template <typename E>
inline constexpr bool kIsFlags = false;

template <typename E>
  requires kIsFlags<E>
constexpr E operator|(E a, E b) {
  return static_cast<E>(std::to_underlying(a) | std::to_underlying(b));
}

// Whether `set` holds any of `wanted`.
template <typename E>
  requires kIsFlags<E>
constexpr bool has(E set, E wanted) {
  return (std::to_underlying(set) & std::to_underlying(wanted)) != 0;
}

}  // namespace winnow
