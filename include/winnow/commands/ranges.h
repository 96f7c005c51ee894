#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace winnow {

struct IndexRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

// The bytes from `start` to `end` inclusive, where negative counts from the end. Redis moves an end that lies
// before the string to its first byte, unless both are negative and out of order.
inline IndexRange byte_range(std::int64_t start, std::int64_t end, std::size_t size) {
  if (start < 0 && end < 0 && start > end) return {};
  const auto length = static_cast<std::int64_t>(size);
  start = std::max<std::int64_t>(start < 0 ? start + length : start, 0);
  end = std::min(std::max<std::int64_t>(end < 0 ? end + length : end, 0), length - 1);
  if (start > end) return {};
  return {static_cast<std::size_t>(start), static_cast<std::size_t>(end - start + 1)};
}

}  // namespace winnow
