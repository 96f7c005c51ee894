// The ways in which requests reach the server, and what many clients' waiting or listening costs the others.

#include "bench/shape.h"
#include "winnow/base/digests.h"

namespace winnow::bench {
namespace {

constexpr Shape kStrings{kElements / 2, 1};
const std::vector<std::string> kSet = {"SET", "KEY", kText};
const std::vector<std::string> kGet = {"GET", "KEY"};

// A request has two commands, so that there are 16 in the pipeline.
Race mixed_race(const std::string& name, const Workload::Commands& commands = {kSet, kGet}) {
  Race race = kStrings.race(name, kSet, commands);
  race.pipeline = 8;
  return race;
}

Race greeted(Race race, const Workload::Commands& greeting) {
  race.prepare_load = [=](Contender& /*server*/, Load& load) { load.greet({greeting, {}}); };
  return race;
}

// Each listener makes the request with the next number.
Race with_listeners(Race race, int count, const Workload::Commands& request) {
  race.prepare_load = [=](Contender& server, Load& load) {
    Workload each(request, {in_order()});
    for (int i = 0; i < count; ++i) load.add_listener(harness::Connection(server.port()), each);
  };
  return race;
}

// Some connections always wait, so every push wakes one and every pop blocks.
Race blocking_queue() {
  Race race{"RPUSH to a waiting BLPOP, no pipeline", 1, {{{"RPUSH", "jobs", kText}, {"BLPOP", "jobs", "0"}}, {}}};
  race.prepare_load = [](Contender& server, Load& load) {
    Workload first({{"BLPOP", "jobs", "0"}}, {});
    load.add_latecomer(harness::Connection(server.port()), first);
  };
  return race;
}

Race publishing(const std::string& name) { return {name, 16, {{{"PUBLISH", "news:000001", kText}}, {}}}; }

void measure_idle_connections(const Options& options) {
  constexpr int kConnections = 9000;
  std::array<std::vector<double>, kContenders> bytes;
  for (std::size_t i = 0; i < kContenders; ++i) {
    const Contender server(options.programs[i]);
    const std::size_t before = server.process->resident_data_bytes();
    Load idle(server.port(), kConnections, 1);
    idle.greet({{{"SET", "key", kText}, {"GET", "key"}}, {}});
    harness::sleep_for(3 * kSecond);  // Lets a peer shrink its buffers.
    bytes[i] = {static_cast<double>(server.process->resident_data_bytes() - before) / kConnections};
  }
  print_heading("Resident bytes", {"Winnow", "Redis", "Valkey", "Ratio"});
  print_costs("For each idle connection", bytes);
}

}  // namespace

void measure_ways_in(const Options& options) {
  const std::string key(kKeyPattern);
  Race typed = mixed_race("Inline");
  typed.workload = {{{"SET", key, kText}, {"GET", key}}, {{kStrings.keys}, {kStrings.keys}}, Workload::Form::Inline};
  Race local = mixed_race("Unix socket");
  local.socket = Race::Socket::Unix;
  Race notifying = mixed_race("With keyspace notifications");
  const std::string body = "redis.call('SET', KEYS[1], ARGV[1]) return redis.call('GET', KEYS[2])";
  const std::string library = "#!lua name=l\nredis.register_function('f', function(KEYS, ARGV) " + body + " end)";
  Race function = mixed_race("In a function", {{"FCALL", "f", "2", "KEY", "KEY", kText}});
  function.prepare_load = [=](Contender& server, Load& /*load*/) {
    server.control.must({"FUNCTION", "LOAD", library});
  };

  run_races(
      options, "SET and GET by other ways in",
      {greeted(mixed_race("RESP3"), {{"HELLO", "3"}}), typed, local,
       mixed_race("In MULTI", {{"MULTI"}, kSet, kGet, {"EXEC"}}),
       mixed_race("In MULTI after WATCH", {{"WATCH", "KEY"}, kGet, {"MULTI"}, kSet, {"EXEC"}}),
       mixed_race("In EVAL", {{"EVAL", body, "2", "KEY", "KEY", kText}}), function,
       greeted(mixed_race("As a restricted user"),
               {{"ACL", "SETUSER", "app", "on", "nopass", "~key:*", "+@read", "+@write"}, {"AUTH", "app", "any"}}),
       greeted(mixed_race("With tracking"), {{"HELLO", "3"}, {"CLIENT", "TRACKING", "ON"}}),
       with_listeners(mixed_race("With a broadcast tracker"), 1,
                      {{"HELLO", "3"}, {"CLIENT", "TRACKING", "ON", "BCAST"}}),
       with_listeners(notifying, 1,
                      {{"CONFIG", "SET", "notify-keyspace-events", "KEA"}, {"PSUBSCRIBE", "__keyevent@0__:*"}}),
       with_listeners(mixed_race("With MONITOR"), 1, {{"MONITOR"}})});
  run_races(options, "Messages and queues",
            {with_listeners(publishing("PUBLISH to 1"), 1, {{"SUBSCRIBE", "news:000001"}}),
             with_listeners(publishing("PUBLISH to 100"), 100, {{"SUBSCRIBE", "news:000001"}}), blocking_queue()});
}

void measure_crowds(const Options& options) {
  std::vector<Race> races;
  const auto add = [&](const Race& race, const Workload::Commands& request) {
    for (const int count : {500, 5000})
      races.emplace_back(with_listeners(race, count, request)).name = fmt::format(fmt::runtime(race.name), count);
  };
  add(publishing("PUBLISH beside {} channels"), {{"SUBSCRIBE", "news:######"}});
  add(publishing("PUBLISH beside {} patterns"), {{"PSUBSCRIBE", "news:######*"}});
  add({"SET of a key that {} watch", 16, {{{"SET", "watched", kText}}, {}}}, {{"WATCH", "watched"}});
  add(mixed_race("SET and GET beside {} waiters"), {{"BLPOP", "jobs:######", "0"}});
  add(mixed_race("SET and GET beside {} tracked prefixes"),
      {{"HELLO", "3"}, {"CLIENT", "TRACKING", "ON", "BCAST", "PREFIX", "other:######"}});
  run_races(options, "Crowds at pipeline 16", races);
  if (options.wants("idle")) measure_idle_connections(options);
}

}  // namespace winnow::bench
