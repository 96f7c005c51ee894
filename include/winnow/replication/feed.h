#pragma once

#include "winnow/replication/peer_link.h"
#include "winnow/replication/sync_snapshots.h"

namespace winnow {

struct SyncRequest {
  bool is_psync = true;  // After SYNC, the peer is told no offset and acknowledges nothing.
  std::string id;
  std::optional<std::uint64_t> offset;
};

// The primary's end of the link to one replica: a snapshot if it needs one, and then the stream.
class Feed : Pinned {
 public:
  enum class Stage : std::uint8_t { AwaitingSnapshot, SendingSnapshot, Online };

  Feed(Engine& engine, History& history, SyncSnapshots& snapshots, Client& client, SyncRequest request);

  // Returns whether it has more to do at once.
  bool advance();
  bool is_open() const { return link_.is_open(); }
  void drop(std::string_view cause);

  const ReplicaFacts& facts() const { return facts_; }
  Stage stage() const { return stage_; }
  // From where on it needs the backlog.
  std::optional<std::uint64_t> next_offset() const { return next_; }
  // Nothing until it has said so.
  std::optional<std::uint64_t> applied() const { return applied_; }
  std::optional<std::uint64_t> synced() const { return synced_; }
  std::int64_t lag_seconds() const { return link_.since_heard() / kSecond; }

 private:
  Steps run();
  Steps send_snapshot();
  Steps send_spooled(Awaited<std::string> read);
  void take_acknowledgements();

  Engine& engine_;
  History& history_;
  SyncSnapshots& snapshots_;
  const SyncRequest request_;
  ReplicaFacts facts_;
  PeerLink link_;
  Stage stage_ = Stage::AwaitingSnapshot;
  std::optional<std::uint64_t> next_;
  std::optional<std::uint64_t> applied_;
  std::optional<std::uint64_t> synced_;
  bool has_more_ = false;
  Steps steps_ = run();
};

}  // namespace winnow
