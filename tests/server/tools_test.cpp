// Redis's own tools against the real program. Those beside WINNOW_REDIS are used if it is set.

#include <gmock/gmock.h>

#include <fstream>

#include "support/remote.h"
#include "winnow/base/bytes.h"

namespace winnow::test {
namespace {

using harness::Connection;
using harness::Process;
using harness::ServerProcess;
using testing::HasSubstr;

std::string tool(const std::string& name) {
  return std::filesystem::path(program_named_by("WINNOW_REDIS")).replace_filename(name);
}

std::string cli_line(const ServerProcess& server, const std::string& arguments) {
  return fmt::format("{} -p {} {}", tool("redis-cli"), server.port(), arguments);
}

std::string cli(const ServerProcess& server, const std::string& arguments) {
  return harness::output_of({"sh", "-c", cli_line(server, arguments)});
}

TEST(Tools, RedisBenchmarkFillsACacheThatHoldsItsLimit) {
  const ServerProcess server(harness::winnow_program(), {"--maxmemory", "1mb", "--maxmemory-policy", "allkeys-lru"});
  const std::string report =
      harness::output_of({tool("redis-benchmark"), "-p", std::to_string(server.port()), "-q", "-n", "20000", "-r",
                          "1000000", "-d", "100", "-P", "16", "-t", "set,get"});
  EXPECT_THAT(report, testing::Not(HasSubstr("WARNING")));
  Connection client(server.port());
  EXPECT_GT(client.info_number("evicted_keys"), 0);
  EXPECT_LE(client.info_number("used_memory"), kMiB);
}

TEST(Tools, RedisCliPipesAndFindsHotAndBigKeys) {
  const ServerProcess server(harness::winnow_program(), {"--maxmemory-policy", "allkeys-lfu", "--lfu-log-factor", "0"});
  std::ofstream(server.folder() / "input") << "SET hot 1\r\nGET hot\r\nGET hot\r\nSET big 0123456789\r\n";
  EXPECT_THAT(cli(server, "--pipe <" + server.folder() / "input"), HasSubstr("errors: 0, replies: 4"));
  EXPECT_THAT(cli(server, "--hotkeys"), testing::ContainsRegex("counter: [67]\tkeyname: .*hot"));
  EXPECT_THAT(cli(server, "--bigkeys"), testing::ContainsRegex("Biggest string found .*big.* has 10 bytes"));
  EXPECT_THAT(cli(server, "--memkeys"), HasSubstr("2 strings with"));
}

TEST(Tools, RedisBenchmarkRunsAllItsTests) {
  const ServerProcess server(harness::winnow_program());
  const std::string report =
      harness::output_of({tool("redis-benchmark"), "-p", std::to_string(server.port()), "-q", "-n", "300"});
  EXPECT_THAT(report, testing::AllOf(HasSubstr("PING_INLINE"), HasSubstr("MSET"), testing::Not(HasSubstr("WARNING"))));
  EXPECT_EQ(Connection(server.port()).info("total_error_replies"), "0");
}

TEST(Tools, RedisCliPrintsRepliesInEveryForm) {
  const ServerProcess server(harness::winnow_program());
  std::ofstream(server.folder() / "script") << "return redis.call('HGET', KEYS[1], ARGV[1])";
  EXPECT_EQ(cli(server, "HSET h f v"), "1\n");
  EXPECT_EQ(cli(server, "--csv HGETALL h"), "\"f\",\"v\"\n");
  EXPECT_EQ(cli(server, "--json HGETALL h"), "{\"f\":\"v\"}\n");
  EXPECT_EQ(cli(server, "-3 --no-raw HGETALL h"), "1# \"f\" => \"v\"\n");
  EXPECT_EQ(cli(server, "-r 2 -n 1 INCR n"), "1\n2\n");
  EXPECT_EQ(cli(server, "--scan --pattern 'h*'"), "h\n");
  EXPECT_EQ(cli(server, "--eval " + server.folder() / "script" + " h , f"), "v\n");
  EXPECT_THAT(cli(server, "--latency -i 0.05"), testing::ContainsRegex("[0-9]+ [0-9]+ [0-9.]+ [0-9]+"));
  if (tool("redis-cli") != "redis-cli") {
    EXPECT_THAT(cli(server, "--keystats"), HasSubstr("Keys sampled: 1"));
  }
}

TEST(Tools, RedisCliWatchesInEveryMode) {
  Remote server(harness::winnow_program());
  const auto expect_to_show = [&](const std::string& arguments, std::string_view wanted) {
    const Process watcher({"sh", "-c", "exec stdbuf -o0 " + cli_line(server.process, arguments)});
    const auto has_shown = [&] {
      server.ask({"SET", "news", "today"});
      server.ask({"PUBLISH", "news", "today"});
      return watcher.output().contains(wanted);
    };
    server.await(has_shown, arguments);
  };
  expect_to_show("MONITOR", R"("SET" "news" "today")");
  expect_to_show("SUBSCRIBE news", "today");
  expect_to_show("--replica", R"("SET","news","today")");
  expect_to_show("--stat -i 0.01", "(+");
  expect_to_show("--latency-history -i 0.05", "seconds range");
  expect_to_show("--latency-dist -i 0.05", "milliseconds");
  expect_to_show("--lru-test 100", "Hits:");
}

TEST(Tools, RedisExporterScrapesEverythingWithoutAnError) {
  Remote server(harness::winnow_program(), {"--slowlog-log-slower-than", "0", "--maxmemory", "1gb"});
  server.ask({"XGROUP", "CREATE", "events", "workers", "$", "MKSTREAM"});
  server.ask({"RPUSH", "queue", "a", "b"});
  server.ask({"GET", "queue"});
  const int port = harness::free_port();
  const Process exporter({unpacked_program("usr/bin/prometheus-redis-exporter"), "-redis.addr",
                          "127.0.0.1:" + server.port(), "-web.listen-address", fmt::format("127.0.0.1:{}", port),
                          "-check-keys", "queue", "-check-streams", "events", "-export-client-list",
                          "-include-config-metrics"});
  server.await([&] { return harness::accepts_connections(port); }, "exporter");

  const std::string metrics =
      harness::output_of({"curl", "-sS", "--noproxy", "*", fmt::format("http://127.0.0.1:{}/metrics", port)});
  for (const char* line :
       {"redis_up 1", R"(redis_exporter_last_scrape_error{err=""} 0)", R"(redis_db_keys{db="db0"} 2)",
        R"(redis_commands_total{cmd="rpush"} 1)", R"(redis_errors_total{err="WRONGTYPE"} 1)",
        "redis_config_maxmemory 1.073741824e+09", R"(redis_key_size{db="db0",key="queue"} 2)",
        "redis_stream_group_consumers", "redis_connected_clients_details", "redis_slowlog_length",
        "redis_latency_percentiles_usec"}) {
    EXPECT_THAT(metrics, HasSubstr(line));
  }
  EXPECT_THAT(exporter.output(), testing::Not(HasSubstr("level=error")));
}

}  // namespace
}  // namespace winnow::test
