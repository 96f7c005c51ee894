#include "winnow/values/common_subsequence.h"

#include <array>
#include <cstdint>

#include "winnow/base/bytes.h"

namespace winnow {
namespace {

// The usual table, where L(i, j) is the answer for the first i bytes of `across` and the first j of `down`,
// kept as one bit a cell: whether L(i + 1, j) equals L(i, j). One addition then fills 64 cells (Hyyrö, 2004).
class LengthTable {
 public:
  LengthTable(std::string_view across, std::string_view down)
      : width_(divide_up(across.size(), kBits)), level_((down.size() + 1) * width_, ~Word{0}) {
    std::vector<std::uint8_t> carries(down.size());
    for (std::size_t word = 0; word < width_; ++word) {
      std::array<Word, 256> places{};
      Word bit = 1;
      for (const char c : across.substr(word * kBits, kBits)) {
        places[static_cast<unsigned char>(c)] |= bit;
        bit <<= 1;
      }
      Word* column = &level_[word * (down.size() + 1)];
      for (std::size_t j = 0; j < down.size(); ++j) {
        const Word matches = column[j] & places[static_cast<unsigned char>(down[j])];
        const Uint128 sum = Uint128{column[j]} + matches + carries[j];
        carries[j] = static_cast<std::uint8_t>(sum >> kBits);
        column[j + 1] = static_cast<Word>(sum) | (column[j] ^ matches);
      }
    }
  }

  // Whether L(i, j) is more than L(i - 1, j).
  bool rises_at(std::size_t i, std::size_t j) const {
    const std::size_t height = level_.size() / width_;
    return ((level_[(i - 1) / kBits * height + j] >> ((i - 1) % kBits)) & 1) == 0;
  }

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t kBits = 64;

  std::size_t width_;
  std::vector<Word> level_;
};

}  // namespace

std::vector<CommonRun> longest_common_subsequence(std::string_view first, std::string_view second) {
  std::vector<CommonRun> runs;
  if (first.empty() || second.empty()) return runs;

  const LengthTable table(second, first);
  for (std::size_t i = first.size(), j = second.size(); i > 0 && j > 0;) {
    if (first[i - 1] != second[j - 1]) {
      --(table.rises_at(j, i) ? i : j);
      continue;
    }
    if (runs.empty() || runs.back().in_first != i || runs.back().in_second != j) runs.emplace_back();
    runs.back() = {--i, --j, runs.back().length + 1};
  }
  return runs;
}

}  // namespace winnow
