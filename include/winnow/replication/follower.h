#pragma once

#include "winnow/replication/full_sync.h"

namespace winnow {

// The replica's end of the link: it connects to the primary, syncs, applies the stream, and connects again.
class Follower : Pinned {
 public:
  enum class Stage : std::uint8_t { Waiting, Connecting, Syncing, Connected, Stopped };
  enum class Cause : std::uint8_t {
    Settings,
    Command,  // Whoever gave it means to replace the data.
    Failover,
  };

  Follower(const FullSync::Parts& parts, Worker& resolver, Address primary, Cause cause);

  // Returns whether it has more to do at once.
  bool advance();

  const Address& primary() const { return primary_; }
  Stage stage() const { return stage_; }
  // Null unless one is under way.
  const FullSync* full_sync() const { return full_sync_ ? &*full_sync_ : nullptr; }
  // Why the last attempt ended; empty while connected.
  const std::string& error() const { return error_; }
  bool has_been_accepted() const { return has_been_accepted_; }
  std::optional<Nanos> since_heard() const { return link_ ? std::optional(link_->since_heard()) : std::nullopt; }
  // Nothing if it has never been up.
  std::optional<Nanos> down_since() const { return down_since_; }
  std::size_t unapplied_bytes() const { return stage_ == Stage::Connected ? link_->input.size() : 0; }

 private:
  Steps attempt();
  Steps connect();
  Steps introduce();
  Steps sync();
  Steps follow();
  Steps await_line();
  void end_attempt();

  bool apply_some(Replay& replay);
  void acknowledge_if_due();

  const FullSync::Parts parts_;
  Engine& engine_;
  History& history_;
  Worker& resolver_;
  const Address primary_;
  Cause cause_;

  Stage stage_ = Stage::Waiting;
  bool has_been_accepted_ = false;
  Nanos next_attempt_ = 0;
  int failed_syncs_ = 0;
  std::optional<Nanos> down_since_;
  std::string error_;

  // Of the running attempt.
  std::optional<PeerLink> link_;
  std::optional<FullSync> full_sync_;
  std::string line_;
  std::string failure_;
  bool has_more_ = false;
  Nanos next_acknowledgement_ = 0;
  std::optional<std::uint64_t> synced_;
  // When the append-only file is synced up to the first, it has the stream up to the second.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> next_synced_;
  std::optional<Steps> steps_;
};

}  // namespace winnow
