#include "winnow/eviction/usage_aging.h"

namespace winnow {

void UsageAging::step() {
  constexpr std::size_t kKeysPerStep = 128;
  // Several walks fit in the time before a stamp wraps, so one that SWAPDB makes miss some keys does no harm.
  constexpr Millis kWalkPeriod = UsageTracker::kAgeAfter / 3;

  entries_.clear();
  cursor_ = keyspace_.database(database_).keys().scan(cursor_, kKeysPerStep, entries_);
  for (void* item : entries_) {
    auto* entry = static_cast<Entry*>(item);
    entry->set_usage(usage_.aged(entry->usage()));
  }
  if (cursor_ == 0 && ++database_ == keyspace_.database_count()) {
    database_ = 0;
    next_walk_ = keyspace_.time().now() + kWalkPeriod;
  }
}

}  // namespace winnow
