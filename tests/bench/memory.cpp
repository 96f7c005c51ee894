#include <algorithm>

#include "bench/bench.h"

namespace winnow::bench {
namespace {

constexpr std::array<std::uint64_t, 4> kKeyCounts = {400'000, 700'000, 1'000'000, 1'500'000};

// At each of kKeyCounts.
std::vector<double> overheads(const std::string& program, Workload workload, std::size_t data_bytes) {
  const Contender server(program);
  const std::size_t before = server.process->resident_data_bytes();
  std::vector<double> results;
  std::uint64_t stored = 0;
  for (const std::uint64_t count : kKeyCounts) {
    stored += Load(server.port(), 4, 32).run(workload, count - stored);
    harness::sleep_for(kSecond);  // Lets a peer finish moving to a larger table.
    const auto grown = static_cast<double>(server.process->resident_data_bytes() - before);
    results.push_back(grown / static_cast<double>(count) - static_cast<double>(data_bytes));
  }
  return results;
}

}  // namespace

void compare_overheads(const Options& options, const std::string& name, const Workload& workload,
                       std::size_t data_bytes, std::vector<double>& all_ratios) {
  std::array<std::vector<double>, kContenders> bytes;
  for (std::size_t i = 0; i < kContenders; ++i) bytes[i] = overheads(options.programs[i], workload, data_bytes);
  std::vector<double> ratios;
  for (std::size_t at = 0; at < kKeyCounts.size(); ++at)
    ratios.push_back(bytes[0][at] / std::min(bytes[1][at], bytes[2][at]));
  all_ratios.insert(all_ratios.end(), ratios.begin(), ratios.end());
  print_row({name, fmt::format("{:.1f} | {:.1f} | {:.1f} | {:.2f} | {:.2f}", geometric_mean(bytes[0]),
                               geometric_mean(bytes[1]), geometric_mean(bytes[2]), geometric_mean(ratios),
                               std::ranges::max(ratios))});
}

void print_overhead_summary(const std::vector<double>& ratios) {
  print_row({"All", "", "", "", fmt::format("{:.2f} | {:.2f}", geometric_mean(ratios), std::ranges::max(ratios))});
}

void measure_overhead(const Options& options) {
  print_heading("Bytes a key", {"Winnow", "Redis", "Valkey", "Ratio", "Worst ratio"});
  std::vector<double> ratios;
  for (const bool has_ttl : {false, true}) {
    for (const std::size_t size : {32U, 64U, 100U, 200U, 300U}) {
      std::vector<std::string> words = {"SET", std::string(kKeyPattern), std::string(size, 'v')};
      if (has_ttl) words.insert(words.end(), {"EX", "3600"});
      compare_overheads(options, fmt::format("{} B{}", size, has_ttl ? " with a TTL" : ""), {{words}, {in_order()}},
                        kKeyPattern.size() + size, ratios);
    }
  }
  print_overhead_summary(ratios);
}

// In each phase, new keys of one size replace most of the old ones while reads keep a scattered few alive.
void measure_drift(const Options& options) {
  constexpr std::uint64_t kKeysPerPhase = 100'000'000;
  print_heading("Peak resident MB", {"Winnow", "Redis", "Valkey", "1.05 x limit + 10"});
  for (const std::size_t megabytes : {50U, 200U}) {
    const std::size_t limit = megabytes * kMiB;
    std::vector<std::string> row = {fmt::format("maxmemory {}mb", megabytes)};
    for (const std::string& program : options.programs) {
      Contender server(program, {"--maxmemory", std::to_string(limit), "--maxmemory-policy", "allkeys-lru"});
      Numbers earlier_keys;
      for (const std::size_t size : {40U, 10'000U, 100U, 3000U, 300U, 1000U, 40U, 10'000U, 40U}) {
        const Numbers keys{limit / (size + 40), earlier_keys.first + kKeysPerPhase};
        const std::string key(kKeyPattern);
        Workload workload({{"SET", key, std::string(size, 'v')}, {"TOUCH", key}}, {in_order(keys.first), earlier_keys});
        Load load(server.port(), 50, 16);
        load.accepts_oom = true;
        load.run(workload, keys.count);
        earlier_keys = keys;
      }
      row.push_back(fmt::format("{:.1f}{}", static_cast<double>(server.process->peak_resident_bytes()) / kMiB,
                                server.control.info("errorstat_OOM").empty() ? "" : ", refusing some writes"));
    }
    row.push_back(fmt::format("{:.1f}", 1.05 * static_cast<double>(megabytes) + 10));
    print_row(row);
  }
}

}  // namespace winnow::bench
