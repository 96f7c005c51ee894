#include "winnow/values/bits.h"

#include <array>

#include "winnow/base/vectors.h"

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

constexpr std::size_t kLineWords = kCacheLine / sizeof(std::uint64_t);
constexpr std::size_t kBlockWords = kBlockSize / sizeof(std::uint64_t);

using Lanes [[gnu::vector_size(32)]] = std::uint64_t;

// Adds two rows of bits to `sums`, place by place, and leaves the carries in the first.
void add_rows(Lanes& sums, Lanes& first, const Lanes& second) {
  const Lanes odd = sums ^ first;
  first = (sums & first) | (odd & second);
  sums = odd ^ second;
}

std::size_t ones_in(std::uint64_t word) { return static_cast<std::size_t>(std::popcount(word)); }
std::size_t ones_in(const Lanes& row) { return ones_in(row[0]) + ones_in(row[1]) + ones_in(row[2]) + ones_in(row[3]); }

// Harley and Seal's method: eight rows are summed in binary, so only the row of eights has to be counted.
WINNOW_VECTORIZED std::size_t count_ones_in_words(const char* bytes, std::size_t words) {
  Lanes ones{};
  Lanes twos{};
  Lanes fours{};
  std::size_t eights = 0;
  const std::size_t counted = for_each_block(8 * words, 1, [&](std::size_t block) {
    Lanes rows[8];
    static_assert(sizeof rows == kBlockSize);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) std::memcpy(&rows[i], bytes + block + i * sizeof(Lanes), sizeof(Lanes));
    prefetch_further_on(bytes + block, kBlockSize);
    for (std::size_t i = 0; i < 8; i += 2) add_rows(ones, rows[i], rows[i + 1]);
    for (std::size_t i = 0; i < 8; i += 4) add_rows(twos, rows[i], rows[i + 2]);
    add_rows(fours, rows[0], rows[4]);
    eights += ones_in(rows[0]);
  });
  std::size_t count = 8 * eights + 4 * ones_in(fours) + 2 * ones_in(twos) + ones_in(ones);
  for (std::size_t at = counted; at < 8 * words; at += 8) count += ones_in(load<std::uint64_t>(bytes + at));
  return count;
}

// How many bytes at the start lie in whole cache lines' worth of that word.
WINNOW_VECTORIZED std::size_t count_repeating(std::string_view bytes, std::uint64_t repeated) {
  std::size_t at = 0;
  for (; at + kCacheLine <= bytes.size(); at += kCacheLine) {
    prefetch_further_on(bytes.data() + at, kCacheLine);
    std::uint64_t differences = 0;
    for (std::size_t word = 0; word < kLineWords; ++word)
      differences |= load<std::uint64_t>(bytes.data() + at + 8 * word) ^ repeated;
    if (differences != 0) break;
  }
  return at;
}

// Every operation is a way to fold each further source into two running words, and then to join those.
template <typename Fold, typename Join>
void combine_blocks(std::span<const std::string_view> sources, std::span<char> result, Fold fold, Join join) {
  using Block = std::array<std::uint64_t, kBlockWords>;
  const auto read_block = [](std::string_view source, std::size_t at, auto use) {
    if (at + kBlockSize <= source.size()) [[likely]] {
      prefetch_further_on(source.data() + at, kBlockSize);
      for (std::size_t word = 0; word < kBlockWords; ++word)
        use(word, load<std::uint64_t>(source.data() + at + 8 * word));
    } else {
      Block padded{};
      if (at < source.size()) copy_bytes(reinterpret_cast<char*>(padded.data()), source.substr(at));
      for (std::size_t word = 0; word < kBlockWords; ++word) use(word, padded[word]);
    }
  };

  for_each_block(round_up(result.size(), kBlockSize), sources.size(), [&](std::size_t at) {
    Block first;
    Block second{};
    read_block(sources[0], at, [&](std::size_t word, std::uint64_t bits) { first[word] = bits; });
    for (const std::string_view source : sources.subspan(1))
      read_block(source, at, [&](std::size_t word, std::uint64_t bits) { fold(first[word], second[word], bits); });
    for (std::size_t word = 0; word < kBlockWords; ++word) first[word] = join(first[word], second[word]);
    if (at + kBlockSize <= result.size()) store(result.data() + at, first);
    else std::memcpy(result.data() + at, first.data(), result.size() - at);
  });
}

// A function of its own, since only one that stays in its file can have copies for several CPUs.
WINNOW_VECTORIZED void apply(BitOperation operation, std::span<const std::string_view> sources,
                             std::span<char> result) {
  using Word = std::uint64_t;
  const auto combine = [&](auto fold, auto join) { combine_blocks(sources, result, fold, join); };
  const auto intersect = [](Word& all, Word& /*unused*/, Word bits) { all &= bits; };
  const auto toggle = [](Word& odd, Word& /*unused*/, Word bits) { odd ^= bits; };
  const auto tally = [](Word& ever, Word& again, Word bits) { again |= std::exchange(ever, ever | bits) & bits; };
  const auto unite_others = [](Word& /*first*/, Word& others, Word bits) { others |= bits; };
  const auto without = [](Word kept, Word removed) { return kept & ~removed; };
  switch (operation) {
    case BitOperation::And: return combine(intersect, std::bit_or());
    case BitOperation::Or: return combine(unite_others, std::bit_or());
    case BitOperation::Xor: return combine(toggle, std::bit_or());
    case BitOperation::Not: return combine(toggle, [](Word only, Word /*unused*/) { return ~only; });
    case BitOperation::ExactlyOne: return combine(tally, without);
    case BitOperation::OnlyFirst: return combine(unite_others, without);
    case BitOperation::OnlyOthers:
      return combine(unite_others, [](Word first, Word others) { return others & ~first; });
    case BitOperation::FirstAndOthers: return combine(unite_others, std::bit_and());
  }
}

}  // namespace

void combine_bits(BitOperation operation, std::span<const std::string_view> sources, std::span<char> result) {
  apply(operation, sources, result);
}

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
    if (at % 8 == 0) at += 8 * count_repeating(bytes.substr(at / 8, (range.end() - at - 1) / 8), unwanted);
    const auto width = static_cast<unsigned>(std::min(range.end() - at, 64 - at % 8));
    const std::uint64_t matches = (read_bits(bytes, at, width) ^ unwanted) << (64 - width);
    if (matches != 0) return at + static_cast<std::size_t>(std::countl_zero(matches));
    at += width;
  }
  return std::nullopt;
}

}  // namespace winnow
