#include "bench/bench.h"
#include "winnow/base/digests.h"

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

// Each server gets the memory that it needs for so many keys, and nearly every SET brings a new one.
Race evicting_sets(const std::string& policy, std::uint64_t keys = kKeys) {
  return {"SET, evicting under " + policy, 16, {{{"SET", kKey, kValue}}, {{1000 * keys}}}, [=](Contender& server) {
            // The peers have no adaptive policy, and stay with LRU.
            server.control.must({"CONFIG", "SET", "maxmemory-policy", "allkeys-lru"});
            if (policy != "allkeys-adaptive" || server.is_winnow())
              server.control.must({"CONFIG", "SET", "maxmemory-policy", policy});
            fill(server.port(), 0, keys, kValueSize);
            server.control.must({"CONFIG", "SET", "maxmemory", server.control.info("used_memory")});
          }};
}

std::vector<Race> adaptive_races() {
  const Race plain = evicting_sets("allkeys-adaptive");
  Race large = evicting_sets("allkeys-adaptive", 10 * kKeys);
  large.name = "The same with 10M keys";
  Race mostly_protected = evicting_sets("allkeys-adaptive", kKeys / 100);
  mostly_protected.name = "The same with 99% of 1M keys protected";
  mostly_protected.prepare = [limit = mostly_protected.prepare](Contender& server) {
    Workload kept({{"SET", "kept:###########", kValue}}, {in_order()});
    Load(server.port(), 4, 32).run(kept, kKeys / 100 * 99);
    if (server.is_winnow()) server.control.must({"CONFIG", "SET", "maxmemory-protect", "kept:"});
    limit(server);
  };
  return {plain, large, mostly_protected};
}

Race with_ten_keys(const std::string& command, const std::vector<std::string>& each) {
  std::vector<std::string> words = {command};
  for (int i = 0; i < 10; ++i) words.insert(words.end(), each.begin(), each.end());
  return {command + ", 10 keys", 16, {{words}, std::vector<Numbers>(10, {kKeys})}, fill_plain};
}

}  // namespace

void measure_inputs(const Options& options) {
  std::vector<Race> races;
  // A request is a SET and then a GET of another key.
  const auto add = [&](const std::string& name, const std::string& key, std::size_t size, Numbers keys) -> Race& {
    const std::vector<std::string> set = {"SET", key, std::string(size, 'v')};
    return races.emplace_back(Race{name, 8, {{set, {"GET", key}}, {keys, keys}}, [=](Contender& server) {
                                     Workload filling({set}, {in_order()});
                                     Load(server.port(), 4, size > kKiB ? 2 : 64).run(filling, keys.count);
                                   }});
  };
  for (const std::size_t size : {8U, 57U, 200U})
    add(fmt::format("Keys of {} B", size), std::string(size - 7, 'k') + "#######", kValueSize, {kKeys / 2});
  for (const std::size_t size : {8U, 300U, 4000U, 30'000U, 1'000'000U, 5'000'000U}) {
    add(fmt::format("Values of {} B", size), kKey, size, {std::min(kKeys / 2, 200 * kKeys / size)}).connections =
        size < 1'000'000 ? 50 : 4;
  }
  add("Skewed", kKey, kValueSize, {.count = kKeys, .is_skewed = true});
  for (const int connections : {1, 1000, 10'000})
    add(fmt::format("{} connections", connections), kKey, kValueSize, {kKeys / 2}).connections = connections;
  for (const std::uint64_t keys : {kKeys / 100, 3 * kKeys, 30 * kKeys})
    add(fmt::format("{} keys", keys), kKey, kValueSize, {keys});
  run_races(options, "SET and GET at pipeline 16", races);
}

void measure_tls(const Options& options) {
  std::vector<Race> races = {gets(1), sets(1), gets(16), sets(16)};
  for (Race& race : races) {
    race.name += fmt::format(", pipeline {}", race.pipeline);
    race.socket = Race::Socket::Tls;
  }
  run_races(options, "Over TLS", races);
}

void measure_scripts(const Options& options) {
  const auto script_race = [](const std::string& name, const std::string& source, const Workload::Commands& before,
                              std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"EVALSHA", sha1_of(source), "1", kKey});
    Workload::Commands commands = before;
    commands.push_back(arguments);
    const Numbers keys{kKeys, 0, before.empty() ? 0U : 1U};
    return Race{name, 16, {commands, std::vector(commands.size(), keys)}, [=](Contender& server) {
                  server.control.must({"SCRIPT", "LOAD", source});
                }};
  };
  const std::string limiter =
      "local count = redis.call('INCR', KEYS[1]) if count == 1 then redis.call('EXPIRE', KEYS[1], ARGV[2]) end "
      "return count <= tonumber(ARGV[1]) and 1 or 0";
  const std::string release =
      "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";
  run_races(
      options, "EVALSHA at pipeline 16",
      {script_race("Rate limiter", limiter, {}, {"100", "60"}),
       script_race("Lock release, after SET NX PX", release, {{"SET", kKey, kValue, "NX", "PX", "30000"}}, {kValue})});
}

void measure_speed(const Options& options) {
  run_races(options, "Pipeline 16",
            {gets(16), sets(16), sets_with_ttl("SET with random TTLs", "EX"), evicting_sets("allkeys-lru"),
             evicting_sets("allkeys-lfu")});
  run_races(options, "Beside the peers' LRU at pipeline 16", adaptive_races());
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
