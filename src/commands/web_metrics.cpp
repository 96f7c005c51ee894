#include "winnow/commands/cache_reports.h"
#include "winnow/commands/web.h"
#include "winnow/engine/memory_report.h"
#include "winnow/replication/replication.h"

namespace winnow {
namespace {

class Metrics {
 public:
  // A name that ends in _total is a counter's.
  void begin(std::string_view name, std::string_view help) {
    name_ = name;
    text += fmt::format("# HELP winnow_{0} {1}\n# TYPE winnow_{0} {2}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }

  template <typename T>
  void add(std::string_view name, std::string_view help, T value) {
    begin(name, help);
    text += fmt::format("winnow_{} {}\n", name, +value);
  }

  template <typename T>
  void labelled(std::string_view label, std::string_view label_value, T value) {
    std::string escaped;
    for (const char c : label_value.empty() ? "" : quote_word(label_value))
      escaped.append(c == '\\' || c == '"' ? "\\" : "") += c;
    text += fmt::format("winnow_{}{{{}=\"{}\"}} {}\n", name_, label, escaped, value);
  }

  std::string text;

 private:
  std::string_view name_;
};

void add_server_metrics(Engine& engine, Metrics& out) {
  const MemoryReport memory = MemoryReport::of(engine);
  const Persistence& persistence = engine.persistence;
  const Replication& replication = Replication::of(engine);
  out.add("uptime_seconds", "Time since the start.", engine.time.uptime() / kSecond);
  out.add("connected_clients", "Open connections, but for those of replicas.", replication.ordinary_client_count());
  out.add("commands_total", "Commands run.", engine.stats.commands);
  out.add("error_replies_total", "Errors sent to clients.", engine.stats.error_replies);
  out.add("used_memory_bytes", "What maxmemory limits.", memory.used);
  out.add("resident_memory_bytes", "The whole process.", memory.resident);
  out.add("maxmemory_bytes", "The limit, or 0.", engine.settings.eviction.maxmemory);
  out.add("oom_refusals_total", "Writes refused for lack of memory.", engine.cache.evictor.refusals());
  out.add("loading", "1 while data is being loaded.", persistence.is_loading());
  out.add("last_save_timestamp_seconds", "When the last snapshot was saved.",
          persistence.dump.last_save_unix_seconds());
  out.add("persistence_failing", "1 after a failed save or append.",
          persistence.dump.attempts().failures() > 0 || !persistence.aof.error().empty());
  out.add("connected_replicas", "Replicas of this server.", replication.replicas.all().size());
  if (const Follower* follower = replication.follower())
    out.add("primary_link_up", "1 while this replica is in step.", follower->stage() == Follower::Stage::Connected);
}

void add_cache_metrics(Engine& engine, Metrics& out) {
  const Insight& insight = engine.cache.insight;
  const KeyspaceStats& stats = engine.cache.keyspace.stats();
  out.add("keys", "Keys in all databases.", engine.cache.keyspace.key_count());
  out.add("keyspace_hits_total", "Reads that found their key.", stats.hits);
  out.add("keyspace_misses_total", "Reads that did not.", stats.misses);
  out.add("evicted_keys_total", "Keys evicted.", stats.evicted_keys);
  out.add("expired_keys_total", "Keys expired.", stats.expired_keys);
  out.add("expire_lag_seconds", "How overdue the oldest key of the latest expiry cycle was.",
          static_cast<double>(engine.cache.expiry.lag()) / 1000);

  out.begin("misses_by_cause", "An estimate.");
  const Insight::MissCounts causes = insight.misses_by_cause();
  for (std::size_t cause = 0; cause < causes.size(); ++cause)
    out.labelled("cause", kMissCauseNames[cause], causes[cause]);
  out.begin("predicted_miss_ratio", "At a multiple of maxmemory.");
  std::size_t index = 0;
  for (const Insight::Prediction& point : insight.curve())
    out.labelled("size", fmt::format("{}", Miniatures::kSizes[index++]), point.miss_ratio);
  out.begin("policy_miss_ratio", "Predicted under a policy.");
  for (const Insight::Prediction& other : insight.policies()) out.labelled("policy", other.policy, other.miss_ratio);
}

}  // namespace

std::string render_metrics(Engine& engine, const User& user) {
  Metrics out;
  add_server_metrics(engine, out);
  add_cache_metrics(engine, out);
  const std::vector<PrefixRow> rows = visible_prefixes(engine, user);
  const auto add_by_prefix = [&](std::string_view name, auto PrefixCounts::Counts::* count) {
    out.begin(name, "An estimate for the keys that start so.");
    for (const PrefixRow& row : rows) out.labelled("prefix", row.prefix, row.counts.*count);
  };
  add_by_prefix("prefix_bytes", &PrefixCounts::Counts::bytes);
  add_by_prefix("prefix_hits_total", &PrefixCounts::Counts::hits);
  add_by_prefix("prefix_misses_total", &PrefixCounts::Counts::misses);
  add_by_prefix("prefix_evictions_total", &PrefixCounts::Counts::evictions);
  return out.text;
}

}  // namespace winnow
