#pragma once

#include <vector>

#include "winnow/base/scheduler.h"
#include "winnow/keyspace/change_set.h"

namespace winnow {

// Removes overdue keys and hash fields that nobody reads. A cycle starts `hz` times a second and goes on, in steps,
// until every key that was due at its start is gone. Its cost depends on how many those are, not on how many keys have
// a TTL.
class ExpiryCycle final : public Job {
 public:
  explicit ExpiryCycle(Keyspace& keyspace) : keyspace_(keyspace), changes_(keyspace) {}

  void start();

  // A writer starts a cycle that is late, and lends a hand now and then while one runs. However busy the
  // loop is, keys then expire as fast as they are written.
  void before_write() {
    if (keyspace_.time().steady() >= next_start_) [[unlikely]]
      start();
    if (running_ && --writes_until_step_ == 0) [[unlikely]]
      step();
  }

  // One step of removing whatever is due right now, cycle or not. Returns false if nothing is.
  bool reclaim_due() { return reclaim_before(keyspace_.time().now()); }

  std::string_view name() const override { return "expiry"; }
  bool pending() const override { return running_; }
  void step() override;
  bool removes_data() const override { return true; }

  // How long the oldest key removed by the latest cycle had been overdue.
  Millis lag() const { return lag_; }

 private:
  static constexpr int kWritesPerStep = 64;

  Database* database_due_before(Millis time) const {
    if (keyspace_.is_frozen()) return nullptr;
    for (Database* database : keyspace_.occupied()) {
      if (database->expires().earliest_deadline_bound() < time || database->has_fields_due(time)) return database;
    }
    return nullptr;
  }
  bool reclaim_before(Millis time) {
    Database* database = database_due_before(time);
    if (database != nullptr) reclaim_some(*database, time);
    return database != nullptr;
  }
  void reclaim_some(Database& database, Millis time);
  void reclaim_some_keys(Database& database, Millis time);

  Keyspace& keyspace_;
  Nanos next_start_ = 0;
  bool running_ = false;
  int writes_until_step_ = kWritesPerStep;
  Millis started_ = 0;
  Millis lag_ = 0;
  ChangeSet changes_;
  std::vector<void*> due_;
  std::vector<HashCode> hashes_;
};

}  // namespace winnow
