#pragma once

#include <algorithm>
#include <functional>

#include "harness/connection.h"
#include "winnow/base/clock.h"

namespace winnow::bench {

// Sends PING after PING, and keeps the longest wait.
class Bystander {
 public:
  explicit Bystander(int port) : connection_(port) {}

  void ping() {
    const Nanos start = clock_.steady();
    connection_.must({"PING"});
    longest_ = std::max(longest_, clock_.steady() - start);
  }

  // Asks `is_over` every 10 ms, after sending its own PING, so that the question hides no stall.
  void ping_until(const std::function<bool()>& is_over) {
    const Nanos give_up = clock_.steady() + 120 * kSecond;
    do {
      for (const Nanos end = clock_.steady() + 10 * kMillisecond; clock_.steady() < end;) ping();
    } while (!is_over() && clock_.steady() < give_up);
  }

  Nanos longest() const { return longest_; }

 private:
  SystemClock clock_;
  harness::Connection connection_;
  Nanos longest_ = 0;
};

inline double to_millis(Nanos time) { return static_cast<double>(time) / kMillisecond; }

}  // namespace winnow::bench
