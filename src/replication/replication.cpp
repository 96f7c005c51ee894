#include "winnow/replication/replication.h"

#include <algorithm>

#include "winnow/base/log.h"

namespace winnow {

Replication::Replication(Engine& engine)
    : spooler_(engine.environment.host.make_worker()),
      resolver_(engine.environment.host.make_worker()),
      history(engine, *spooler_),
      replicas(engine, history, *spooler_),
      engine_(engine),
      stream_(engine.persistence.journal.replicas) {
  if (const std::optional<Address>& primary = engine.settings.replication.primary)
    follow(*primary, Follower::Cause::Settings);
  update_standing();
}

void Replication::start(const std::optional<StreamPosition>& stored) {
  has_started_ = true;
  if (!stored || !engine_.replayer.select(stored->database)) return;
  history.adopt(stored->id, stored->offset);
  if (follower_ != nullptr) return;
  // Before a crash, it may have gone further under the old id.
  history.go_on_as(history.new_id());
  keep_history();
}

std::optional<StreamPosition> Replication::position() const {
  if (!history.is_kept()) return std::nullopt;
  return StreamPosition{history.id(), offset(),
                        stream_.is_on() ? std::max(stream_.database(), 0) : engine_.replayer.database()};
}

void Replication::follow(const Address& primary, Follower::Cause cause) {
  follower_.reset();
  follower_ =
      std::make_unique<Follower>(FullSync::Parts{engine_, history, replicas, *spooler_}, *resolver_, primary, cause);
  engine_.set_primary(primary);
  update_standing();
  if (has_started_) unblock_clients();
}

void Replication::promote() {
  log::notice("This server is a primary now");
  follower_.reset();
  engine_.set_primary(std::nullopt);
  // If the stream is still on, this server has had nothing from another.
  if (history.is_kept() && !stream_.is_on()) {
    history.go_on_as(history.new_id());
    replicas.drop_all("the history has a new id, which it has to learn");
    keep_history();
  }
  update_standing();
}

void Replication::unblock_clients() {
  for (const auto& [id, client] : engine_.clients.all()) {
    if (client->wait == nullptr || client->wait->reason == Wait::For::Work) continue;
    client->wait->reply = [](Reply reply) {
      return reply.error(
          "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)");
    };
    engine_.waits.finish(*client);
    if (!client->is_closing()) client->state = Client::State::Leaving;
  }
}

void Replication::keep_history() {
  history.keep();
  last_had_replicas_ = engine_.time.steady();
  stream_.set_offset(history.offset());
  request_end_.reset();
  engine_.persistence.journal.turn(stream_, true);
}

void Replication::drop_history_if_unused() {
  const std::int64_t seconds = engine_.settings.replication.backlog_seconds;
  if (!replicas.all().empty()) last_had_replicas_ = engine_.time.steady();
  if (seconds == 0 || engine_.time.steady() - last_had_replicas_ <= seconds * kSecond) return;
  engine_.persistence.journal.turn(stream_, false);
  history.drop();
}

void Replication::add_own_commands() {
  // A pause is how tools let replicas reach the very same offset.
  const bool is_quiet = replicas.all().empty() || engine_.cache.keyspace.is_frozen();
  if (engine_.time.steady() >= next_ping_) {
    next_ping_ = engine_.time.steady() + engine_.settings.replication.ping_seconds * kSecond;
    if (!is_quiet) stream_.add_anywhere({"PING"});
  }
  if (std::exchange(wants_acknowledgements_, false) && !replicas.all().empty() && stream_.offset() != request_end_) {
    request_start_ = stream_.offset();
    stream_.add_anywhere({"REPLCONF", "GETACK", "*"});
    request_end_ = stream_.offset();
  }
}

void Replication::collect_stream() {
  if (stream_.untaken() == 0) return;
  stream_.take(collected_);
  history.backlog.append(collected_.view());
  collected_.clear(kMiB);
}

bool Replication::advance() {
  if (!has_started_) return false;
  if (follower_ == nullptr && !stream_.is_on() && !replicas.all().empty()) keep_history();
  if (follower_ == nullptr && stream_.is_on()) add_own_commands();
  collect_stream();
  if (stream_.is_on()) {
    if (follower_ == nullptr) drop_history_if_unused();
    else engine_.persistence.journal.turn(stream_, false);
  }

  bool has_more = follower_ != nullptr && follower_->advance();
  if (history.is_kept()) has_more |= replicas.advance();
  if (failover_) advance_failover();
  update_standing();
  return has_more;
}

// Redis's answer to a request does not count the request itself.
bool Replication::is_caught_up(const Feed& feed) const {
  return feed.applied() >= (offset() == request_end_ ? request_start_ : offset());
}

bool Replication::are_replicas_caught_up() {
  ask_for_acknowledgements();
  return std::ranges::all_of(replicas.all(), [&](const Feed& feed) { return !feed.applied() || is_caught_up(feed); });
}

void Replication::update_standing() {
  const ReplicationSettings& own = engine_.settings.replication;
  Standing& standing = engine_.standing;
  standing = {.is_replica = follower_ != nullptr, .is_failing_over = is_failing_over()};
  if (standing.is_replica) {
    if (own.is_read_only && !standing.is_failing_over)
      standing.write_refusal = "READONLY You can't write against a read only replica.";
    if (!own.serves_stale_data && follower_->stage() != Follower::Stage::Connected)
      standing.stale_refusal = "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";
  } else if (own.least_replicas > 0 && own.most_lag_seconds > 0 && replicas.count_good() < own.least_replicas) {
    standing.write_refusal = "NOREPLICAS Not enough good replicas to write.";
  }
  engine_.cache.keyspace.set_frozen(Freeze::Replication, standing.is_replica || standing.is_failing_over);
}

}  // namespace winnow
