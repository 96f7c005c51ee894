// Replays access traces: each line names a key, which is read, and written if it is missing.

#include <algorithm>
#include <deque>

#include "bench/traces.h"

namespace winnow::bench {
namespace {

// A server whose limit is steered so that it holds `capacity` keys, whatever its overhead for each.
class Replay {
 public:
  Replay(const std::string& program, const std::string& policy, std::uint64_t capacity)
      : server_(program, {"--maxmemory-policy", policy}), capacity_(static_cast<std::int64_t>(capacity)) {}

  void send(std::string_view requests) {
    server_.control.queue_bytes(requests);
    server_.control.queue({"DBSIZE"});
    server_.control.flush();
  }

  void receive(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) hits_ += server_.control.read().kind == harness::Answer::Kind::Null ? 1 : 0;
    const std::int64_t keys = server_.control.read().number();
    requests_ += static_cast<double>(count);
    key_sum_ += static_cast<double>(keys) * static_cast<double>(count);

    if (limit_ == 0 && keys < capacity_) return;
    if (limit_ == 0) limit_ = server_.control.info_number("used_memory");
    limit_ += (capacity_ - keys) * static_cast<std::int64_t>(kTraceValueSize) / 8;
    server_.control.must({"CONFIG", "SET", "maxmemory", std::to_string(limit_)});
  }

  double hit_percent() const { return 100 * hits_ / requests_; }
  double mean_keys() const { return key_sum_ / requests_; }

 private:
  Contender server_;
  std::int64_t capacity_;
  std::int64_t limit_ = 0;
  double hits_ = 0;
  double requests_ = 0;
  double key_sum_ = 0;
};

void replay_to_all(const Trace& trace, std::deque<Replay>& replays) {
  const std::string value(kTraceValueSize, 'v');
  play_slowly(trace, 200, [&](std::span<const std::string> keys) {
    std::string requests;
    for (const std::string& key : keys) requests += harness::encode_request({"SET", key, value, "NX"});
    for (Replay& replay : replays) replay.send(requests);
    for (Replay& replay : replays) replay.receive(keys.size());
  });
}

}  // namespace

void measure_hit_ratios(const Options& options) {
  print_heading("Hits, %", {"Keys", "Winnow LRU", "Redis LRU", "Winnow LFU", "Redis LFU", "Keys held, Winnow / Redis"});
  for_each_trace(options, [&](const std::string& name, const Trace& trace) {
    const std::size_t distinct = count_distinct(trace);
    const std::array capacities = {distinct / 20, distinct / 5};
    std::deque<Replay> replays;
    for (const std::size_t capacity : capacities) {
      for (const std::string policy : {"allkeys-lru", "allkeys-lfu"}) {
        for (const std::size_t i : {kWinnow, kRedis}) replays.emplace_back(options.programs[i], policy, capacity);
      }
    }
    replay_to_all(trace, replays);

    for (const std::size_t capacity : capacities) {
      std::vector<std::string> row = {name, std::to_string(capacity)};
      const double held =
          (replays[0].mean_keys() + replays[2].mean_keys()) / (replays[1].mean_keys() + replays[3].mean_keys());
      for (int i = 0; i < 4; ++i, replays.pop_front())
        row.push_back(fmt::format("{:.2f}", replays.front().hit_percent()));
      row.push_back(fmt::format("{:.3f}", held));
      print_row(row);
    }
  });
}

}  // namespace winnow::bench
