#pragma once

#include <cstddef>

#include "winnow/base/bytes.h"

// Compiles a function a second time for AVX2 and POPCNT, and uses that copy where the CPU has them. The choice is made
// before ThreadSanitizer has started, which it cannot bear.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WINNOW_VECTORIZED [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define WINNOW_VECTORIZED
#endif

namespace winnow {

// Loops over long strings take this much at a time.
inline constexpr std::size_t kBlockSize = 4 * kCacheLine;

// For a loop that is about to read these bytes: the CPU's own prefetching stops at the end of each page.
inline void prefetch_further_on(const char* bytes, std::size_t size) { prefetch_lines({bytes + 2 * kBlockSize, size}); }

// Calls visit() with the offset of each whole block within `size`, for it to read there in so many strings. Returns
// where the last block ends.
//
// The CPU fetches only a little ahead in each run of addresses, but does so for several runs at once. So the blocks
// come from parts of the strings in turn, which is a third faster than going from start to end.
template <typename Visit>
std::size_t for_each_block(std::size_t size, std::size_t strings, Visit visit) {
  constexpr std::size_t kRuns = 4;
  const std::size_t end = size - size % kBlockSize;
  const std::size_t part = kBlockSize * divide_up(end / kBlockSize, divide_up(kRuns, strings));
  for (std::size_t first = 0; first < part; first += kBlockSize) {
    for (std::size_t at = first; at < end; at += part) visit(at);
  }
  return end;
}

}  // namespace winnow
