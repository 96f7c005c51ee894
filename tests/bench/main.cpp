#include <algorithm>
#include <cstdio>
#include <iostream>

#include "bench/bench.h"

namespace winnow::bench {
namespace {

constexpr std::string_view kBenchUsage =
    "Usage: winnow-bench REDIS-SERVER VALKEY-SERVER [--rounds N] [--millis N] [--only TEXT] [--traces FOLDER] "
    "[suite ...]";

struct Suite {
  std::string_view name;
  void (*measure)(const Options& options);
};

constexpr Suite kSuites[] = {{"speed", measure_speed},
                             {"inputs", measure_inputs},
                             {"ways-in", measure_ways_in},
                             {"families", measure_families},
                             {"crowds", measure_crowds},
                             {"tail", measure_tail_latency},
                             {"floor", measure_floor},
                             {"overhead", measure_overhead},
                             {"drift", measure_drift},
                             {"expiry", measure_expiry},
                             {"stalls", measure_stalls},
                             {"hits", measure_hit_ratios},
                             {"misses", measure_misses},
                             {"mixed-misses", measure_mixed_misses},
                             {"floods", measure_floods},
                             {"type-speed", measure_type_speed},
                             {"type-overhead", measure_type_overhead},
                             {"frees", measure_big_frees},
                             {"scripts", measure_scripts},
                             {"tls", measure_tls},
                             {"persistence", measure_persistence},
                             {"replication", measure_replication}};

std::runtime_error usage_error() {
  std::string text = fmt::format("{}\nSuites:", kBenchUsage);
  for (const Suite& suite : kSuites) text += fmt::format(" {}", suite.name);
  return std::runtime_error(text);
}

void run_suites(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2) throw usage_error();
  Options options{
      {harness::winnow_program(), std::filesystem::absolute(arguments[0]), std::filesystem::absolute(arguments[1])}};
  std::vector<Suite> chosen;
  for (std::size_t at = 2; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    const bool has_value = at + 1 < arguments.size();
    const Suite* suite = std::ranges::find(kSuites, word, &Suite::name);
    if (suite != std::end(kSuites)) chosen.push_back(*suite);
    else if (word == "--rounds" && has_value) options.rounds = std::max(1, std::stoi(arguments[++at]));
    else if (word == "--millis" && has_value) options.round_length = std::stoi(arguments[++at]) * kMillisecond;
    else if (word == "--only" && has_value) options.only.push_back(arguments[++at]);
    else if (word == "--traces" && has_value) options.traces = arguments[++at];
    else throw usage_error();
  }

  if (chosen.empty()) chosen.assign(std::begin(kSuites), std::end(kSuites));
  for (const Suite& suite : chosen) {
    if (suite.name == "hits" && options.traces.empty()) fmt::print("\nHit ratios need --traces FOLDER.\n");
    else suite.measure(options);
  }
}

}  // namespace
}  // namespace winnow::bench

int main(int argc, char** argv) try {
  winnow::harness::allow_many_files();
  winnow::bench::run_suites({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
