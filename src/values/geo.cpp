#include "winnow/values/geo.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace winnow::geo {
namespace {

constexpr double kEarthRadius = 6372797.560856;
constexpr double kDegree = std::numbers::pi / 180;
constexpr unsigned kFinest = 26;

// From -limit to limit, cut into 2^bits cells.
struct Axis {
  double limit;

  std::uint32_t cell_of(double degrees, unsigned bits) const {
    return static_cast<std::uint32_t>((degrees + limit) / (2 * limit) * (1U << bits));
  }
  double edge(double cell, unsigned bits) const { return -limit + cell / (1U << bits) * (2 * limit); }
  double middle(std::uint32_t cell) const {
    return std::clamp((edge(cell, kFinest) + edge(cell + 1.0, kFinest)) / 2, -limit, limit);
  }
};

constexpr Axis kLongitudes{180};
constexpr Axis kLatitudes{85.05112878};
constexpr Axis kAllLatitudes{90};

constexpr std::uint64_t kSpreadMasks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                                          0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};

// Moves each bit to twice its place.
std::uint64_t spread(std::uint64_t bits) {
  for (unsigned step = 5; step-- > 0;) bits = (bits | bits << (1U << step)) & kSpreadMasks[step];
  return bits;
}

std::uint32_t gather(std::uint64_t bits) {
  bits &= kSpreadMasks[0];
  for (unsigned step = 0; step < 5; ++step) bits = (bits | bits >> (1U << step)) & kSpreadMasks[step + 1];
  return static_cast<std::uint32_t>(bits);
}

std::uint64_t interleave(std::uint32_t column, std::uint32_t row) { return spread(column) << 1 | spread(row); }

double distance_along_meridian(double from, double to) {
  return kEarthRadius * std::abs(to * kDegree - from * kDegree);
}

// The cells that Redis would try first for this reach. Starting there gives unsorted results in its order.
unsigned likely_precision(double reach, double latitude) {
  constexpr double kHalfEquator = 20037726.37;
  int bits = -1;
  while (reach < kHalfEquator && bits < 30) {
    reach *= 2;
    ++bits;
  }
  bits -= (std::abs(latitude) > 66 ? 1 : 0) + (std::abs(latitude) > 80 ? 1 : 0);
  return static_cast<unsigned>(std::clamp<int>(bits, 1, kFinest));
}

}  // namespace

bool Point::is_valid() const {
  return std::abs(longitude) <= kLongitudes.limit && std::abs(latitude) <= kLatitudes.limit;
}

double Point::score() const {
  return static_cast<double>(
      interleave(kLongitudes.cell_of(longitude, kFinest), kLatitudes.cell_of(latitude, kFinest)));
}

Point Point::of_score(double score) {
  const auto bits = static_cast<std::uint64_t>(std::clamp(score, 0.0, 0x1p63));
  return {kLongitudes.middle(gather(bits >> 1)), kLatitudes.middle(gather(bits))};
}

std::string Point::geohash() const {
  constexpr std::string_view kDigits = "0123456789bcdefghjkmnpqrstuvwxyz";
  const std::uint64_t bits =
      interleave(kLongitudes.cell_of(longitude, kFinest), kAllLatitudes.cell_of(latitude, kFinest));
  std::string text;
  for (unsigned below = 2 * kFinest - 5; text.size() < 10; below -= 5) text += kDigits[bits >> below & 31];
  return text + '0';  // The bits run out.
}

double distance(Point from, Point to) {
  const double across = std::sin((to.longitude * kDegree - from.longitude * kDegree) / 2);
  if (across == 0) return distance_along_meridian(from.latitude, to.latitude);
  const double along = std::sin((to.latitude * kDegree - from.latitude * kDegree) / 2);
  const double haversine =
      along * along + std::cos(from.latitude * kDegree) * std::cos(to.latitude * kDegree) * across * across;
  return 2 * kEarthRadius * std::asin(std::sqrt(std::min(haversine, 1.0)));
}

bool Area::contains(Point point) const {
  // The first test is cheap, and rules out most of what the cells hold.
  const double north_or_south = distance_along_meridian(point.latitude, centre.latitude);
  if (!is_box) return north_or_south <= half_height + 1 && distance(centre, point) <= half_width;
  return north_or_south <= half_height && distance(point, {centre.longitude, point.latitude}) <= half_width;
}

std::vector<Area::ScoreRange> Area::cover() const {
  // The area is widest in degrees on its parallel nearest to a pole.
  const double rise = half_height / kEarthRadius / kDegree;
  const double narrowest = std::cos(std::min(std::abs(centre.latitude) + rise, kLatitudes.limit) * kDegree);
  const double half_chord = std::sin(std::min(half_width / kEarthRadius, std::numbers::pi) / 2) / narrowest;
  const double run = half_chord >= 1 ? 180 : 2 * std::asin(half_chord) / kDegree;

  for (unsigned bits = likely_precision(is_box ? std::hypot(half_width, half_height) : half_width, centre.latitude);;
       --bits) {
    const double cells = 1U << bits;
    const double column = std::min<double>(kLongitudes.cell_of(centre.longitude, bits), cells - 1);
    const double row = std::min<double>(kLatitudes.cell_of(centre.latitude, bits), cells - 1);
    const auto reaches = [&](int east, int north) {
      return (east <= 0 || kLongitudes.edge(column + east, bits) <= centre.longitude + run) &&
             (east >= 0 || kLongitudes.edge(column + east + 1, bits) >= centre.longitude - run) &&
             (north <= 0 || (kLatitudes.edge(row + north, bits) <= centre.latitude + rise && row + north < cells)) &&
             (north >= 0 || (kLatitudes.edge(row + north + 1, bits) >= centre.latitude - rise && row + north >= 0));
    };
    if (bits > 1 && (reaches(2, 0) || reaches(-2, 0) || reaches(0, 2) || reaches(0, -2))) continue;

    std::vector<ScoreRange> ranges;
    const double width = std::ldexp(1, static_cast<int>(2 * (kFinest - bits)));
    for (const auto& [east, north] :
         {std::pair(0, 0), {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}) {
      if (!reaches(east, north)) continue;
      const auto wrapped = static_cast<std::uint32_t>(std::fmod(column + east + cells, cells));
      const double first = static_cast<double>(interleave(wrapped, static_cast<std::uint32_t>(row + north))) * width;
      if (std::ranges::count(ranges, first, &ScoreRange::first) == 0) ranges.push_back({first, first + width});
    }
    return ranges;
  }
}

}  // namespace winnow::geo
