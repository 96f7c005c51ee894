#include "winnow/base/long_copies.h"

#include "winnow/base/vectors.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace winnow {

#if defined(__x86_64__)
namespace {

// These stores do not first read the lines that they replace, and push nothing out of the cache.
[[gnu::target("avx")]] void stream_lines(char* to, std::string_view lines) {
  for (std::size_t at = 0; at < lines.size(); at += sizeof(__m256i)) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at),
                        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lines.data() + at)));
  }
  _mm_sfence();
}

}  // namespace
#endif

char* copy_from_storage(char* to, std::string_view bytes) {
  prefetch_start_of(bytes);
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kPrefetchDistance);
    bytes.remove_prefix(piece.size());
    prefetch_start_of(bytes);
    to = copy_bytes(to, piece);
  }
  return to;
}

char* copy_to_storage(char* to, std::string_view bytes) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx")) {
    const std::size_t streamed = bytes.size() - bytes.size() % kCacheLine;
    stream_lines(to, bytes.substr(0, streamed));
    return copy_bytes(to + streamed, bytes.substr(streamed));
  }
#endif
  return copy_bytes(to, bytes);
}

}  // namespace winnow
