// Real client libraries and TLS against the real program. tests/run installs the libraries.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <fstream>

#include "support/remote.h"
#include "winnow/base/bytes.h"

namespace winnow::test {
namespace {

using testing::HasSubstr;

std::string run_client(const std::string& script, const std::string& interpreter = "node") {
  const harness::ServerProcess server(harness::winnow_program());
  return harness::output_of({interpreter, WINNOW_SOURCE_DIR "/tests/clients/" + script, std::to_string(server.port())});
}

TEST(RealClients, IoredisAndNodeRedisMonitorKillAndCallFunctions) {
  EXPECT_EQ(run_client("libraries.js"),
            "ioredis: resp=3 hello ioredis, saw SET watched 1, reconnected\n"
            "node-redis: resp=3 hello node-redis, saw SET watched 2, reconnected\n");
}

TEST(RealClients, SocketIoServersShareBinaryBroadcasts) {
  EXPECT_EQ(run_client("broadcasts.js"), "plain: 00ff0d0a to 1 socket\nsharded: 00ff0d0a to 1 socket\n");
}

TEST(RealClients, SidekiqRunsJobsAtOnceAndLater) {
  EXPECT_THAT(run_client("sidekiq.rb", "/usr/bin/ruby"), HasSubstr("\nnow later\n"));
}

class PythonClients : public testing::Test {
 protected:
  void SetUp() override {
    if (python.empty()) GTEST_SKIP() << "WINNOW_PYTHON is not set";
  }

  const std::string python = program_named_by("WINNOW_PYTHON");
};

TEST_F(PythonClients, RedisPyKeepsItsOwnCacheTrue) {
  EXPECT_EQ(run_client("own_cache.py", python), "1 GET for 100 reads\nwrite: new\nexpiry: None\nflush: None\n[60]\n");
}

TEST_F(PythonClients, CeleryAndRqRunJobs) {
  EXPECT_THAT(run_client("queues.py", python), testing::EndsWith("celery: 14\nrq: 120 then 11, 1 failed\n"));
}

TEST(RealClients, BullMqRunsDelayedRetriedAndFlowJobsInOrder) {
  EXPECT_EQ(run_client("jobs.js"), "d0 d1 d2 d3 d4\nflaky flaky flaky\nbrick wall house 111\n");
}

TEST(RealClients, RedlockAndRedisPyExcludeEachOther) {
  EXPECT_EQ(run_client("locks.js"),
            "python while redlock holds: False\npython afterwards: True\nredlock while python holds: false\nredlock "
            "afterwards: true\n");
}

TEST(RealClients, ANewConnectionOrASignalStopsAnEndlessScript) {
  harness::ServerProcess server(harness::winnow_program(), {"--busy-reply-threshold", "1"});
  harness::Connection runner(server.port());
  const auto start_script = [&] {
    runner.queue({"EVAL", "while true do end", "0"});
    runner.flush();
    while (!harness::Connection(server.port()).run({"PING"}).text.starts_with("BUSY")) harness::sleep_for(kMillisecond);
  };
  start_script();
  harness::Connection(server.port()).must({"SCRIPT", "KILL"});
  EXPECT_THAT(runner.read().text, HasSubstr("killed by user"));
  start_script();
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);
}

class Tls : public testing::Test {
 protected:
  std::string cli(const std::string& arguments, const harness::Certificate* own) const {
    const std::string identity = own == nullptr ? "" : fmt::format("--cert {} --key {}", own->file(), own->key());
    return harness::output_of({"sh", "-c",
                               fmt::format("redis-cli -p {} --tls --cacert {} {} --no-auth-warning {}; true", port,
                                           trusted->file(), identity, arguments)});
  }

  harness::Certificate certificate;
  const harness::Certificate* trusted = &certificate;
  int port = harness::free_port();
  harness::ServerProcess server{harness::winnow_program(), certificate.flags(port)};
  harness::Connection admin{server.port()};
};

TEST_F(Tls, RedisCliConnectsAsARestrictedUser) {
  admin.must({"ACL", "SETUSER", "app", "on", ">secret", "~app:*", "+@read", "+@write"});
  EXPECT_EQ(cli("--user app --pass secret SET app:1 v", &certificate), "OK\n");
  EXPECT_THAT(cli("--user app --pass secret GET other", &certificate), HasSubstr("NOPERM"));
}

TEST_F(Tls, AClientNeedsATrustedCertificateUnlessThatIsOptional) {
  const harness::Certificate stranger;
  cli("SET k v", nullptr);
  cli("SET k v", &stranger);
  EXPECT_EQ(harness::Connection(port).run({"SET", "k", "v"}).kind, harness::Answer::Kind::Closed);
  admin.must({"CONFIG", "SET", "tls-auth-clients", "optional"});
  cli("SET k v", &stranger);
  EXPECT_EQ(cli("DBSIZE", nullptr), "0\n");
}

TEST_F(Tls, LargeValuesPassBothWays) {
  std::string value;
  for (int i = 0; value.size() < 8 * kMiB; ++i) value += std::to_string(i);
  std::ofstream(server.folder() / "value") << value;
  EXPECT_EQ(cli("-x SET k <" + server.folder() / "value", &certificate), "OK\n");
  EXPECT_TRUE(cli("GET k", &certificate) == value + '\n');
}

TEST_F(Tls, TheCertificateChangesOnlyTogetherWithItsKey) {
  const harness::Certificate renewed;
  EXPECT_THAT(admin.run({"CONFIG", "SET", "tls-cert-file", renewed.file()}).text, HasSubstr("tls-key-file"));
  EXPECT_THAT(admin.run({"CONFIG", "SET", "tls-cert-file", "missing"}).text, HasSubstr("No such file"));
  EXPECT_EQ(cli("PING", &certificate), "PONG\n");
  admin.must({"CONFIG", "SET", "tls-cert-file", renewed.file(), "tls-key-file", renewed.key()});
  trusted = &renewed;
  EXPECT_EQ(cli("PING", &certificate), "PONG\n");
}

}  // namespace
}  // namespace winnow::test
