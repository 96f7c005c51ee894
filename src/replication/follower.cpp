#include "winnow/replication/follower.h"

#include "winnow/base/log.h"

namespace winnow {

Follower::Follower(const FullSync::Parts& parts, Worker& resolver, Address primary, Cause cause)
    : parts_(parts),
      engine_(parts.engine),
      history_(parts.history),
      resolver_(resolver),
      primary_(std::move(primary)),
      cause_(cause) {
  log::notice("Following the primary {} port {}", quote_word(primary_.host), primary_.port);
}

bool Follower::advance() {
  // The data that is about to be saved must not be replaced.
  if (engine_.shutdown.is_on() && stage_ != Stage::Connected) {
    if (steps_ && !engine_.persistence.is_loading()) end_attempt();
    return false;
  }
  if (!steps_) {
    if (stage_ == Stage::Stopped || engine_.time.steady() < next_attempt_) return false;
    steps_ = attempt();
  }
  has_more_ = false;
  if (!steps_->advance()) {
    end_attempt();
    return true;
  }
  return (link_ && link_->flush() && !link_->output.empty()) || has_more_;
}

void Follower::end_attempt() {
  constexpr int kMostDoublings = 5;
  if (!failure_.empty() && failure_ != error_) {
    log::warning("Replication from {} port {} {}: {}", quote_word(primary_.host), primary_.port,
                 stage_ == Stage::Stopped ? "has stopped until REPLICAOF is given again" : "is interrupted", failure_);
  }
  error_ = std::exchange(failure_, {});
  const Nanos now = engine_.time.steady();
  if (stage_ == Stage::Connected || (stage_ == Stage::Stopped && !full_sync_)) down_since_ = now;
  // Each full sync costs the primary a snapshot.
  if (stage_ == Stage::Syncing) failed_syncs_ = std::min(failed_syncs_ + 1, kMostDoublings);
  if (stage_ != Stage::Connected)
    next_attempt_ = now + (stage_ == Stage::Syncing ? kSecond << (failed_syncs_ - 1) : kSecond / 2);
  if (stage_ != Stage::Stopped) stage_ = Stage::Waiting;
  steps_.reset();
  full_sync_.reset();
  link_.reset();
}

Steps Follower::attempt() {
  stage_ = Stage::Connecting;
  next_attempt_ = engine_.time.steady() + kSecond / 10;
  for (const auto part : {&Follower::connect, &Follower::introduce, &Follower::sync, &Follower::follow}) {
    for (Steps steps = (this->*part)(); steps.advance();) co_yield {};
    if (!failure_.empty()) co_return;
  }
}

Steps Follower::connect() {
  Host& host = engine_.environment.host;
  Awaited<std::string> number(resolver_, [&host, name = primary_.host] { return host.resolve(name); });
  while (!number.is_ready()) co_yield {};
  if (!number.result()) {
    failure_ = number.result().message();
    co_return;
  }

  Result<std::unique_ptr<Link>> link =
      host.dial({{*number.result(), primary_.port}, engine_.settings.tls.for_replication});
  if (!link) {
    failure_ = link.message();
    co_return;
  }
  Client& client =
      engine_.clients.add(std::move(*link), {.address = fmt::format("{}:{}", *number.result(), primary_.port)});
  client.user = &engine_.users.default_user();
  link_.emplace(engine_, client, Client::Kind::Primary);
  if (const Status watched = host.watch(client); !watched) failure_ = watched.message();
}

Steps Follower::await_line() {
  std::optional<std::string> line;
  while (!(line = link_->take_line())) {
    if (link_->receive()) has_more_ = true;
    else if (!link_->is_open()) failure_ = "the connection was refused or closed";
    else if (link_->has_timed_out()) failure_ = "the primary has been silent for longer than repl-timeout";
    if (!failure_.empty()) co_return;
    co_yield {};
  }
  line_ = *line;
}

// Each REPLCONF goes alone, since a primary refuses the whole command for an option that it does not know.
Steps Follower::introduce() {
  const ReplicationSettings& own = engine_.settings.replication;
  if (!own.password.empty()) {
    if (own.user.empty()) link_->queue({"AUTH", own.password});
    else link_->queue({"AUTH", own.user, own.password});
    for (Steps steps = await_line(); steps.advance();) co_yield {};
    if (failure_.empty() && line_ != "+OK")
      failure_ = fmt::format("the primary refuses masterauth with {}", quote_word(line_));
    if (!failure_.empty()) co_return;
  }

  const ListenSettings& listen = engine_.settings.listen;
  const int port = own.announced_port != 0                                        ? own.announced_port
                   : engine_.settings.tls.for_replication && listen.tls_port != 0 ? listen.tls_port
                                                                                  : listen.port;
  link_->queue({"REPLCONF", "listening-port", std::to_string(port)});
  link_->queue({"REPLCONF", "capa", "eof", "capa", "psync2"});
  // Valkey would otherwise refuse to send TTLs on hash fields.
  link_->queue({"REPLCONF", "version", "9.0.0"});
  if (!own.announced_host.empty()) link_->queue({"REPLCONF", "ip-address", own.announced_host});
  for (int left = own.announced_host.empty() ? 3 : 4; left > 0 && failure_.empty(); --left) {
    for (Steps steps = await_line(); steps.advance();) co_yield {};
  }
}

Steps Follower::sync() {
  const std::string next_byte = std::to_string(history_.offset() + 1);
  if (cause_ == Cause::Failover && !has_been_accepted_) link_->queue({"PSYNC", history_.id(), next_byte, "FAILOVER"});
  else if (history_.is_kept()) link_->queue({"PSYNC", history_.id(), next_byte});
  else link_->queue({"PSYNC", "?", "-1"});
  for (Steps steps = await_line(); steps.advance();) co_yield {};
  if (!failure_.empty()) co_return;

  const std::vector<std::string_view> words = split(line_, ' ');
  const std::string id(words.size() > 1 ? words[1] : history_.id());
  const std::optional<std::int64_t> offset = parse_integer(words.size() == 3 ? words[2] : "");
  const bool goes_on = line_.starts_with("+CONTINUE") && history_.is_kept();
  if (id.size() != StreamPosition::kIdSize || !(goes_on || (line_.starts_with("+FULLRESYNC") && offset >= 0))) {
    failure_ = fmt::format("the primary answers PSYNC with {}", quote_word(line_));
    co_return;
  }
  has_been_accepted_ = true;

  if (goes_on) {
    log::notice("Going on from offset {} of the primary", history_.offset());
    if (id != history_.id()) {
      history_.go_on_as(id);
      parts_.replicas.drop_all("the history has a new id, which it has to learn");
    }
    co_return;
  }

  log::notice("Starting a full sync with the primary");
  stage_ = Stage::Syncing;
  const StreamPosition target{id, static_cast<std::uint64_t>(*offset)};
  full_sync_.emplace(parts_, *link_, target, cause_ == Cause::Settings && id != history_.id());
  while (full_sync_->advance()) {
    has_more_ = full_sync_->has_more_to_do();
    co_yield {};
  }
  failure_ = full_sync_->failure();
  if (full_sync_->is_hopeless()) stage_ = Stage::Stopped;
  if (failure_.empty()) full_sync_.reset();
}

Steps Follower::follow() {
  log::notice("In step with the primary");
  stage_ = Stage::Connected;
  cause_ = Cause::Settings;
  error_.clear();
  failed_syncs_ = 0;
  next_acknowledgement_ = 0;
  synced_.reset();
  next_synced_.reset();
  link_->count_as_heard();

  for (Replay replay(engine_.replayer); failure_.empty();) {
    if (engine_.holds_writers()) link_->count_as_heard();
    else has_more_ = apply_some(replay);
    if (!failure_.empty()) co_return;
    if (!has_more_ && !link_->is_open()) failure_ = "the connection has ended";
    else if (link_->has_timed_out()) failure_ = "the primary has been silent for longer than repl-timeout";
    acknowledge_if_due();
    if (failure_.empty()) co_yield {};
  }
}

// Returns whether there may be more. Its own replicas get the very bytes that came, so that all offsets agree.
bool Follower::apply_some(Replay& replay) {
  const Nanos turn_end = engine_.time.refresh() + 2 * kSliceLength;
  do {
    const std::string_view arrived = link_->input.view();
    const Replay::Progress progress = replay.apply_some(arrived);
    engine_.executor.follow_up();
    if (!progress.status) {
      failure_ = fmt::format("at offset {}, {}", history_.offset() + progress.bytes, progress.status.message());
      stage_ = Stage::Stopped;
      parts_.replicas.drop_all("this server has stopped following its primary");
      history_.drop();
      return false;
    }
    history_.backlog.append(arrived.substr(0, progress.bytes));
    link_->input.consume(progress.bytes);
    if (progress.bytes == 0 && !progress.is_put_off && !link_->receive()) return false;
  } while (engine_.time.refresh() < turn_end);
  return true;
}

void Follower::acknowledge_if_due() {
  const Aof& aof = engine_.persistence.aof;
  const std::uint64_t logged = engine_.persistence.journal.aof.offset();
  const std::optional<std::uint64_t> synced_before = synced_;
  if (aof.is_whole() && (!next_synced_ || aof.log().synced() >= logged)) next_synced_ = {logged, history_.offset()};
  if (aof.is_whole() && aof.log().synced() >= next_synced_->first) {
    synced_ = next_synced_->second;
    next_synced_ = {logged, history_.offset()};
  }

  const bool is_asked = std::exchange(engine_.replayer.is_acknowledgement_wanted, false);
  if (!is_asked && synced_ == synced_before && engine_.time.steady() < next_acknowledgement_) return;
  next_acknowledgement_ = engine_.time.steady() + kSecond;
  const std::string offset = std::to_string(history_.offset());
  if (synced_) link_->queue({"REPLCONF", "ACK", offset, "FACK", std::to_string(*synced_)});
  else link_->queue({"REPLCONF", "ACK", offset});
}

}  // namespace winnow
