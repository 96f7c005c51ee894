#pragma once

#include "winnow/base/clock.h"

namespace winnow {

// The time that commands see. It stands still between calls to refresh().
//
// Deadlines are kept in server time: Unix milliseconds as of start-up, advanced by the steady clock.
// A step of the wall clock therefore leaves every TTL with the time it had left, and releases no
// lock. Only the conversion to and from clients' Unix times follows the step.
class Timeline {
 public:
  explicit Timeline(const Clock& clock);

  Nanos refresh() {
    go_back_to(clock_.steady());
    return steady_;
  }

  Nanos steady() const { return steady_; }
  Millis now() const { return now_; }
  Nanos unix_nanos() const { return steady_ + origin_ + skew_ * kMillisecond; }
  // Undoes any refresh() since steady() returned this.
  void go_back_to(Nanos steady) {
    steady_ = steady;
    now_ = (steady_ + origin_) / kMillisecond;
  }
  Nanos uptime() const { return steady_ - started_; }
  const Clock& clock() const { return clock_; }

  Millis from_unix(Millis unix_time) const { return is_remote(unix_time) ? unix_time : unix_time - skew_; }
  Millis to_unix(Millis time) const { return is_remote(time) ? time : time + skew_; }

  // Takes note of a step of the wall clock and returns its size, or 0 if there was none.
  Millis follow_wall_clock();

 private:
  // Times millions of years away are left alone, so that they cannot overflow.
  static bool is_remote(Millis time) { return time > (Millis{1} << 62) || time < -(Millis{1} << 62); }

  const Clock& clock_;
  Nanos started_;
  Nanos origin_;
  Nanos steady_ = 0;
  Millis now_ = 0;
  Millis skew_ = 0;
};

}  // namespace winnow
