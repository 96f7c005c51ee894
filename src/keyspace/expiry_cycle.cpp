#include "winnow/keyspace/expiry_cycle.h"

#include <algorithm>

namespace winnow {

void ExpiryCycle::start() {
  next_start_ = keyspace_.time().steady() + kSecond / keyspace_.settings().hz;
  started_ = keyspace_.time().now();
  if (!running_) lag_ = 0;
  running_ = database_due_before(started_) != nullptr;
}

void ExpiryCycle::step() {
  writes_until_step_ = kWritesPerStep;
  running_ = reclaim_before(started_);
}

void ExpiryCycle::reclaim_some(Database& database, Millis time) {
  if (database.expires().earliest_deadline_bound() < time) reclaim_some_keys(database, time);
  if (database.has_fields_due(time)) {
    const std::string name(database.first_expiring_hash());
    changes_.expire_some_fields(database, keyspace_.key(name));
  }
  changes_.settle();
}

void ExpiryCycle::reclaim_some_keys(Database& database, Millis time) {
  due_.clear();
  hashes_.clear();
  database.collect_due(time, due_);

  for (const void* entry : due_) {
    hashes_.push_back(keyspace_.key(static_cast<const Entry*>(entry)->key()).hash);
    database.keys().prefetch_bucket(hashes_.back());
  }
  for (std::size_t i = 0; i < due_.size(); ++i) {
    Entry& entry = *static_cast<Entry*>(due_[i]);
    lag_ = std::max(lag_, keyspace_.time().now() - entry.deadline());
    changes_.expire(database, entry, hashes_[i]);
  }
}

}  // namespace winnow
