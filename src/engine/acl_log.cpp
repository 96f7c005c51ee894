#include "winnow/engine/acl_log.h"

#include <algorithm>

namespace winnow {

void AclLog::add(std::string_view context, std::string_view visitor, Denial::Kind kind, std::string_view object,
                 std::string_view user) {
  constexpr Millis kGroupingTime = 60'000;
  constexpr std::ptrdiff_t kRecent = 10;
  constexpr std::size_t kLongestName = 1024;
  const Millis now = time_.to_unix(time_.now());
  Refusal refusal{kind, context, std::string(object.substr(0, kLongestName)),
                  std::string(user.substr(0, kLongestName))};
  const auto recent_end = refusals_.begin() + std::min(kRecent, std::ssize(refusals_));
  const auto alike = std::find_if(refusals_.begin(), recent_end, [&](const Refusal& other) {
    return std::tie(other.kind, other.context, other.object, other.user) ==
               std::tie(kind, refusal.context, refusal.object, refusal.user) &&
           now - other.latest <= kGroupingTime;
  });
  if (alike == recent_end) {
    refusal.id = next_id_++;
    refusal.first = now;
  } else {
    refusal = std::move(*alike);
    refusals_.erase(alike);
  }
  ++refusal.count;
  refusal.latest = now;
  refusal.client = visitor;
  refusals_.push_front(std::move(refusal));
  while (std::ssize(refusals_) > settings_.refusal_log_length) refusals_.pop_back();
}

}  // namespace winnow
