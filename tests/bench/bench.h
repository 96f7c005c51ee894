#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bench/load.h"
#include "harness/process.h"

namespace winnow::bench {

inline constexpr std::size_t kWinnow = 0;
inline constexpr std::size_t kRedis = 1;
inline constexpr std::size_t kContenders = 3;

// One figure for each of Winnow, Redis and Valkey.
using Figures = std::array<double, kContenders>;

struct Options {
  std::array<std::string, kContenders> programs;
  std::string traces;
  std::vector<std::string> only;  // If there are any, runs just the rows whose names hold one.
  int rounds = 5;
  Nanos round_length = 120 * kMillisecond;

  bool wants(std::string_view row) const {
    return only.empty() || std::ranges::any_of(only, [&](const std::string& part) { return row.contains(part); });
  }
};

inline constexpr int kServerCore = 0;
inline constexpr int kLoadCore = 1;  // The benchmark's own.

// A server on one core, and a connection to it.
struct Contender {
  Contender(const std::string& program, const std::vector<std::string>& arguments = {}, int core = kServerCore);

  int port() const { return process->port(); }
  bool is_winnow() { return !control.info("winnow_version").empty(); }
  std::string field(const std::string& section, std::string_view name);
  void follow(Contender& primary);
  // Until a field of INFO has this value.
  void await(std::string_view name, std::string_view value, const std::string& section = "persistence");

  std::unique_ptr<harness::ServerProcess> process;
  harness::Connection control;
};

double median(std::vector<double> values);
double geometric_mean(std::span<const double> values);
// Starts a Markdown table.
void print_heading(std::string_view title, const std::vector<std::string_view>& columns);
void print_row(const std::vector<std::string>& cells);

// A row of medians where less is better, and Winnow's ratio to the better peer. Zeros from the peers are left out.
void print_costs(std::string_view name, const std::array<std::vector<double>, kContenders>& figures);

double seconds_of(const std::function<void()>& work);
// Stores 32 random digits, which hardly compress, under each key.
void fill_with_digits(int port, std::uint64_t keys);
// How much a server grows, with the pages that a fork of it copies, while `begin` takes effect and those keys are
// overwritten.
double percent_more_memory(Contender& server, std::uint64_t keys, const std::function<void()>& begin,
                           const std::function<bool()>& is_over);

// Thousands of requests for each second of the server's CPU time.
struct Race {
  enum class Time : std::uint8_t { ServerCpu, ReplicaCpu, Real };
  enum class Socket : std::uint8_t { Tcp, Unix, Tls };
  std::string name;
  int pipeline;
  Workload workload;
  std::function<void(Contender&)> prepare = [](Contender& /*server*/) {};
  Socket socket = Socket::Tcp;
  int connections = 50;
  // After `prepare`.
  std::function<void(Contender&, Load&)> prepare_load = [](Contender& /*server*/, Load& /*load*/) {};
  bool has_replica = false;
  Time time = Time::ServerCpu;
};
// Prints a table of those that are wanted, with each one's ratio to the faster peer and their geometric mean.
void run_races(const Options& options, std::string_view title, const std::vector<Race>& races);

// Prints a row of the resident bytes that each request of the workload adds beyond `data_bytes`, and appends the
// ratios to the leaner peer.
void compare_overheads(const Options& options, const std::string& name, const Workload& workload,
                       std::size_t data_bytes, std::vector<double>& all_ratios);
void print_overhead_summary(const std::vector<double>& ratios);

void measure_speed(const Options& options);
void measure_inputs(const Options& options);
void measure_ways_in(const Options& options);
void measure_families(const Options& options);
void measure_crowds(const Options& options);
void measure_tail_latency(const Options& options);
void measure_floor(const Options& options);
void measure_scripts(const Options& options);
void measure_tls(const Options& options);
void measure_type_speed(const Options& options);
void measure_type_overhead(const Options& options);
void measure_big_frees(const Options& options);
void measure_overhead(const Options& options);
void measure_drift(const Options& options);
void measure_expiry(const Options& options);
void measure_stalls(const Options& options);
void measure_persistence(const Options& options);
void measure_replication(const Options& options);
void measure_hit_ratios(const Options& options);
void measure_misses(const Options& options);
void measure_mixed_misses(const Options& options);
void measure_floods(const Options& options);

}  // namespace winnow::bench
