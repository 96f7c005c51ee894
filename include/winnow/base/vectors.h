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

// For a loop over a long string: the CPU's own prefetching stops at the end of each page.
inline constexpr std::size_t kPrefetchDistance = 8 * kKiB;
inline void prefetch_start_of(std::string_view bytes) { prefetch_lines(bytes.substr(0, kPrefetchDistance)); }
inline void prefetch_further_on(const char* at) { prefetch(at + kPrefetchDistance); }

}  // namespace winnow
