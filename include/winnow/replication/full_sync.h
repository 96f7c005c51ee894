#pragma once

#include "winnow/replication/peer_link.h"
#include "winnow/replication/replicas.h"

namespace winnow {

// The replica's side of a full sync. The old data stays, and is served, until the primary's snapshot has arrived and
// is known to load. Until the load begins, destroying this calls the sync off.
class FullSync : Pinned {
 public:
  struct Parts {
    Engine& engine;
    History& history;
    Replicas& replicas;
    Worker& worker;
  };

  // `target` is where the primary says that its snapshot stands.
  FullSync(const Parts& parts, PeerLink& link, StreamPosition target, bool keeps_old_data);
  ~FullSync() { engine_.persistence.aof.set_suspended(false); }

  // Returns false when it is over.
  bool advance();
  bool has_more_to_do() const { return has_more_; }

  // Empty after a success.
  const std::string& failure() const { return failure_; }
  // Whether another attempt would fail in the same way.
  bool is_hopeless() const { return is_hopeless_; }
  std::uint64_t received_bytes() const { return spool_.appended(); }
  std::optional<std::uint64_t> total_bytes() const { return total_; }

 private:
  // Set later by a sequel, which may outlast this object.
  using Outcome = std::shared_ptr<std::optional<Status>>;

  Steps run();
  Steps receive_header();
  Steps receive_body();
  Steps check();
  Steps save_old_data();
  Steps load();
  bool receive_more();

  Engine& engine_;
  History& history_;
  Replicas& replicas_;
  PeerLink& link_;
  const StreamPosition target_;
  const bool keeps_old_data_;
  Spool spool_;
  std::optional<std::uint64_t> total_;
  std::string end_mark_;
  std::shared_ptr<MappedFile> file_;
  std::string failure_;
  bool is_hopeless_ = false;
  bool has_more_ = false;
  Steps steps_ = run();
};

}  // namespace winnow
