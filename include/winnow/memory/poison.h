#pragma once

#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace winnow {

// Tells AddressSanitizer which of the heap's bytes are off limits. Free in other builds.
#ifdef __SANITIZE_ADDRESS__
inline void poison(const void* start, std::size_t bytes) { __asan_poison_memory_region(start, bytes); }
inline void unpoison(const void* start, std::size_t bytes) { __asan_unpoison_memory_region(start, bytes); }
#else
inline void poison(const void* /*start*/, std::size_t /*bytes*/) {}
inline void unpoison(const void* /*start*/, std::size_t /*bytes*/) {}
#endif

}  // namespace winnow
