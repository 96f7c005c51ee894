// What the cache can tell about itself.

#include <cmath>

#include "winnow/commands/cache_reports.h"
#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"

namespace winnow {

std::vector<TopKey> visible_keys(std::vector<TopKey> keys, const User& user, std::size_t most) {
  std::erase_if(keys, [&](const TopKey& key) { return !user.may_read(key.name); });
  keys.resize(std::min(keys.size(), most));
  return keys;
}

std::vector<PrefixRow> visible_prefixes(Engine& engine, const User& user) {
  constexpr std::size_t kMostRows = 64;
  const Keyspace& keyspace = engine.cache.keyspace;
  std::vector<PrefixRow> rows;
  double events = 1;
  for (const auto& [prefix, counts] : engine.cache.insight.prefixes()) {
    if (user.may_read(prefix)) rows.push_back({prefix, counts});
    events += static_cast<double>(counts.events());
  }
  std::ranges::stable_sort(rows, std::greater(), [&](const PrefixRow& row) {
    return row.counts.bytes / static_cast<double>(keyspace.heap().used()) +
           static_cast<double>(row.counts.events()) / events;
  });
  rows.resize(std::min(rows.size(), kMostRows));
  std::ranges::stable_sort(rows, std::greater(), [](const PrefixRow& row) { return row.counts.bytes; });
  return rows;
}

namespace {

template <std::vector<Insight::Prediction> (Insight::*Predict)() const>
Status cache_predictions(Call& call) {
  if (call.engine().settings.eviction.maxmemory == 0) return ErrorText{"ERR predictions need maxmemory to be set"};
  const std::vector<Insight::Prediction> predictions = (call.engine().cache.insight.*Predict)();
  Reply reply = call.reply();
  reply.array(predictions.size());
  for (const Insight::Prediction& prediction : predictions) {
    reply.map(3);
    reply.field("maxmemory").integer(prediction.maxmemory);
    reply.field("policy").bulk(prediction.policy);
    reply.field("miss_ratio").real(std::round(prediction.miss_ratio * 10'000) / 10'000);
  }
  return {};
}

Status reply_top_keys(Call& call, std::vector<TopKey> all, std::string_view unit) {
  Args args = call.args_from(2);
  const std::int64_t count = args.accept("COUNT", 1) ? args.integer_at_least(1, errors::kNotPositive) : 10;
  if (Status parsed = args.finish(); !parsed) return parsed;

  const std::vector<TopKey> keys = visible_keys(std::move(all), *call.client().user, static_cast<std::size_t>(count));
  Reply reply = call.reply();
  reply.array(keys.size());
  for (const TopKey& key : keys) {
    reply.map(3);
    reply.field("key").bulk(key.name);
    reply.field("db").integer(key.database);
    reply.field(unit).integer(key.amount);
  }
  return {};
}

Status cache_hotkeys(Call& call) { return reply_top_keys(call, call.engine().cache.insight.hot_keys(), "requests"); }
Status cache_bigkeys(Call& call) { return reply_top_keys(call, call.engine().cache.insight.big_keys(), "bytes"); }

void write_victims(Reply reply, const Insight::Victims& victims) {
  reply.field("evicted_with_ttl").integer(victims.with_ttl);
  reply.field("evicted_by_type").map(victims.by_type.size());
  for (std::size_t type = 0; type < victims.by_type.size(); ++type)
    reply.field(type_name(static_cast<Type>(type))).integer(victims.by_type[type]);
  reply.field("victim_idle_ms").map(3);
  for (const int percent : {10, 50, 90})
    reply.field(fmt::format("p{}", percent))
        .integer(victims.idle_millis.empty() ? 0 : victims.idle_millis.percentile(percent));
}

void write_prefixes(Reply reply, const std::vector<PrefixRow>& rows) {
  reply.array(rows.size());
  for (const auto& [prefix, counts] : rows) {
    reply.map(6);
    reply.field("prefix").bulk(prefix);
    reply.field("keys").integer(std::llround(counts.keys));
    reply.field("bytes").integer(std::llround(counts.bytes));
    reply.field("hits").integer(counts.hits);
    reply.field("misses").integer(counts.misses);
    reply.field("evictions").integer(counts.evictions);
  }
}

Status cache_stats(Call& call) {
  Cache& cache = call.engine().cache;
  const KeyspaceStats& stats = cache.keyspace.stats();
  const Insight::MissCounts causes = cache.insight.misses_by_cause();
  Reply reply = call.reply();
  reply.map(9 + causes.size());
  reply.field("hits").integer(stats.hits);
  reply.field("misses").integer(stats.misses);
  for (std::size_t cause = 0; cause < causes.size(); ++cause)
    reply.field(fmt::format("misses_{}", kMissCauseNames[cause])).integer(std::llround(causes[cause]));
  reply.field("evicted_keys").integer(stats.evicted_keys);
  write_victims(reply, cache.insight.victims());
  reply.field("expire_lag_ms").integer(cache.expiry.lag());
  reply.field("sampled_share_of_keys").real(cache.insight.sampled_share());
  write_prefixes(reply.field("prefixes"), visible_prefixes(call.engine(), *call.client().user));
  return {};
}

Status cache_doctor(Call& call) {
  return call.reply().verbatim(join(diagnose(call.engine(), *call.client().user), "\n") + "\n");
}

constexpr Command report_command(std::string_view name, Status (*run)(Call&), std::string_view summary,
                                 std::string_view syntax = "") {
  return {
      .name = name,
      .arity = syntax.empty() ? exactly(2) : at_least(2),
      .flags = Flag::Stale | Flag::NoScript,
      .acl = Acl::Dangerous,
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

}  // namespace

Family cache_commands() {
  return {"server",
          {
              parent_command("cache", "Says how well the cache works, and what would make it better."),
              report_command("cache|curve", cache_predictions<&Insight::curve>,
                             "Predicts the miss ratio from a quarter to four times maxmemory."),
              report_command("cache|policies", cache_predictions<&Insight::policies>,
                             "Predicts the miss ratio under LRU, LFU and the adaptive policy."),
              report_command("cache|hotkeys", cache_hotkeys, "Lists the keys with the most requests.", "[COUNT count]"),
              report_command("cache|bigkeys", cache_bigkeys, "Lists the keys with the most bytes.", "[COUNT count]"),
              report_command("cache|stats", cache_stats,
                             "Counts misses by cause, describes the victims, and sums up each prefix."),
              report_command("cache|doctor", cache_doctor, "Gives the advice that follows from the rest."),
              help_command("cache|help"),
          }};
}

}  // namespace winnow
