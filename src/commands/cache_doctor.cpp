#include "winnow/commands/cache_reports.h"
#include "winnow/engine/memory_report.h"

namespace winnow {
namespace {

using Advice = std::vector<std::string>;

// Smaller differences are within the predictions' error.
bool is_clearly_lower(double miss_ratio, double than) { return miss_ratio < than * 0.95 && miss_ratio < than - 0.005; }

void advise_on_size(const std::vector<Insight::Prediction>& curve, Advice& advice) {
  const Insight::Prediction& present = curve[Miniatures::kPresentSize];
  const Insight::Prediction& enough = *std::ranges::find_if(curve, [&](const Insight::Prediction& other) {
    return !is_clearly_lower(curve.back().miss_ratio, other.miss_ratio);
  });
  const std::string outcome = fmt::format("With maxmemory {}, about {} of reads would miss",
                                          format_bytes(enough.maxmemory), percent_text(enough.miss_ratio));
  if (enough.maxmemory > present.maxmemory) advice.push_back(fmt::format("More memory would help. {}.", outcome));
  else if (enough.maxmemory < present.maxmemory) advice.push_back(fmt::format("Less memory would do. {}.", outcome));
  else advice.emplace_back("The size is right: more memory would hardly help, and less would cost hits.");
}

void advise_on_policy(const Engine& engine, double present, Advice& advice) {
  const Insight::Prediction best =
      std::ranges::min(engine.cache.insight.policies(), {}, &Insight::Prediction::miss_ratio);
  if (engine.settings.eviction.policy == kNoEviction) {
    advice.emplace_back(
        "Under noeviction, writes fail when memory is full. For a cache, set maxmemory-policy allkeys-adaptive.");
  } else if (is_clearly_lower(best.miss_ratio, present)) {
    advice.push_back(fmt::format("With maxmemory-policy {}, about {} of reads would miss.", best.policy,
                                 percent_text(best.miss_ratio)));
  }
}

void advise_on_misses(Engine& engine, Advice& advice) {
  const KeyspaceStats& stats = engine.cache.keyspace.stats();
  if (ratio(stats.misses, stats.hits + stats.misses) < 0.01) return;
  const Insight::MissCounts causes = engine.cache.insight.misses_by_cause();
  const auto share_of = [&](Insight::MissCause cause) {
    return causes[static_cast<std::size_t>(cause)] / static_cast<double>(stats.misses);
  };
  if (const double share = share_of(Insight::MissCause::Expired); share > 0.3)
    advice.push_back(fmt::format("{} of the misses are on keys that had expired. Longer TTLs would save those.",
                                 percent_text(share)));
  if (const double share = share_of(Insight::MissCause::NeverSeen); share > 0.5)
    advice.push_back(
        fmt::format("{} of the misses are on keys not seen before, which no setting can save.", percent_text(share)));
}

void advise_on_keys(Engine& engine, const User& user, Advice& advice) {
  constexpr std::size_t kBigKey = kMiB;
  Insight& insight = engine.cache.insight;
  for (const TopKey& key : visible_keys(insight.big_keys(), user, 1)) {
    if (const double share = ratio(key.amount, engine.cache.heap.used()); key.amount >= kBigKey && share > 0.1)
      advice.push_back(
          fmt::format("The key {} alone takes {} of the memory.", in_quotes(key.name), percent_text(share)));
  }
  if (const std::uint64_t streams = insight.victims().by_type[std::to_underlying(Type::Stream)])
    advice.push_back(fmt::format(
        "Streams have been evicted with their groups, {} so far. maxmemory-protect can keep them.", streams));
  if (const Evictor& evictor = engine.cache.evictor; evictor.refusals() > 0)
    advice.push_back(
        fmt::format("Writes have been refused, {} so far, because {}.", evictor.refusals(), evictor.refusal_cause()));
}

}  // namespace

std::vector<std::string> diagnose(Engine& engine, const User& user) {
  constexpr std::uint64_t kLeastReads = 1000;
  const KeyspaceStats& stats = engine.cache.keyspace.stats();
  const std::vector<Insight::Prediction> curve = engine.cache.insight.curve();
  const bool has_limit = engine.settings.eviction.maxmemory != 0;
  Advice advice;
  if (stats.hits + stats.misses < kLeastReads || (has_limit && curve.empty())) {
    advice.emplace_back("There has been too little traffic to tell how well the cache works.");
  } else {
    const double present =
        curve.empty() ? ratio(stats.misses, stats.hits + stats.misses) : curve[Miniatures::kPresentSize].miss_ratio;
    advice.push_back(fmt::format("{} of reads miss.", percent_text(present)));
    if (has_limit) advise_on_size(curve, advice);
    if (has_limit) advise_on_policy(engine, present, advice);
    advise_on_misses(engine, advice);
  }
  if (!has_limit)
    advice.emplace_back("maxmemory is not set, so memory can grow without limit, and no size can be judged.");
  advise_on_keys(engine, user, advice);
  return advice;
}

}  // namespace winnow
