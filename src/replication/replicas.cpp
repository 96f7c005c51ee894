#include "winnow/replication/replicas.h"

#include <algorithm>

#include "winnow/base/log.h"

namespace winnow {
namespace {

template <typename Test>
int count_online(const std::list<Feed>& feeds, Test test) {
  return static_cast<int>(std::ranges::count_if(
      feeds, [&](const Feed& feed) { return feed.stage() == Feed::Stage::Online && test(feed); }));
}

}  // namespace

void Replicas::drop_all(std::string_view cause) {
  for (Feed& feed : feeds_) feed.drop(cause);
  feeds_.clear();
}

bool Replicas::advance() {
  bool has_more = false;
  for (Feed& feed : feeds_) has_more |= feed.advance();

  const std::uint64_t needed = oldest_needed();
  if (const Status kept = history_.backlog.keep_from(needed); !kept) {
    for (Feed& feed : feeds_) {
      if (feed.next_offset() == needed) feed.drop(kept.message());
    }
    snapshots_.back_off();
  }

  feeds_.remove_if([](const Feed& feed) {
    if (feed.is_open()) return false;
    log::notice("The replica {} port {} is gone", quote_word(feed.facts().host), feed.facts().port);
    return true;
  });
  snapshots_.abandon_if_unread();
  return has_more;
}

std::uint64_t Replicas::oldest_needed() const {
  std::uint64_t oldest = history_.offset();
  for (const Feed& feed : feeds_) oldest = std::min(oldest, feed.next_offset().value_or(oldest));
  return oldest;
}

int Replicas::count_applied(std::uint64_t offset) const {
  return count_online(feeds_, [&](const Feed& feed) { return feed.applied() >= offset; });
}

int Replicas::count_synced(std::uint64_t offset) const {
  return count_online(feeds_, [&](const Feed& feed) { return feed.synced() >= offset; });
}

int Replicas::count_good() const {
  return count_online(feeds_, [&](const Feed& feed) {
    return feed.applied() && feed.lag_seconds() <= engine_.settings.replication.most_lag_seconds;
  });
}

}  // namespace winnow
