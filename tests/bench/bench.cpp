#include "bench/bench.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <deque>

#include "winnow/base/text.h"

namespace winnow::bench {
namespace {

std::unique_ptr<harness::ServerProcess> start_pinned(const std::string& program,
                                                     const std::vector<std::string>& arguments, int core) {
  harness::pin_to_core(core);
  auto process = std::make_unique<harness::ServerProcess>(program, arguments);
  harness::pin_to_core(kLoadCore);
  return process;
}

// A race has this many rounds for each of Options::rounds.
constexpr int kShortRounds = 3;

// A contender that runs only during its own rounds.
class Runner {
 public:
  Runner(const std::string& program, const Race& race)
      : server_(program, {"--unixsocket", "socket", "--maxclients", "20000"}),
        race_(race),
        connect_(connector(race.socket)),
        workload_(race.workload) {
    race.prepare(server_);
    if (race.has_replica) {
      replica_.emplace(program, std::vector<std::string>(), kLoadCore).follow(server_);
      replica_->await("master_link_status", "up", "replication");
    }
    server_.process->signal(SIGSTOP);
  }

  double run_round(Nanos length) {
    server_.process->signal(SIGCONT);
    if (!load_)
      race_.prepare_load(server_,
                         load_.emplace(connect_, race_.connections, race_.pipeline, race_.socket == Race::Socket::Tls));
    load_->run(workload_, ~0ULL, length / 10);
    await_replica();
    const Nanos before = time();
    const std::uint64_t requests = load_->run(workload_, ~0ULL, length);
    await_replica();
    const Nanos spent = time() - before;
    // A process may not have so many for each of the servers at once.
    if (race_.connections > 5000) load_.reset();
    server_.process->signal(SIGSTOP);
    return static_cast<double>(requests) * kMillisecond / static_cast<double>(spent);
  }

 private:
  Load::Connector connector(Race::Socket socket) {
    if (socket == Race::Socket::Unix)
      return [path = server_.process->folder() / "socket"] { return harness::Connection(path); };
    return [port = socket == Race::Socket::Tls ? start_tls() : server_.port()] { return harness::Connection(port); };
  }

  Nanos time() const {
    if (race_.time == Race::Time::Real) return SystemClock().steady();
    return (race_.time == Race::Time::ServerCpu ? server_ : *replica_).process->cpu_time();
  }

  void await_replica() {
    if (!replica_) return;
    server_.control.must({"INCR", "rounds"});
    server_.control.must({"WAIT", "1", "0"});
  }

  // Returns its port.
  int start_tls() {
    const harness::Certificate certificate;
    const int port = harness::free_port();
    server_.control.must({"CONFIG", "SET", "tls-cert-file", certificate.file(), "tls-key-file", certificate.key(),
                          "tls-auth-clients", "no", "tls-port", std::to_string(port)});
    return port;
  }

  Contender server_;
  const Race& race_;
  Load::Connector connect_;
  std::optional<Load> load_;
  Workload workload_;
  std::optional<Contender> replica_;
};

Workload digit_sets(Numbers keys) {
  constexpr Numbers kHalf{1'000'000'000'000'000};
  return {{{"SET", std::string(kKeyPattern), "###############-###############-"}}, {keys, kHalf, kHalf}};
}

// The machine's speed drifts, so the ratio is taken within each round.
std::pair<Figures, double> run_race(const Options& options, const Race& race) {
  std::deque<Runner> runners;
  for (const std::string& program : options.programs) runners.emplace_back(program, race);
  std::array<std::vector<double>, kContenders> rates;
  std::array<std::vector<double>, kContenders> ratios;
  for (int round = 0; round < kShortRounds * options.rounds; ++round) {
    for (std::size_t i = 0; i < kContenders; ++i) {
      rates[i].push_back(runners[i].run_round(options.round_length));
      ratios[i].push_back(rates[kWinnow].back() / rates[i].back());
    }
  }
  return {{median(rates[0]), median(rates[1]), median(rates[2])}, std::min(median(ratios[1]), median(ratios[2]))};
}

}  // namespace

Contender::Contender(const std::string& program, const std::vector<std::string>& arguments, int core)
    : process(start_pinned(program, arguments, core)), control(process->port()) {}

// The peers would otherwise wait five seconds for more replicas.
void Contender::follow(Contender& primary) {
  primary.control.must({"CONFIG", "SET", "repl-diskless-sync-delay", "0"});
  control.must({"REPLICAOF", "127.0.0.1", std::to_string(primary.port())});
}

std::string Contender::field(const std::string& section, std::string_view name) {
  return harness::info_field(control.must({"INFO", section}).text, name);
}

void Contender::await(std::string_view name, std::string_view value, const std::string& section) {
  while (field(section, name) != value) harness::sleep_for(5 * kMillisecond);
}

double seconds_of(const std::function<void()>& work) {
  const Nanos start = SystemClock().steady();
  work();
  return static_cast<double>(SystemClock().steady() - start) / kSecond;
}

void fill_with_digits(int port, std::uint64_t keys) {
  Workload workload = digit_sets(in_order());
  Load(port, 8, 128).run(workload, keys);
}

double percent_more_memory(Contender& server, std::uint64_t keys, const std::function<void()>& begin,
                           const std::function<bool()>& is_over) {
  Workload workload = digit_sets({keys});
  Load load(server.port(), 50, 16);
  load.run(workload, ~0ULL, 200 * kMillisecond);
  server.process->forget_peak();
  const std::size_t before = server.process->resident_bytes();
  begin();
  do load.run(workload, ~0ULL, 50 * kMillisecond);
  while (!is_over());
  const std::string copied = server.field("persistence", "rdb_last_cow_size");
  const auto peak =
      static_cast<double>(server.process->peak_resident_bytes()) + (copied.empty() ? 0 : std::stod(copied));
  return 100 * (peak / static_cast<double>(before) - 1);
}

void print_costs(std::string_view name, const std::array<std::vector<double>, kContenders>& figures) {
  const auto [winnow, redis, valkey] = Figures{median(figures[0]), median(figures[1]), median(figures[2])};
  if (redis == 0) print_row({std::string(name), fmt::format("{:.2f}", winnow), "", "", ""});
  else
    print_row({std::string(name), fmt::format("{:.2f} | {:.2f} | {:.2f} | {:.2f}", winnow, redis, valkey,
                                              winnow / std::min(redis, valkey))});
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double geometric_mean(std::span<const double> values) {
  double logs = 0;
  for (const double value : values) logs += std::log(value);
  return std::exp(logs / static_cast<double>(values.size()));
}

void print_heading(std::string_view title, const std::vector<std::string_view>& columns) {
  fmt::print("\n| {} | {} |\n|---|{}\n", title, join(columns, " | "),
             join(std::vector<std::string_view>(columns.size(), "--:|"), ""));
}

void print_row(const std::vector<std::string>& cells) {
  fmt::print("| {} |\n", join(cells, " | "));
  std::fflush(stdout);
}

void run_races(const Options& options, std::string_view title, const std::vector<Race>& races) {
  std::vector<double> ratios;
  for (const Race& race : races) {
    if (!options.wants(fmt::format("{}: {}", title, race.name))) continue;
    if (ratios.empty()) print_heading(title, {"Winnow", "Redis", "Valkey", "Ratio"});
    const auto [rates, ratio] = run_race(options, race);
    const auto [winnow, redis, valkey] = rates;
    ratios.push_back(ratio);
    const int decimals = winnow < 20 ? 1 : 0;
    print_row({race.name,
               fmt::format("{1:.{0}f} | {2:.{0}f} | {3:.{0}f} | {4:.2f}", decimals, winnow, redis, valkey, ratio)});
  }
  if (ratios.size() > 1) print_row({"Geometric mean", "", "", "", fmt::format("{:.2f}", geometric_mean(ratios))});
}

}  // namespace winnow::bench
