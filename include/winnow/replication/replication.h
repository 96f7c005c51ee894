#pragma once

#include "winnow/replication/follower.h"

namespace winnow {

struct FailoverOptions {
  std::optional<Address> target;
  Nanos deadline = kNever;
  bool is_forced = false;  // Then the target takes over at the deadline, whatever it lacks.
};

// This server's role, and the changes from one to the other.
class Replication final : public Replicator {
  // One for spools and one for looking up names, so that neither waits for the other.
  std::unique_ptr<Worker> spooler_;
  std::unique_ptr<Worker> resolver_;

 public:
  static std::unique_ptr<Replicator> make(Engine& engine) { return std::make_unique<Replication>(engine); }
  static Replication& of(Engine& engine) { return static_cast<Replication&>(*engine.replicator); }

  explicit Replication(Engine& engine);

  void start(const std::optional<StreamPosition>& stored) override;
  bool advance() override;
  std::optional<StreamPosition> position() const override;
  bool are_replicas_caught_up() override;

  // Null on a primary.
  const Follower* follower() const { return follower_.get(); }
  void follow(const Address& primary, Follower::Cause cause);
  void promote();

  // Also of what the backlog has yet to get.
  std::uint64_t offset() const { return stream_.is_on() ? stream_.offset() : history.offset(); }
  std::size_t ordinary_client_count() const { return engine_.clients.all().size() - replicas.all().size(); }
  void ask_for_acknowledgements() { wants_acknowledgements_ = true; }

  Status begin_failover(const FailoverOptions& options);
  void abort_failover(std::string_view cause);
  bool is_failing_over() const { return failover_.has_value(); }

  // Call after a change of settings.
  void update_standing();

  History history;
  Replicas replicas;

 private:
  void keep_history();
  void drop_history_if_unused();
  void add_own_commands();
  void collect_stream();
  bool is_caught_up(const Feed& feed) const;
  void advance_failover();
  void end_failover();
  void unblock_clients();

  Engine& engine_;
  CommandStream& stream_;
  ByteBuffer collected_;
  std::unique_ptr<Follower> follower_;
  bool has_started_ = false;
  Nanos next_ping_ = 0;
  Nanos last_had_replicas_ = 0;
  bool wants_acknowledgements_ = false;
  // Where the last request for them starts and ends in the stream.
  std::uint64_t request_start_ = 0;
  std::optional<std::uint64_t> request_end_;
  std::optional<FailoverOptions> failover_;
};

}  // namespace winnow
