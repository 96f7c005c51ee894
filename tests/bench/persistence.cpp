// What snapshots and the append-only file cost.

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "bench/bench.h"
#include "bench/bystander.h"

namespace winnow::bench {
namespace {

const std::string kAnyKey(kKeyPattern);

// One server and its folder, through several starts.
class Trial {
 public:
  Trial(std::string program, std::uint64_t keys) : program_(std::move(program)), keys_(keys) {}

  double replay_seconds() {
    start("yes");
    fill_with_digits(server_->port(), keys_);
    return restart("yes");
  }

  double save_seconds() {
    server_->control.must({"CONFIG", "SET", "appendonly", "no"});
    return seconds_of([&] {
      server_->control.must({"BGSAVE"});
      server_->await("rdb_bgsave_in_progress", "0");
    });
  }

  double load_seconds() { return restart("no"); }

  double extra_memory_percent() {
    return percent_more_memory(
        *server_, keys_, [&] { server_->control.must({"BGSAVE"}); }, [&] { return !is_saving(); });
  }

  double longest_ping_millis() {
    const std::vector<std::vector<std::string>> fillers = {{"HSET", "hash", kAnyKey, "value"},
                                                           {"RPUSH", "list", kAnyKey},
                                                           {"SADD", "set", kAnyKey},
                                                           {"ZADD", "zset", "1", kAnyKey},
                                                           {"XADD", "stream", "*", "field", kAnyKey}};
    for (const std::vector<std::string>& filler : fillers) {
      Workload workload({filler}, {in_order()});
      Load(server_->port(), 4, 32).run(workload, 1'000'000);
    }
    server_->control.must({"CONFIG", "RESETSTAT"});
    Bystander bystander(server_->port());
    server_->control.queue({"BGSAVE"});
    server_->control.flush();
    harness::sleep_for(kMillisecond / 10);
    bystander.ping();
    server_->control.read();
    bystander.ping_until([&] { return !is_saving(); });
    return to_millis(bystander.longest());
  }

  // Of that save. Only Winnow has slices.
  double longest_slice_millis() {
    const std::string slices = server_->control.info("slices_snapshot");
    return slices.empty() ? 0 : std::stod(slices.substr(slices.rfind('=') + 1)) / 1000;
  }

 private:
  bool is_saving() { return server_->field("persistence", "rdb_bgsave_in_progress") != "0"; }

  void start(const std::string& appendonly) {
    server_.emplace(program_, std::vector<std::string>{"--dir", folder_.path(), "--appendonly", appendonly,
                                                       "--auto-aof-rewrite-percentage", "0"});
    server_->await("loading", "0");
  }

  double restart(const std::string& appendonly) {
    server_->control.run({"SHUTDOWN", "NOSAVE"});
    server_->process->wait();
    server_.reset();
    // Every server then reads from the page cache, whatever its writing left there.
    harness::output_of({"sh", "-c", R"(find "$0" -type f -exec cat {} + >/dev/null)", folder_.path()});
    const double seconds = seconds_of([&] { start(appendonly); });
    if (std::cmp_not_equal(server_->control.must({"DBSIZE"}).number(), keys_))
      throw std::runtime_error(program_ + " lost keys");
    return seconds;
  }

  std::string program_;
  std::uint64_t keys_;
  harness::TemporaryFolder folder_;
  std::optional<Contender> server_;
};

void measure_files(const Options& options, std::uint64_t keys, int rounds) {
  struct Row {
    std::string_view name;
    double (Trial::*measure)();
    std::array<std::vector<double>, kContenders> figures;
  };
  // Each starts from what the one before leaves.
  std::vector<Row> rows = {{"Replaying the AOF, s", &Trial::replay_seconds},
                           {"Saving, s", &Trial::save_seconds},
                           {"Loading the snapshot, s", &Trial::load_seconds},
                           {"Extra memory while saving under overwrites, %", &Trial::extra_memory_percent},
                           {"Longest PING while saving, ms", &Trial::longest_ping_millis},
                           {"Longest slice of that save, ms", &Trial::longest_slice_millis}};
  const std::string title = fmt::format("Files of {}M keys", keys / 1'000'000);
  if (!options.wants(title)) return;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < kContenders; ++i) {
      Trial trial(options.programs[i], keys);
      for (Row& row : rows) row.figures[i].push_back((trial.*row.measure)());
    }
  }
  print_heading(title, {"Winnow", "Redis", "Valkey", "Ratio"});
  for (const Row& row : rows) print_costs(row.name, row.figures);
}

}  // namespace

void measure_persistence(const Options& options) {
  const auto logged_sets = [](const std::string& policy, bool by_the_clock) {
    constexpr std::uint64_t kKeys = 3'000'000;
    const auto prepare = [=](Contender& server) {
      fill(server.port(), 0, kKeys, 32);
      server.control.must(
          {"CONFIG", "SET", "appendonly", "yes", "appendfsync", policy, "auto-aof-rewrite-percentage", "0"});
      server.await("aof_rewrite_in_progress", "0");
    };
    return Race{.name = fmt::format("appendfsync {}{}", policy, by_the_clock ? ", per second of real time" : ""),
                .pipeline = 16,
                .workload = {{{"SET", kAnyKey, std::string(32, 'v')}}, {{kKeys}}},
                .prepare = prepare,
                .time = by_the_clock ? Race::Time::Real : Race::Time::ServerCpu};
  };
  run_races(options, "SET with the AOF at pipeline 16",
            {logged_sets("everysec", false), logged_sets("always", false), logged_sets("always", true)});
  measure_files(options, 3'000'000, std::min(options.rounds, 3));
  measure_files(options, 30'000'000, 1);
}

}  // namespace winnow::bench
