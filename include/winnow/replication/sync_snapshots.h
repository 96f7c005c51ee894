#pragma once

#include "winnow/replication/history.h"

namespace winnow {

// A snapshot for full syncs. Replicas read it from its spool while it is being written.
struct SyncSnapshot {
  SyncSnapshot(Engine& engine, Worker& worker)
      : spool(engine.environment.files, worker, engine.settings.process.directory) {}

  Spool spool;
  RdbDialect dialect = RdbDialect::Redis;
  StreamPosition position;
  bool is_whole = false;
  std::string failure;
};

// Makes them, so that replicas that come at about the same time share one.
class SyncSnapshots : Pinned {
 public:
  SyncSnapshots(Engine& engine, History& history, Worker& worker)
      : engine_(engine), history_(history), worker_(worker) {}

  // Null if the caller has to ask again later. The backlog must have all of the journal.
  std::shared_ptr<const SyncSnapshot> get(RdbDialect dialect);
  void abandon_if_unread();
  // After a sync that could not be finished, so that the next does not follow at once.
  void back_off() { not_before_ = engine_.time.steady() + 10 * kSecond; }

 private:
  Engine& engine_;
  History& history_;
  Worker& worker_;
  std::shared_ptr<SyncSnapshot> running_;
  Nanos not_before_ = 0;
};

}  // namespace winnow
