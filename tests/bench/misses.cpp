// The adaptive policy beside the peers' best in the same memory, and Winnow's predictions beside real runs.

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "bench/traces.h"
#include "winnow/base/random.h"

namespace winnow::bench {
namespace {

constexpr std::size_t kMeanOfMixedSizes = 838;

// From 32 B to 4 KB, as many in each doubling, whatever the key's popularity.
std::size_t mixed_size_of(const std::string& key) {
  const auto share = static_cast<double>(Random(std::hash<std::string>()(key)).below(1000)) / 1000;
  return static_cast<std::size_t>(32 * std::exp2(7 * share));
}

// Reads keys, and stores those that are missing.
class LookAside {
 public:
  LookAside(const std::string& program, const std::string& policy)
      : server(program, {"--maxmemory-policy", policy, "--latency-tracking", "no"}) {}

  // Returns the limit, which leaves these bytes beyond what the server uses while empty.
  std::int64_t give_room(std::size_t bytes) {
    const std::int64_t limit = server.control.info_number("used_memory") + static_cast<std::int64_t>(bytes);
    set_limit(limit);
    return limit;
  }
  void set_limit(std::int64_t bytes) { server.control.must({"CONFIG", "SET", "maxmemory", std::to_string(bytes)}); }

  void ask(std::span<const std::string> keys) {
    queue_read(keys);
    server.control.flush();
  }
  // Stores those of the keys asked for that were missing, and then reads `repeats`.
  void refill(std::span<const std::string> keys, std::span<const std::string> repeats, bool mixes_sizes) {
    skip_replies();
    const harness::Answer values = server.control.read();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (values.items.at(i).kind != harness::Answer::Kind::Null) continue;
      server.control.queue({"SET", keys[i], std::string(mixes_sizes ? mixed_size_of(keys[i]) : kTraceValueSize, 'v')});
      ++unread_;
    }
    if (repeats.empty()) return;
    queue_read(repeats);
    ++unread_;
  }

  void finish() {
    skip_replies();
    const auto misses = static_cast<double>(server.control.info_number("keyspace_misses"));
    miss_percent_ = 100 * misses / (misses + static_cast<double>(server.control.info_number("keyspace_hits")));
  }
  double miss_percent() const { return miss_percent_; }

  // The largest difference, in points, between a report's predictions and these servers.
  double error_of(const std::string& report, const std::vector<const LookAside*>& real) {
    const harness::Answer points = server.control.must({"CACHE", report});
    double largest = 0;
    for (std::size_t i = 0; i < real.size(); ++i)
      largest =
          std::max(largest, std::abs(100 * std::stod(points.items.at(i).items.back().text) - real[i]->miss_percent()));
    return largest;
  }

  Contender server;

 private:
  void queue_read(std::span<const std::string> keys) {
    std::vector<std::string> words = {"MGET"};
    words.insert(words.end(), keys.begin(), keys.end());
    server.control.queue(words);
  }
  void skip_replies() {
    for (; unread_ > 0; --unread_) server.control.read();
  }

  int unread_ = 0;
  double miss_percent_ = 0;
};

// Prints a row, and returns by how many percent Winnow misses less.
double compare_misses(const Options& options, const std::string& name, const Trace& trace, bool mixes_sizes) {
  constexpr std::size_t kPeersOverhead = 80;
  const std::size_t room =
      count_distinct(trace) / 10 * ((mixes_sizes ? kMeanOfMixedSizes : kTraceValueSize) + kPeersOverhead);
  std::deque<LookAside> caches;
  LookAside& adaptive = caches.emplace_back(options.programs[kWinnow], "allkeys-adaptive");
  const std::int64_t limit = adaptive.give_room(room);

  std::vector<const LookAside*> policies;
  std::vector<const LookAside*> peers;
  for (const std::string policy : {"allkeys-lru", "allkeys-lfu"}) {
    for (std::size_t i = 0; i < kContenders; ++i) {
      caches.emplace_back(options.programs[i], policy).give_room(room);
      (i == kWinnow ? policies : peers).push_back(&caches.back());
    }
  }
  policies.push_back(&adaptive);
  std::vector<const LookAside*> sizes;
  for (const std::int64_t size : {limit / 4, limit / 2, limit, limit * 2, limit * 4}) {
    if (size != limit) caches.emplace_back(options.programs[kWinnow], "allkeys-adaptive").set_limit(size);
    sizes.push_back(size == limit ? &adaptive : &caches.back());
  }

  play_slowly(trace, 50, [&](std::span<const std::string> batch) {
    // A key that comes twice in a batch misses once, as it would for a client that waits for each reply.
    std::vector<std::string> keys;
    std::vector<std::string> repeats;
    for (const std::string& key : batch) (std::ranges::count(keys, key) == 0 ? keys : repeats).push_back(key);
    for (LookAside& cache : caches) cache.ask(keys);
    for (LookAside& cache : caches) cache.refill(keys, repeats, mixes_sizes);
  });
  for (LookAside& cache : caches) cache.finish();
  const double best = std::ranges::min(peers, {}, &LookAside::miss_percent)->miss_percent();
  const double saved = 100 * (1 - adaptive.miss_percent() / best);
  print_row(
      {name, fmt::format("{} | {:.2f} | {:.2f} | {:.1f} | {:.1f} | {:.1f}", room / 1000, adaptive.miss_percent(), best,
                         saved, adaptive.error_of("CURVE", sizes), adaptive.error_of("POLICIES", policies))});
  return saved;
}

// Popularity falls as one over the rank. With scans, every fifth run of 5,000 requests is for new keys.
Trace zipf_trace(bool has_scans) {
  constexpr std::uint64_t kRanks = 200'000;
  Random random(1);
  Trace trace(500'000);
  for (std::size_t at = 0; at < trace.size(); ++at) {
    const double rank = std::pow(kRanks, static_cast<double>(random.below(1'000'000)) / 1e6);
    trace[at] = has_scans && at / 5000 % 5 == 4 ? kRanks + at : static_cast<std::uint64_t>(rank);
  }
  return trace;
}

void compare_on_every_trace(const Options& options, std::string_view title, bool mixes_sizes) {
  print_heading(title,
                {"Room, KB", "Winnow adaptive", "Peers' best", "Fewer by, %", "CURVE is off by", "POLICIES is off by"});
  std::vector<double> saved;
  const auto compare = [&](const std::string& name, const Trace& trace) {
    if (options.wants(name)) saved.push_back(compare_misses(options, name, trace, mixes_sizes));
  };
  if (!options.traces.empty()) for_each_trace(options, compare);
  compare("Zipf", zipf_trace(false));
  compare("Zipf with scans", zipf_trace(true));
  if (saved.size() > 1)
    print_row({"Mean", "", "", "",
               fmt::format("{:.1f}", std::reduce(saved.begin(), saved.end()) / static_cast<double>(saved.size())), "",
               ""});
}

}  // namespace

void measure_misses(const Options& options) { compare_on_every_trace(options, "Misses, %", false); }

void measure_mixed_misses(const Options& options) {
  compare_on_every_trace(options, "Misses with mixed sizes, %", true);
}

void measure_floods(const Options& options) {
  print_heading("Top 100 kept after a flood", {"Winnow adaptive", "Redis LFU", "Valkey LFU"});
  for (const std::uint64_t held : {10'000U, 40'000U}) {
    std::vector<std::string> row = {fmt::format("200 times {} keys", held)};
    for (std::size_t i = 0; i < kContenders; ++i) {
      Contender server(options.programs[i], {"--maxmemory-policy", i == kWinnow ? "allkeys-adaptive" : "allkeys-lfu"});
      std::vector<std::string> exists = {"EXISTS"};
      while (exists.size() <= 100) exists.push_back(fmt::format("top:{}", exists.size()));
      for (std::size_t count = 0; count < 5000; ++count) server.control.must({"INCR", exists[1 + count % 100]});
      fill(server.port(), 0, held, 32);
      server.control.must({"CONFIG", "SET", "maxmemory", server.control.info("used_memory")});
      fill(server.port(), held, 200 * held, 32);
      row.push_back(server.control.must(exists).text);
    }
    print_row(row);
  }
}

}  // namespace winnow::bench
