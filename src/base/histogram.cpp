#include "winnow/base/histogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace winnow {

std::uint64_t Histogram::percentile(double percent) const {
  const auto total = static_cast<double>(std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0}));
  const double wanted = std::max(1.0, std::ceil(total * percent / 100));

  double seen = 0;
  for (std::size_t range = 0; range < counts_.size(); ++range) {
    seen += static_cast<double>(counts_[range]);
    if (seen >= wanted) return top_of(range);
  }
  return 0;
}

std::uint64_t Histogram::count_up_to(std::uint64_t value) const {
  std::uint64_t count = 0;
  for (std::size_t range = 0; range < counts_.size() && top_of(range) <= value; ++range) count += counts_[range];
  return count;
}

std::uint64_t Histogram::top_of(std::size_t range) {
  const std::size_t shift = std::max<std::size_t>(range >> kPrecision, 1) - 1;
  return ((range - (shift << kPrecision) + 1) << shift) - 1;
}

}  // namespace winnow
