// Places on Earth as scores of a sorted set: 26 bits each of longitude and latitude, interleaved, as in Redis.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace winnow::geo {

// In degrees.
struct Point {
  double longitude = 0;
  double latitude = 0;

  // The poles are left out, as on web maps.
  bool is_valid() const;
  double score() const;
  // The middle of the score's cell, which is under a metre wide.
  static Point of_score(double score);
  // The standard geohash, of 11 characters.
  std::string geohash() const;
};

// In metres, on a sphere.
double distance(Point from, Point to);

// A circle, or a box whose sides follow the meridians and parallels. Lengths are in metres.
struct Area {
  Point centre;
  bool is_box = false;
  double half_width = 0;  // Both are the radius of a circle.
  double half_height = 0;

  bool contains(Point point) const;

  struct ScoreRange {
    double first;
    double end;
  };
  // Up to nine cells that cover it, the centre's first.
  std::vector<ScoreRange> cover() const;
};

}  // namespace winnow::geo
