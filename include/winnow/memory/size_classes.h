#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "winnow/base/bytes.h"

namespace winnow {

// Block sizes are 8 bytes apart up to 512, and from there 32 to each doubling, so at most 3% apart.
inline constexpr std::size_t kBlockAlignment = 8;
inline constexpr std::size_t kLargestSlabBlock = 16 * kKiB;

// `bytes` is from 1 to kLargestSlabBlock.
constexpr std::size_t size_class_of(std::size_t bytes) {
  const std::size_t units = (bytes - 1) / kBlockAlignment;
  if (units < 64) return units;
  const auto shift = static_cast<std::size_t>(std::bit_width(units)) - 6;
  return 32 * shift + (units >> shift);
}

constexpr std::size_t size_of_class(std::size_t size_class) {
  const std::size_t shift = std::max<std::size_t>(size_class / 32, 1) - 1;
  return ((size_class - 32 * shift + 1) << shift) * kBlockAlignment;
}

inline constexpr std::size_t kSizeClasses = size_class_of(kLargestSlabBlock) + 1;

}  // namespace winnow
