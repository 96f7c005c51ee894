// What a replica costs its primary, and how fast it keeps up.

#include "bench/bench.h"

namespace winnow::bench {
namespace {

constexpr std::uint64_t kSyncedKeys = 3'000'000;

void measure_full_sync(const Options& options) {
  constexpr std::string_view kTitle = "Full sync of 3M keys";
  if (!options.wants(kTitle)) return;
  std::array<std::vector<double>, kContenders> seconds;
  std::array<std::vector<double>, kContenders> memory;
  for (int round = 0; round < std::min(options.rounds, 3); ++round) {
    for (std::size_t i = 0; i < kContenders; ++i) {
      Contender primary(options.programs[i]);
      fill_with_digits(primary.port(), kSyncedKeys);
      // A peer would otherwise give up on a replica that falls behind, and begin again.
      if (i != kWinnow) primary.control.must({"CONFIG", "SET", "client-output-buffer-limit", "replica 0 0 0"});
      std::optional<Contender> replica(std::in_place, options.programs[i], std::vector<std::string>(), kLoadCore);
      const auto is_up = [&] { return replica->field("replication", "master_link_status") == "up"; };
      memory[i].push_back(percent_more_memory(primary, kSyncedKeys, [&] { replica->follow(primary); }, is_up));

      replica.emplace(options.programs[i], std::vector<std::string>(), kLoadCore);
      seconds[i].push_back(seconds_of([&] {
        replica->follow(primary);
        replica->await("master_link_status", "up", "replication");
      }));
    }
  }
  print_heading(kTitle, {"Winnow", "Redis", "Valkey", "Ratio"});
  print_costs("Until the replica serves, s", seconds);
  print_costs("Extra memory on the primary under overwrites, %", memory);
}

}  // namespace

void measure_replication(const Options& options) {
  const auto sets = [](const std::string& name, Race::Time time) {
    return Race{.name = name,
                .pipeline = 16,
                .workload = {{{"SET", std::string(kKeyPattern), std::string(32, 'v')}}, {{kSyncedKeys}}},
                .prepare = [](Contender& server) { fill(server.port(), 0, kSyncedKeys, 32); },
                .has_replica = true,
                .time = time};
  };
  run_races(options, "SET with a replica at pipeline 16",
            {sets("On the primary", Race::Time::ServerCpu), sets("Applied by the replica", Race::Time::ReplicaCpu)});
  measure_full_sync(options);
}

}  // namespace winnow::bench
