#pragma once

#include <span>

#include "winnow/values/value.h"

namespace winnow {

// A field or member that is about to be looked up in a value of any type.
struct Probe {
  Value value;
  std::string_view element;
};

inline constexpr std::size_t kMostProbes = 64;

// Takes each of the lookups' cache misses for all of them at once, so that the misses overlap. It changes nothing.
void prefetch_elements(std::span<const Probe> probes);

}  // namespace winnow
