#pragma once

#include <list>

#include "winnow/replication/feed.h"

namespace winnow {

// All the replicas of this server, which may be a replica itself.
class Replicas : Pinned {
 public:
  Replicas(Engine& engine, History& history, Worker& worker)
      : engine_(engine), history_(history), snapshots_(engine, history, worker) {}

  // The client runs no further command.
  void add(Client& client, SyncRequest request) {
    feeds_.emplace_back(engine_, history_, snapshots_, client, std::move(request));
  }
  void drop_all(std::string_view cause);

  // The backlog must have all of the journal. Returns whether there is more to do at once.
  bool advance();

  const std::list<Feed>& all() const { return feeds_; }
  int count_applied(std::uint64_t offset) const;
  int count_synced(std::uint64_t offset) const;
  // Those that count for min-replicas-to-write.
  int count_good() const;

 private:
  std::uint64_t oldest_needed() const;

  Engine& engine_;
  History& history_;
  SyncSnapshots snapshots_;
  std::list<Feed> feeds_;
};

}  // namespace winnow
