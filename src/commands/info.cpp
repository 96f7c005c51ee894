#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <set>

#include "winnow/base/process.h"
#include "winnow/commands/families.h"
#include "winnow/commands/info_text.h"
#include "winnow/engine/engine.h"
#include "winnow/engine/identity.h"
#include "winnow/engine/memory_report.h"
#include "winnow/replication/replication.h"
#include "winnow/scripting/scripting.h"

namespace winnow {
namespace {

void info_server(Engine& engine, InfoText& info) {
  utsname system{};
  ::uname(&system);
  const std::int64_t uptime = engine.time.uptime() / kSecond;
  info.field("redis_version", kRedisVersion);
  info.field("server_name", "winnow");
  info.field("winnow_version", WINNOW_VERSION);
  info.field("redis_mode", "standalone");
  info.field("os", fmt::format("{} {} {}", system.sysname, system.release, system.machine));
  info.field("arch_bits", 8 * sizeof(void*));
  info.field("multiplexing_api", "epoll");
  info.field("process_id", ::getpid());
  info.field("run_id", engine.run_id);
  info.field("tcp_port", engine.settings.listen.port);
  info.field("server_time_usec", engine.time.clock().wall() / kMicrosecond);
  info.field("uptime_in_seconds", uptime);
  info.field("uptime_in_days", uptime / 86'400);
  info.field("hz", engine.settings.keyspace.hz);
  info.field("configured_hz", engine.settings.keyspace.hz);
  info.field("executable", engine.origin.executable);
  info.field("config_file", engine.origin.config_file);
}

void info_clients(Engine& engine, InfoText& info) {
  info.field("connected_clients", Replication::of(engine).ordinary_client_count());
  info.field("maxclients", engine.settings.clients.max_clients);
  info.field("blocked_clients", engine.waits.size() + engine.pause.held_count());
  info.field("tracking_clients", engine.tracking.client_count());
  info.field("pubsub_clients", engine.pubsub.subscriber_count());
  info.field("total_watched_keys", engine.watches.key_count());
  info.field("total_blocking_keys", engine.waits.key_count());
  info.field("total_blocking_keys_on_nokey", engine.waits.deletion_key_count());
  info.field("clients_awaiting_budget", engine.budget.waiting());
}

void info_script_memory(Engine& engine, InfoText& info) {
  const ScriptCache* scripts = Scripting::of(engine).scripts_if_any();
  const FunctionStore* functions = Scripting::of(engine).functions_if_any();
  const std::size_t eval_bytes = scripts == nullptr ? 0 : scripts->interpreter.bytes();
  info.bytes("used_memory_lua", eval_bytes);
  info.field("used_memory_vm_eval", eval_bytes);
  info.field("used_memory_scripts_eval", scripts == nullptr ? 0 : scripts->source_bytes());
  info.field("number_of_cached_scripts", scripts == nullptr ? 0 : scripts->size());
  info.field("used_memory_vm_functions", functions == nullptr ? 0 : functions->interpreter.bytes());
  info.field("number_of_functions", functions == nullptr ? 0 : functions->function_count());
  info.field("number_of_libraries", functions == nullptr ? 0 : functions->libraries().size());
}

void info_memory(Engine& engine, InfoText& info) {
  const MemoryReport memory = MemoryReport::of(engine);
  info.bytes("used_memory", memory.used);
  info.bytes("used_memory_rss", memory.resident);
  info.bytes("used_memory_peak", memory.peak);
  info.percent("used_memory_peak_perc", ratio(memory.used, memory.peak));
  info.field("used_memory_overhead", memory.overhead());
  info.field("used_memory_startup", memory.fixed);
  info.field("used_memory_dataset", memory.dataset());
  info.percent("used_memory_dataset_perc", ratio(memory.dataset(), memory.used - memory.fixed));
  info.field("allocator_allocated", memory.used);
  info.field("allocator_active", memory.active);
  info.field("allocator_resident", memory.held);
  info.bytes("total_system_memory", physical_memory());
  info.bytes("maxmemory", engine.settings.eviction.maxmemory);
  info.field("maxmemory_policy", engine.settings.eviction.policy.name);
  info.field("maxmemory_clients", engine.budget.limit());
  info.decimal("allocator_frag_ratio", ratio(memory.active, memory.used));
  info.field("allocator_frag_bytes", excess(memory.active, memory.used));
  info.decimal("allocator_rss_ratio", ratio(memory.held, memory.active));
  info.field("allocator_rss_bytes", excess(memory.held, memory.active));
  info.decimal("rss_overhead_ratio", ratio(memory.resident, memory.held));
  info.field("rss_overhead_bytes", excess(memory.resident, memory.held));
  info.decimal("mem_fragmentation_ratio", ratio(memory.resident, memory.used));
  info.field("mem_fragmentation_bytes", excess(memory.resident, memory.used));
  info_script_memory(engine, info);
  info.field("mem_not_counted_for_evict", 0);
  info.field("mem_replication_backlog", Replication::of(engine).history.backlog.memory_bytes());
  info.field("mem_clients_normal", memory.clients);
  info.field("mem_allocator", "winnow");
  info.flag("active_defrag_running", engine.cache.compactor.is_compacting());
  info.field("lazyfree_pending_objects", engine.cache.keyspace.lazy_free().pending_objects());
  info.field("lazyfreed_objects", engine.cache.keyspace.lazy_free().freed_objects());
}

void info_stats(Engine& engine, InfoText& info) {
  const ServerStats& server = engine.stats;
  const KeyspaceStats& keys = engine.cache.keyspace.stats();
  const ServerStats::Rates rates = server.rates();
  info.field("total_connections_received", server.connections);
  info.field("total_commands_processed", server.commands);
  info.field("instantaneous_ops_per_sec", std::llround(rates.commands));
  info.field("total_net_input_bytes", server.bytes_in);
  info.field("total_net_output_bytes", server.bytes_out);
  info.decimal("instantaneous_input_kbps", rates.bytes_in / kKiB);
  info.decimal("instantaneous_output_kbps", rates.bytes_out / kKiB);
  info.field("total_net_repl_input_bytes", server.replication_bytes_in);
  info.field("total_net_repl_output_bytes", server.replication_bytes_out);
  info.field("rejected_connections", server.rejected_connections);
  info.field("sync_full", server.full_syncs);
  info.field("sync_partial_ok", server.partial_syncs);
  info.field("sync_partial_err", server.refused_partial_syncs);
  info.field("expired_subkeys", keys.expired_fields);
  info.field("expired_keys", keys.expired_keys);
  info.field("expire_lag_ms", engine.cache.expiry.lag());
  info.field("evicted_keys", keys.evicted_keys);
  info.field("evicted_clients", server.evicted_clients);
  info.field("oom_refusals", engine.cache.evictor.refusals());
  info.field("oom_last_cause", engine.cache.evictor.refusal_cause());
  info.field("keyspace_hits", keys.hits);
  info.field("keyspace_misses", keys.misses);
  info.field("pubsub_channels", engine.pubsub.audiences(Topic::Channel).size());
  info.field("pubsub_patterns", engine.pubsub.audiences(Topic::Pattern).size());
  info.field("pubsubshard_channels", engine.pubsub.audiences(Topic::Shard).size());
  info.field("tracking_total_keys", engine.tracking.key_count());
  info.field("tracking_total_items", engine.tracking.item_count());
  info.field("tracking_total_prefixes", engine.tracking.prefix_count());
  info.field("compacted_spans", engine.cache.compactor.emptied_spans());
  info.field("total_error_replies", server.error_replies);
  info.field("total_reads_processed", server.reads);
  info.field("total_writes_processed", server.writes);
  info.field("client_query_buffer_limit_disconnections", server.input_limit_disconnections);
  info.field("client_output_buffer_limit_disconnections", server.output_limit_disconnections);
  info.field("evicted_scripts", server.evicted_scripts);
  constexpr std::string_view kDenied[] = {"cmd", "key", "auth", "channel"};
  for (std::size_t kind = 0; kind < std::size(kDenied); ++kind)
    info.field(fmt::format("acl_access_denied_{}", kDenied[kind]), server.denials[kind]);
}

void info_cpu(Engine& /*engine*/, InfoText& info) {
  const auto seconds = [](const timeval& time) { return fmt::format("{}.{:06}", time.tv_sec, time.tv_usec); };
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  info.field("used_cpu_sys", seconds(usage.ru_stime));
  info.field("used_cpu_user", seconds(usage.ru_utime));
}

void info_slices(Engine& engine, InfoText& info) {
  for (const Scheduler::Record& record : engine.scheduler.records()) {
    info.field(fmt::format("slices_{}", record.job->name()),
               fmt::format("count={},usec={},longest_usec={}", record.slices, record.total / kMicrosecond,
                           record.longest / kMicrosecond));
  }
}

double to_micros(std::uint64_t nanos) { return static_cast<double>(nanos) / kMicrosecond; }

void info_commandstats(Engine& engine, InfoText& info) {
  for (const KnownCommand& command : engine.commands.all()) {
    const CommandStats& stats = command.stats;
    if (stats.calls + stats.rejected == 0) continue;
    const double mean = ratio(static_cast<std::size_t>(stats.time), stats.calls) / kMicrosecond;
    info.field(fmt::format("cmdstat_{}", command.name),
               fmt::format("calls={},usec={},usec_per_call={:.2f},rejected_calls={},failed_calls={}", stats.calls,
                           stats.time / kMicrosecond, mean, stats.rejected, stats.failed));
  }
}

void info_errorstats(Engine& engine, InfoText& info) {
  for (const auto& [code, count] : engine.stats.errors_by_code) {
    info.field(fmt::format("errorstat_{}", code), fmt::format("count={}", count));
  }
}

void info_latencystats(Engine& engine, InfoText& info) {
  const LatencySettings& settings = engine.settings.latency;
  for (const KnownCommand& command : engine.commands.all()) {
    if (!settings.tracking || settings.percentiles.empty() || command.stats.latency.empty()) continue;
    std::vector<std::string> points;
    for (const double percent : settings.percentiles) {
      points.push_back(fmt::format("p{}={:.3f}", percent, to_micros(command.stats.latency.percentile(percent))));
    }
    info.field(fmt::format("latency_percentiles_usec_{}", command.name), join(points, ","));
  }
}

void info_cluster(Engine& /*engine*/, InfoText& info) { info.flag("cluster_enabled", false); }

void info_keyspace(Engine& engine, InfoText& info) {
  const std::span<Database* const> occupied = engine.cache.keyspace.occupied();
  std::vector<const Database*> databases(occupied.begin(), occupied.end());
  std::ranges::sort(databases, {}, &Database::index);
  for (const Database* database : databases) {
    const Millis mean_ttl = database->expires().empty() ? 0 : database->mean_deadline() - engine.time.now();
    info.field(fmt::format("db{}", database->index()),
               fmt::format("keys={},expires={},avg_ttl={},subexpiry={}", database->keys().size(),
                           database->expires().size(), std::max<Millis>(mean_ttl, 0), database->expiring_hash_count()));
  }
}

struct InfoSection {
  std::string_view title;
  void (*write)(Engine& engine, InfoText& info);
  bool by_default = true;
};

constexpr InfoSection kInfoSections[] = {
    {"Server", info_server},
    {"Clients", info_clients},
    {"Memory", info_memory},
    {"Persistence", info_persistence},
    {"Stats", info_stats},
    {"Replication", info_replication},
    {"CPU", info_cpu},
    {"Slices", info_slices},
    {"Commandstats", info_commandstats, false},
    {"Errorstats", info_errorstats},
    {"Latencystats", info_latencystats, false},
    {"Cluster", info_cluster},
    {"Keyspace", info_keyspace},
};

Status report_info(Call& call) {
  std::set<std::string> wanted;
  for (const std::string_view word : call.args_from(1)) wanted.insert(lowercase(word));
  const bool wants_all = wanted.contains("all") || wanted.contains("everything");
  const bool wants_default = wanted.empty() || wanted.contains("default");

  InfoText info;
  for (const InfoSection& section : kInfoSections) {
    if (wants_all || (wants_default && section.by_default) || wanted.contains(lowercase(section.title))) {
      info.heading(section.title);
      section.write(call.engine(), info);
    }
  }
  return call.reply().verbatim(info.text());
}

constexpr Command kInfo{
    .name = "info",
    .arity = at_least(1),
    .flags = kAnyTime,
    .acl = Acl::Dangerous,
    .run = report_info,
    .syntax = "[section...]",
    .summary = "Reports the server's state and counts.",
};

}  // namespace

Family info_commands() { return {"server", {kInfo}}; }

}  // namespace winnow
