#pragma once

#include "winnow/engine/args.h"

#include "winnow/values/combination.h"

namespace winnow {

// The LIMIT option of SINTERCARD and ZINTERCARD, where 0 is none.
inline std::size_t take_intersection_limit(Args& args) {
  std::int64_t limit = 0;
  while (args.accept("LIMIT", 1)) limit = args.integer_at_least(0, {"ERR LIMIT can't be negative"});
  return limit == 0 ? kAllMembers : static_cast<std::size_t>(limit);
}

}  // namespace winnow
