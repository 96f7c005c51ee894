#pragma once

#include <algorithm>
#include <string>

#include "winnow/base/timeline.h"
#include "winnow/persistence/snapshot.h"

namespace winnow {

// How the attempts at one kind of snapshot have gone.
class Attempts {
 public:
  // After failures, the pause doubles from a second up to `longest_pause`.
  Attempts(const Timeline& time, Nanos longest_pause) : time_(time), longest_pause_(longest_pause) {}

  void begin() {
    ++begun_;
    began_ = time_.steady();
  }

  void end(const Status& outcome) {
    ++ended_;
    const Nanos now = time_.clock().steady();
    last_duration_ = now - began_;
    error_ = outcome ? "" : outcome.message();
    if (error_ == Snapshot::kAbandoned.text) return;
    failures_ = outcome ? 0 : failures_ + 1;
    // An attempt that takes long to fail is not repeated all the time.
    const Nanos pause = std::min(longest_pause_, (kSecond << std::min(failures_, 20)) / 2) + 4 * *last_duration_;
    next_ = outcome ? now : now + pause;
  }

  void forget_failures() {
    failures_ = 0;
    next_ = 0;
  }

  bool is_running() const { return begun_ > ended_; }
  bool may_retry() const { return time_.steady() >= next_; }
  std::uint64_t begun() const { return begun_; }
  std::uint64_t ended() const { return ended_; }
  // In a row, up to now.
  int failures() const { return failures_; }
  // Empty if the last succeeded.
  const std::string& error() const { return error_; }

  std::optional<Nanos> last_duration() const { return last_duration_; }
  std::optional<Nanos> duration_so_far() const {
    return is_running() ? std::optional(time_.steady() - began_) : std::nullopt;
  }

 private:
  const Timeline& time_;
  Nanos longest_pause_;
  std::uint64_t begun_ = 0;
  std::uint64_t ended_ = 0;
  int failures_ = 0;
  std::string error_;
  Nanos began_ = 0;
  Nanos next_ = 0;
  std::optional<Nanos> last_duration_;
};

}  // namespace winnow
