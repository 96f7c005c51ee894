// What the files of geo commands share.
#pragma once

#include "winnow/engine/args.h"
#include "winnow/resp/reply.h"
#include "winnow/values/geo.h"

namespace winnow {

inline geo::Point take_point(Args& args) {
  const geo::Point point{args.real(), args.real()};
  if (!point.is_valid())
    args.fail(fail("ERR invalid longitude,latitude pair {:f},{:f}", point.longitude, point.latitude));
  return point;
}

// In metres.
inline double take_unit(Args& args) {
  if (args.accept("KM")) return 1000;
  if (args.accept("FT")) return 0.3048;
  if (args.accept("MI")) return 1609.34;
  args.require(args.accept("M"), {"ERR unsupported unit provided. please use M, KM, FT, MI"});
  return 1;
}

inline Done write_point(Reply reply, geo::Point point) {
  reply.array(2);
  reply.real(point.longitude);
  return reply.real(point.latitude);
}

inline Done write_distance(Reply reply, double distance) { return reply.bulk(fmt::format("{:.4f}", distance)); }

}  // namespace winnow
