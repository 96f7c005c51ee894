#pragma once

#include <deque>
#include <string>

#include "winnow/base/timeline.h"
#include "winnow/config/settings.h"
#include "winnow/engine/user.h"

namespace winnow {

// What the access control list has refused lately.
class AclLog : Pinned {
 public:
  struct Refusal {
    Denial::Kind kind;
    std::string_view context;
    std::string object;
    std::string user;
    std::string client;
    std::int64_t id = 0;
    std::int64_t count = 0;
    Millis first = 0;
    Millis latest = 0;
  };

  AclLog(const AccessSettings& settings, const Timeline& time) : settings_(settings), time_(time) {}

  // One like a recent one only adds to its count.
  void add(std::string_view context, std::string_view visitor, Denial::Kind kind, std::string_view object,
           std::string_view user);
  void clear() { refusals_.clear(); }
  // The newest first.
  const std::deque<Refusal>& refusals() const { return refusals_; }

 private:
  const AccessSettings& settings_;
  const Timeline& time_;
  std::deque<Refusal> refusals_;
  std::int64_t next_id_ = 0;
};

}  // namespace winnow
