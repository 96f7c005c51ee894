#include "bench/bench.h"

namespace winnow::bench {
namespace {

constexpr std::uint64_t kKeys = 1'000'000;
constexpr std::size_t kValueSize = 32;

const std::string kKey(kKeyPattern);
const std::string kValue(kValueSize, 'v');

void fill_plain(Contender& server) { fill(server.port(), 0, kKeys, kValueSize); }

Race gets(int pipeline, std::size_t size = kValueSize, std::uint64_t keys = kKeys) {
  return {size == kValueSize ? "GET" : fmt::format("GET, {} B", size),
          pipeline,
          {{{"GET", kKey}}, {{keys}}},
          [=](Contender& server) { fill(server.port(), 0, keys, size); }};
}

Race sets(int pipeline, std::size_t size = kValueSize, std::uint64_t keys = kKeys) {
  return {size == kValueSize ? "SET" : fmt::format("SET, {} B", size),
          pipeline,
          {{{"SET", kKey, std::string(size, 'v')}}, {{keys}}},
          [=](Contender& server) { fill(server.port(), 0, keys, size); }};
}

Race sets_with_ttl(const std::string& name, const std::string& unit) {
  return {name, 16, {{{"SET", kKey, kValue, unit, "###"}}, {{kKeys}, {900, 100}}}, [](Contender& server) {
            fill(server.port(), 0, kKeys, kValueSize, {"EX", "1000"});
          }};
}

// Each server gets the memory that it needs for a million keys, and nearly every SET brings a new one.
Race evicting_sets(const std::string& policy) {
  return {"SET, evicting under " + policy, 16, {{{"SET", kKey, kValue}}, {{1000 * kKeys}}}, [=](Contender& server) {
            server.control.must({"CONFIG", "SET", "maxmemory-policy", policy});
            fill_plain(server);
            server.control.must({"CONFIG", "SET", "maxmemory", server.control.info("used_memory")});
          }};
}

Race with_ten_keys(const std::string& command, const std::vector<std::string>& each) {
  std::vector<std::string> words = {command};
  for (int i = 0; i < 10; ++i) words.insert(words.end(), each.begin(), each.end());
  return {command + ", 10 keys", 16, {{words}, std::vector<Numbers>(10, {kKeys})}, fill_plain};
}

}  // namespace

void measure_speed(const Options& options) {
  run_races(options, "Pipeline 16",
            {gets(16), sets(16), sets_with_ttl("SET with random TTLs", "EX"), evicting_sets("allkeys-lru"),
             evicting_sets("allkeys-lfu")});
  run_races(options, "Pipeline 64", {gets(64), sets(64)});
  run_races(options, "No pipeline", {gets(1), sets(1)});
  run_races(options, "Other work at pipeline 16",
            {
                gets(16, 1000, kKeys / 4),
                sets(16, 1000, kKeys / 4),
                gets(16, 100'000, 2000),
                sets(16, 100'000, 2000),
                sets_with_ttl("SET with TTLs under a second", "PX"),
                with_ten_keys("MGET", {kKey}),
                with_ten_keys("MSET", {kKey, kValue}),
                {"INCR", 16, {{{"INCR", "n:##############"}}, {{kKeys}}}, fill_plain},
                {"EXPIRE", 16, {{{"EXPIRE", kKey, "###"}}, {{kKeys}, {900, 100}}}, fill_plain},
                {"SET and DEL", 16, {{{"SET", kKey, kValue}, {"DEL", kKey}}, {{2 * kKeys}, {2 * kKeys}}}, fill_plain},
            });
}

}  // namespace winnow::bench
