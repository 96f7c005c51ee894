#include "winnow/values/bits.h"

namespace winnow {
namespace {

// Up to 64 bits that do not start on a byte lie in 9 bytes. They are held here as one number, the first on top.
struct BitWindow {
  BitWindow(std::string_view bytes, std::uint64_t offset, unsigned width)
      : first(offset / 8),
        size(divide_up(offset % 8 + width, 8)),
        shift(static_cast<unsigned>(8 * size - offset % 8 - width)),
        mask(((Uint128{1} << width) - 1) << shift) {
    for (std::size_t at = first; at < first + size; ++at)
      bits = bits << 8 | (at < bytes.size() ? static_cast<std::uint8_t>(bytes[at]) : 0U);
  }

  std::size_t first;
  std::size_t size;
  unsigned shift;
  Uint128 mask;
  Uint128 bits = 0;
};

#ifdef __x86_64__
[[gnu::target_clones("popcnt", "default")]]
#endif
std::size_t count_ones_in_words(const char* bytes, std::size_t words) {
  std::size_t count = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < words; ++i)
    count += static_cast<std::size_t>(__builtin_popcountll(load<std::uint64_t>(bytes + 8 * i)));
  return count;
}

}  // namespace

std::uint64_t read_bits(std::string_view bytes, std::uint64_t offset, unsigned width) {
  const BitWindow window(bytes, offset, width);
  return static_cast<std::uint64_t>((window.bits & window.mask) >> window.shift);
}

void write_bits(char* bytes, std::uint64_t offset, unsigned width, std::uint64_t bits) {
  BitWindow window({bytes, divide_up(offset + width, 8)}, offset, width);
  window.bits = (window.bits & ~window.mask) | (Uint128{bits} << window.shift & window.mask);
  for (std::size_t at = window.first + window.size; at-- > window.first; window.bits >>= 8)
    bytes[at] = static_cast<char>(window.bits);
}

std::size_t count_ones(std::string_view bytes, IndexRange range) {
  const std::size_t head = std::min(range.count, round_up(range.first, 8) - range.first);
  const std::size_t words = (range.count - head) / 64;
  const std::size_t tail = (range.count - head) % 64;
  const int at_edges = std::popcount(read_bits(bytes, range.first, static_cast<unsigned>(head))) +
                       std::popcount(read_bits(bytes, range.end() - tail, static_cast<unsigned>(tail)));
  return static_cast<std::size_t>(at_edges) + count_ones_in_words(bytes.data() + (range.first + head) / 8, words);
}

std::optional<std::size_t> find_bit(std::string_view bytes, IndexRange range, bool wanted) {
  const std::uint64_t unwanted = wanted ? 0 : ~std::uint64_t{0};
  for (std::size_t at = range.first; at < range.end();) {
    while (at % 8 == 0 && at + 64 < range.end() && load<std::uint64_t>(bytes.data() + at / 8) == unwanted) at += 64;
    const auto width = static_cast<unsigned>(std::min(range.end() - at, 64 - at % 8));
    const std::uint64_t matches = (read_bits(bytes, at, width) ^ unwanted) << (64 - width);
    if (matches != 0) return at + static_cast<std::size_t>(std::countl_zero(matches));
    at += width;
  }
  return std::nullopt;
}

}  // namespace winnow
