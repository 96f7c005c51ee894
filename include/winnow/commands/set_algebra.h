#pragma once

#include "winnow/engine/args.h"

namespace winnow {

enum class SetOperation : std::uint8_t { Intersection, Union, Difference };

inline constexpr std::size_t kAllMembers = std::numeric_limits<std::size_t>::max();

// The LIMIT option of SINTERCARD and ZINTERCARD, where 0 is none.
inline std::size_t take_intersection_limit(Args& args) {
  std::int64_t limit = 0;
  while (args.accept("LIMIT", 1)) limit = args.integer_at_least(0, {"ERR LIMIT can't be negative"});
  return limit == 0 ? kAllMembers : static_cast<std::size_t>(limit);
}

}  // namespace winnow
