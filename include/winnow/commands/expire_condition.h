#pragma once

#include "winnow/engine/args.h"
#include "winnow/values/value.h"

namespace winnow {

// NX, XX, GT and LT, for keys and for hash fields.
struct ExpireCondition {
  bool only_without = false;
  bool only_with = false;
  bool only_later = false;
  bool only_sooner = false;

  bool accept(Args& args) {
    if (args.accept("NX")) only_without = true;
    else if (args.accept("XX")) only_with = true;
    else if (args.accept("GT")) only_later = true;
    else if (args.accept("LT")) only_sooner = true;
    else return false;
    return true;
  }

  // No TTL counts as later than any.
  bool allows(Millis current, Millis next) const {
    if (current == kNoDeadline) return !only_with && !only_later;
    return !only_without && (!only_later || next > current) && (!only_sooner || next < current);
  }
};

}  // namespace winnow
