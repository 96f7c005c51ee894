#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace winnow {

// Counts values in ranges about 3% wide. It holds memory only up to the largest value seen.
class Histogram {
 public:
  void record(std::uint64_t value, std::uint64_t times = 1) {
    const unsigned shift = static_cast<unsigned>(std::bit_width(value >> (kPrecision + 1)));
    const std::size_t range = (std::size_t{shift} << kPrecision) + (value >> shift);
    if (range >= counts_.size()) [[unlikely]]
      counts_.resize(range + 1);
    counts_[range] += times;
  }

  bool empty() const { return counts_.empty(); }

  // In the ranges that end at or below `value`.
  std::uint64_t count_up_to(std::uint64_t value) const;
  // The top of the range that holds the percentile.
  std::uint64_t percentile(double percent) const;

 private:
  static constexpr unsigned kPrecision = 5;

  static std::uint64_t top_of(std::size_t range);

  std::vector<std::uint64_t> counts_;
};

}  // namespace winnow
