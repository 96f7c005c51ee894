#include "winnow/values/geo.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "winnow/base/random.h"

namespace winnow::test {
namespace {

TEST(GeoCells, CoverTheWholeAreaNearPolesAndAcrossTheDateLine) {
  Random random(12);
  const auto around = [&](double middle, double reach) {
    return middle + reach * (static_cast<double>(random.below(2001)) / 1000 - 1);
  };
  int inside = 0;
  for (int round = 0; round < 2000; ++round) {
    const double metres = std::pow(10, around(4.7, 2.7));
    const bool is_box = random.one_in(2);
    const geo::Area area{{random.one_in(4) ? 179.999 : around(0, 180), around(0, 85)},
                         is_box,
                         metres,
                         is_box ? metres * around(1, 0.9) : metres};
    const std::vector<geo::Area::ScoreRange> cells = area.cover();
    for (int i = 0; i < 50; ++i) {
      const geo::Point near{std::remainder(around(area.centre.longitude, metres / 20'000), 360),
                            around(area.centre.latitude, metres / 100'000)};
      if (!near.is_valid() || !area.contains(geo::Point::of_score(near.score()))) continue;
      ++inside;
      ASSERT_EQ(std::ranges::count_if(
                    cells, [&](const auto& cell) { return near.score() >= cell.first && near.score() < cell.end; }),
                1)
          << near.longitude << ' ' << near.latitude;
    }
  }
  EXPECT_GT(inside, 10'000);
}

}  // namespace
}  // namespace winnow::test
