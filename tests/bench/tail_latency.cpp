// How long the slowest requests wait while the server evicts, expires and saves.

#include <algorithm>

#include "bench/bench.h"

namespace winnow::bench {
namespace {

constexpr std::uint64_t kHeldKeys = 3'000'000;

struct BusyServer {
  explicit BusyServer(const std::string& program) : server(program, {"--maxmemory-policy", "allkeys-lru"}) {
    fill(server.port(), 0, kHeldKeys, 32);
    server.control.must({"CONFIG", "SET", "maxmemory", server.control.info("used_memory")});
    load.run(workload, ~0ULL, kSecond);
  }

  double peak_rate() { return static_cast<double>(load.run(workload, ~0ULL, kSecond)); }

  std::vector<double> sorted_waits(double rate) {
    server.control.must({"CONFIG", "SET", "save", "1 1"});
    std::vector<double> waits = load.run_at_rate(workload, rate, 6 * kSecond);
    std::ranges::sort(waits);
    return waits;
  }

  Contender server;
  Load load{server.port(), 50, 1};
  Workload workload{{{"SET", std::string(kKeyPattern), std::string(32, 'v')},
                     {"SET", std::string(kKeyPattern), std::string(32, 'v'), "PX", "###"},
                     {"GET", std::string(kKeyPattern)}},
                    {{100 * kHeldKeys}, {100 * kHeldKeys}, {900, 100}, {kHeldKeys}}};
};

}  // namespace

void measure_tail_latency(const Options& options) {
  double peak = 0;
  for (std::size_t i = kRedis; i < kContenders; ++i) peak = std::max(peak, BusyServer(options.programs[i]).peak_rate());

  constexpr std::array kPercentiles = {50.0, 99.0, 99.9};
  std::array<std::array<std::vector<double>, kContenders>, kPercentiles.size()> millis;
  for (int round = 0; round < options.rounds; ++round) {
    for (std::size_t i = 0; i < kContenders; ++i) {
      const std::vector<double> waits = BusyServer(options.programs[i]).sorted_waits(peak / 2);
      for (std::size_t at = 0; at < kPercentiles.size(); ++at) {
        const auto rank = static_cast<std::size_t>(static_cast<double>(waits.size()) * kPercentiles[at] / 100);
        millis[at][i].push_back(waits[rank] / kMillisecond);
      }
    }
  }
  print_heading(fmt::format("Latency at {:.0f},000 requests a second, ms", peak / 2000),
                {"Winnow", "Redis", "Valkey", "Ratio"});
  for (std::size_t at = 0; at < kPercentiles.size(); ++at)
    print_costs(fmt::format("p{}", kPercentiles[at]), millis[at]);
}

}  // namespace winnow::bench
