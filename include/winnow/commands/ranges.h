#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "winnow/values/sequence.h"

namespace winnow {

// The elements from `start` to `stop` inclusive, where negative counts from the end.
inline IndexRange index_range(std::int64_t start, std::int64_t stop, std::size_t size) {
  const auto length = static_cast<std::int64_t>(size);
  start = std::max<std::int64_t>(start < 0 ? start + length : start, 0);
  stop = std::min(stop < 0 ? stop + length : stop, length - 1);
  if (start > stop) return {};
  return {static_cast<std::size_t>(start), static_cast<std::size_t>(stop - start + 1)};
}

// Up to `count` elements of `range`, after skipping some, from the end at which a walk in that direction starts.
inline IndexRange part_of(IndexRange range, Direction direction, std::size_t skipped, std::size_t count) {
  skipped = std::min(skipped, range.count);
  count = std::min(count, range.count - skipped);
  return {direction == Direction::Forwards ? range.first + skipped : range.end() - skipped - count, count};
}

// The bytes from `start` to `end` inclusive, where negative counts from the end. Redis moves an end that lies
// before the string to its first byte, unless both are negative and out of order.
inline IndexRange byte_range(std::int64_t start, std::int64_t end, std::size_t size) {
  if (start < 0 && end < 0 && start > end) return {};
  const auto length = static_cast<std::int64_t>(size);
  return index_range(start, std::max<std::int64_t>(end < 0 ? end + length : end, 0), size);
}

}  // namespace winnow
