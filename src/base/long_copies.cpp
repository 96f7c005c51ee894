#include "winnow/base/long_copies.h"

#include "winnow/base/vectors.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace winnow {
namespace {

WINNOW_VECTORIZED std::size_t copy_blocks(char* to, std::string_view bytes) {
  return for_each_block(bytes.size(), 1, [=](std::size_t block) {
    prefetch_further_on(bytes.data() + block, kBlockSize);
    for (std::size_t at = 0; at < kBlockSize; at += 32) std::memcpy(to + block + at, bytes.data() + block + at, 32);
  });
}

#if defined(__x86_64__)
// These stores do not first read the lines that they replace, and push nothing out of the cache.
[[gnu::target("avx")]] void stream_lines(char* to, std::string_view lines) {
  for (std::size_t at = 0; at < lines.size(); at += sizeof(__m256i)) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at),
                        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lines.data() + at)));
  }
  _mm_sfence();
}
#endif

}  // namespace

char* copy_from_storage(char* to, std::string_view bytes) {
  const std::size_t copied = copy_blocks(to, bytes);
  return copy_bytes(to + copied, bytes.substr(copied));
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
