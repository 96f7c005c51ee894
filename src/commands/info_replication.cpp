#include "winnow/commands/info_text.h"
#include "winnow/replication/replication.h"

namespace winnow {
namespace {

void info_primary_link(Engine& engine, const Follower& follower, InfoText& info) {
  const ReplicationSettings& own = engine.settings.replication;
  const std::uint64_t offset = Replication::of(engine).offset();
  const bool is_up = follower.stage() == Follower::Stage::Connected;
  info.field("master_host", follower.primary().host);
  info.field("master_port", follower.primary().port);
  info.field("master_link_status", is_up ? "up" : "down");
  info.seconds("master_last_io_seconds_ago", is_up ? follower.since_heard() : std::nullopt);
  info.flag("master_sync_in_progress", follower.full_sync() != nullptr);
  info.field("slave_read_repl_offset", offset + follower.unapplied_bytes());
  info.field("slave_repl_offset", offset);
  if (const FullSync* sync = follower.full_sync()) {
    info.field("master_sync_total_bytes", sync->total_bytes().value_or(0));
    info.field("master_sync_read_bytes", sync->received_bytes());
  }
  if (!is_up) {
    const std::optional<Nanos> since = follower.down_since();
    info.seconds("master_link_down_since_seconds", since ? std::optional(engine.time.steady() - *since) : std::nullopt);
    info.field("master_link_error", follower.error());
  }
  info.flag("master_link_stopped", follower.stage() == Follower::Stage::Stopped);
  info.field("slave_priority", own.priority);
  info.flag("slave_read_only", own.is_read_only);
  info.flag("replica_announced", own.is_announced);
}

void info_replicas(Engine& engine, const Replicas& replicas, InfoText& info) {
  constexpr std::string_view kStages[] = {"wait_bgsave", "send_bulk", "online"};
  info.field("connected_slaves", replicas.all().size());
  if (engine.settings.replication.least_replicas > 0) info.field("min_slaves_good_slaves", replicas.count_good());
  int index = 0;
  for (const Feed& feed : replicas.all()) {
    info.field(
        fmt::format("slave{}", index++),
        fmt::format("ip={},port={},state={},offset={},lag={}", feed.facts().host, feed.facts().port,
                    kStages[static_cast<std::size_t>(feed.stage())], feed.applied().value_or(0), feed.lag_seconds()));
  }
}

}  // namespace

void info_replication(Engine& engine, InfoText& info) {
  const Replication& replication = Replication::of(engine);
  const Follower* follower = replication.follower();
  info.field("role", follower == nullptr ? "master" : "slave");
  if (follower != nullptr) info_primary_link(engine, *follower, info);
  info_replicas(engine, replication.replicas, info);
  const std::string_view failover_stage = follower == nullptr ? "waiting-for-sync" : "failover-in-progress";
  info.field("master_failover_state", replication.is_failing_over() ? failover_stage : "no-failover");

  const History& history = replication.history;
  const bool has_previous = !history.previous_id().empty();
  info.field("master_replid", history.id());
  info.field("master_replid2", has_previous ? history.previous_id() : std::string(StreamPosition::kIdSize, '0'));
  info.field("master_repl_offset", replication.offset());
  info.field("second_repl_offset", has_previous ? std::to_string(history.previous_end() + 1) : "-1");
  info.flag("repl_backlog_active", history.is_kept());
  info.field("repl_backlog_size", engine.settings.replication.backlog_size);
  info.field("repl_backlog_first_byte_offset", history.is_kept() ? history.backlog.start() + 1 : 0);
  info.field("repl_backlog_histlen", history.backlog.end() - history.backlog.start());
  info.field("repl_spool_bytes", history.backlog.disk_bytes());
}

}  // namespace winnow
