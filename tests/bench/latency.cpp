// How promptly keys expire, and how long big jobs keep another client waiting.

#include <algorithm>
#include <regex>

#include "bench/bench.h"
#include "bench/bystander.h"

namespace winnow::bench {
namespace {

constexpr std::uint64_t kMillion = 1'000'000;

Millis unix_millis() { return SystemClock().wall() / kMillisecond; }

std::uint64_t key_count(Contender& server) {
  return static_cast<std::uint64_t>(server.control.must({"DBSIZE"}).number());
}

void sleep_until(Millis unix_time) { harness::sleep_for((unix_time - unix_millis()) * kMillisecond); }

struct Scenario {
  std::string_view name;
  std::function<void(Contender& server, Bystander& bystander)> run;
};

void stay_idle(Contender& /*server*/, Bystander& bystander) {
  const Millis end = unix_millis() + 2000;
  bystander.ping_until([&] { return unix_millis() >= end; });
}

void grow_table(Contender& server, Bystander& bystander) {
  constexpr int kBatch = 200;
  Workload workload({{"SET", std::string(kKeyPattern), std::string(32, 'v')}}, {in_order()});
  ByteBuffer batch;
  for (std::uint64_t stored = 0; stored < 10 * kMillion; stored += kBatch) {
    for (int i = 0; i < kBatch; ++i) workload.append_request(batch);
    server.control.queue_bytes(batch.view());
    server.control.flush();
    batch.truncate(0);
    bystander.ping();
    for (int i = 0; i < kBatch; ++i) server.control.read();
  }
}

void expire_a_million(Contender& server, Bystander& bystander) {
  const std::uint64_t before = key_count(server);
  const Millis deadline = unix_millis() + 4000;
  fill(server.port(), 100 * kMillion, kMillion, 32, {"PXAT", std::to_string(deadline)});
  server.control.must({"CONFIG", "RESETSTAT"});
  sleep_until(deadline - 50);
  bystander.ping_until([&] { return key_count(server) <= before + kMillion / 100; });
}

void halve_maxmemory(Contender& server, Bystander& bystander) {
  const std::int64_t half = server.control.info_number("used_memory") / 2;
  server.control.queue({"CONFIG", "SET", "maxmemory-policy", "allkeys-lru", "maxmemory", std::to_string(half)});
  server.control.flush();
  bystander.ping();
  server.control.read();
  bystander.ping_until([&] { return server.control.info_number("used_memory") <= half + half / 100; });
}

void flush_all(Contender& server, Bystander& bystander) {
  server.control.must({"CONFIG", "SET", "maxmemory", "0"});
  fill(server.port(), 200 * kMillion, 10 * kMillion - key_count(server), 32);
  server.control.must({"CONFIG", "RESETSTAT"});
  server.control.queue({"FLUSHALL"});
  server.control.flush();
  const Millis end = unix_millis() + 3000;
  bystander.ping_until([&] { return unix_millis() >= end; });
  server.control.read();
}

// Fills a key with a million elements, and times only its removal by `command`.
void remove_big_value(Contender& server, Bystander& bystander, const std::vector<std::string>& filler,
                      const std::vector<std::string>& command) {
  Workload workload({filler}, {in_order()});
  Load(server.port(), 4, 32).run(workload, kMillion);
  server.control.must({"CONFIG", "RESETSTAT"});
  server.control.queue(command);
  server.control.flush();
  const Millis end = unix_millis() + 700;
  bystander.ping_until([&] { return unix_millis() >= end; });
  server.control.read();
  if (key_count(server) != 0) throw std::runtime_error(command[0] + " left the value");
  server.control.must({"CONFIG", "SET", "maxmemory", "0"});
}

// The longest that Winnow itself saw one slice or one command take.
double longest_piece_of_work(Contender& server) {
  const std::string info = server.control.must({"INFO", "slices", "latencystats"}).text;
  const std::regex micros("(?:longest_usec|p100)=([0-9.]+)");
  double longest = 0;
  for (std::sregex_iterator match(info.begin(), info.end(), micros); match != std::sregex_iterator(); ++match) {
    longest = std::max(longest, std::stod((*match)[1]) / 1000);
  }
  return longest;
}

// Each scenario starts from what the one before leaves.
void report_stalls(const Options& options, std::string_view title, const std::vector<Scenario>& scenarios) {
  std::vector<std::array<std::vector<double>, kContenders + 1>> longest(scenarios.size());
  for (std::size_t i = 0; i < kContenders; ++i) {
    for (int round = 0; round < (i == kWinnow ? options.rounds : 1); ++round) {
      Contender server(options.programs[i],
                       {"--latency-tracking-info-percentiles", "100", "--slowlog-log-slower-than", "100"});
      for (std::size_t at = 0; at < scenarios.size(); ++at) {
        Bystander bystander(server.port());
        server.control.must({"CONFIG", "RESETSTAT"});
        scenarios[at].run(server, bystander);
        longest[at][i + 1].push_back(to_millis(bystander.longest()));
        if (i == kWinnow) longest[at][0].push_back(longest_piece_of_work(server));
      }
    }
  }

  print_heading(title, {"Winnow's slice or command", "PING to Winnow", "PING to Redis", "PING to Valkey"});
  for (std::size_t at = 0; at < scenarios.size(); ++at) {
    std::vector<std::string> row = {std::string(scenarios[at].name)};
    for (const std::vector<double>& times : longest[at]) row.push_back(fmt::format("{:.2f}", median(times)));
    print_row(row);
  }
}

}  // namespace

void measure_expiry(const Options& options) {
  constexpr std::uint64_t kDue = 10'000;
  constexpr Millis kPatience = 2000;
  std::vector<std::string> times = {"Longest time until all are gone, ms"};
  std::vector<std::string> leftovers = {"Most keys left after 2 s"};
  for (const std::string& program : options.programs) {
    Contender server(program);
    fill(server.port(), 0, kMillion, 32, {"EX", "3600"});
    Millis slowest = 0;
    std::uint64_t left = 0;
    for (int round = 0; round < 4 * options.rounds && left == 0; ++round) {
      // Each round falls due at another point of the tick.
      const Millis deadline = unix_millis() + 100 + round * 37 % 100;
      fill(server.port(), kMillion, kDue, 32, {"PXAT", std::to_string(deadline)});
      sleep_until(deadline);
      while ((left = key_count(server) - kMillion) > 0 && unix_millis() < deadline + kPatience)
        harness::sleep_for(kMillisecond / 2);
      slowest = std::max(slowest, unix_millis() - deadline);
    }
    times.push_back(left == 0 ? std::to_string(slowest) : fmt::format("over {}", kPatience));
    leftovers.push_back(std::to_string(left));
  }
  print_heading("10,000 due among 1M", {"Winnow", "Redis", "Valkey"});
  print_row(times);
  print_row(leftovers);
}

void measure_stalls(const Options& options) {
  report_stalls(options, "Longest, ms",
                {
                    {"Idle", stay_idle},
                    {"Growing to 10M keys", grow_table},
                    {"1M more keys due at once", expire_a_million},
                    {"Halving maxmemory at 10M keys", halve_maxmemory},
                    {"FLUSHALL at 10M keys", flush_all},
                });
}

void measure_big_frees(const Options& options) {
  using Words = std::vector<std::string>;
  const auto removal = [](std::string_view name, const Words& filler, const Words& command) {
    return Scenario{
        name, [=](Contender& server, Bystander& bystander) { remove_big_value(server, bystander, filler, command); }};
  };
  const std::string element(kKeyPattern);
  const Words evict = {"CONFIG", "SET", "maxmemory-policy", "allkeys-lru", "maxmemory", "4mb"};
  report_stalls(options, "Removing 1M elements, longest ms",
                {
                    removal("DEL of a hash", {"HSET", "big", element, "value"}, {"DEL", "big"}),
                    removal("DEL of a list", {"RPUSH", "big", element}, {"DEL", "big"}),
                    removal("DEL of a stream", {"XADD", "big", "*", "field", element}, {"DEL", "big"}),
                    removal("Expiry of a set", {"SADD", "big", element}, {"PEXPIRE", "big", "10"}),
                    removal("Eviction of a sorted set", {"ZADD", "big", "1", element}, evict),
                });
}

}  // namespace winnow::bench
