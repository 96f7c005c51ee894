// The real program, over real sockets.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "harness/connection.h"
#include "harness/process.h"
#include "winnow/base/bytes.h"
#include "winnow/base/files.h"

namespace winnow::test {
namespace {

using harness::Answer;
using harness::Connection;
using harness::Process;
using harness::ServerProcess;
using testing::HasSubstr;

std::string cli(const ServerProcess& server, const std::string& arguments) {
  return harness::output_of({"sh", "-c", fmt::format("redis-cli -p {} {}", server.port(), arguments)});
}

TEST(Program, PrintsHelpAndVersion) {
  EXPECT_THAT(harness::output_of({WINNOW_SERVER, "--help"}), HasSubstr("--maxmemory-policy"));
  EXPECT_THAT(harness::output_of({WINNOW_SERVER, "--version"}), HasSubstr(WINNOW_VERSION));
}

TEST(Program, ABadSettingOrATakenPortStopsIt) {
  Process misconfigured({WINNOW_SERVER, "--port", "0", "--cluster-enabled", "yes"});
  EXPECT_EQ(misconfigured.wait(), 1);
  EXPECT_THAT(misconfigured.output(), HasSubstr("cluster-enabled"));

  const ServerProcess first(WINNOW_SERVER);
  Process second({WINNOW_SERVER, "--bind", "127.0.0.1", "--port", std::to_string(first.port())});
  EXPECT_EQ(second.wait(), 1);
  EXPECT_THAT(second.output(), HasSubstr("Address already in use"));
}

TEST(Program, TheShippedFileStartsACacheOnLoopback) {
  const int port = harness::free_port();
  const Process server({WINNOW_SERVER, WINNOW_SOURCE_DIR "/conf/winnow.conf", "--port", std::to_string(port)});
  while (server.output().find("Ready") == std::string::npos) harness::sleep_for(kMillisecond);
  EXPECT_EQ(Connection(port).must({"CONFIG", "GET", "bind"}).items[1].text, "127.0.0.1 -::1");
}

TEST(Program, SigtermStopsItCleanly) {
  ServerProcess server(WINNOW_SERVER, {"--pidfile", "pid", "--unixsocket", "socket", "--logfile", "log"});
  Connection client(server.port());
  client.must({"SET", "k", "v"});
  EXPECT_EQ(*LocalFileSystem().read(server.folder() / "pid"), fmt::format("{}\n", server.id()));

  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);
  EXPECT_FALSE(std::filesystem::exists(server.folder() / "pid"));
  EXPECT_FALSE(std::filesystem::exists(server.folder() / "socket"));
  EXPECT_THAT(*LocalFileSystem().read(server.folder() / "log"), HasSubstr("Stopped"));
}

TEST(Program, ADaemonIsReadyWhenItsParentExits) {
  const int port = harness::free_port();
  Process parent({WINNOW_SERVER, "--bind", "127.0.0.1", "--port", std::to_string(port), "--daemonize", "yes"});
  ASSERT_EQ(parent.wait(), 0);
  Connection client(port);
  EXPECT_NE(client.info_number("process_id"), parent.id());
  EXPECT_EQ(client.run({"SHUTDOWN"}).kind, Answer::Kind::Closed);
}

TEST(Sockets, AUnixSocketHasItsPermissions) {
  const ServerProcess server(WINNOW_SERVER, {"--unixsocket", "socket", "--unixsocketperm", "600"});
  Connection(server.port()).must({"SET", "k", "v"});
  EXPECT_EQ(Connection(server.folder() / "socket").must({"GET", "k"}).text, "v");
  EXPECT_EQ(std::filesystem::status(server.folder() / "socket").permissions(), std::filesystem::perms{0600});
}

TEST(Sockets, TheListenerCanMoveToIpv6AndAnotherPort) {
  const ServerProcess server(WINNOW_SERVER);
  Connection client(server.port());
  const int port = harness::free_port();
  client.must({"CONFIG", "SET", "port", std::to_string(port)});
  EXPECT_EQ(Connection(port).must({"PING"}).text, "PONG");

  if (client.run({"CONFIG", "SET", "bind", "::1"}).kind == Answer::Kind::Error) GTEST_SKIP() << "no IPv6 loopback";
  EXPECT_THAT(Connection(port, "::1").must({"CLIENT", "INFO"}).text, HasSubstr("addr=[::1]:"));
}

TEST(Sockets, AWholePipelineMayBeSentBeforeAnyReplyIsRead) {
  const ServerProcess server(WINNOW_SERVER);
  Connection client(server.port());
  const std::string value(20'000, 'v');
  for (int i = 0; i < 1000; ++i) client.queue({"SET", "k", value, "GET"});
  client.flush();
  EXPECT_EQ(client.read().kind, Answer::Kind::Null);
  for (int i = 1; i < 1000; ++i) ASSERT_EQ(client.read().text, value);
}

TEST(Sockets, ALargeValueComesBackWhole) {
  const ServerProcess server(WINNOW_SERVER);
  Connection client(server.port());
  std::string value;
  for (int i = 0; value.size() < 20 * kMiB; ++i) value += std::to_string(i);
  client.must({"SET", "k", value});
  EXPECT_TRUE(client.must({"GET", "k"}).text == value);
}

TEST(Tools, RedisBenchmarkFillsACacheThatHoldsItsLimit) {
  const ServerProcess server(WINNOW_SERVER, {"--maxmemory", "1mb", "--maxmemory-policy", "allkeys-lru"});
  const std::string report = harness::output_of({"redis-benchmark", "-p", std::to_string(server.port()), "-q", "-n",
                                                 "20000", "-r", "1000000", "-d", "100", "-P", "16", "-t", "set,get"});
  EXPECT_THAT(report, testing::Not(HasSubstr("WARNING")));
  Connection client(server.port());
  EXPECT_GT(client.info_number("evicted_keys"), 0);
  EXPECT_LE(client.info_number("used_memory"), kMiB);
}

TEST(Tools, RedisCliPipesAndFindsHotAndBigKeys) {
  const ServerProcess server(WINNOW_SERVER, {"--maxmemory-policy", "allkeys-lfu", "--lfu-log-factor", "0"});
  std::ofstream(server.folder() / "input") << "SET hot 1\r\nGET hot\r\nGET hot\r\nSET big 0123456789\r\n";
  EXPECT_THAT(cli(server, "--pipe <" + server.folder() / "input"), HasSubstr("errors: 0, replies: 4"));
  EXPECT_THAT(cli(server, "--hotkeys"), testing::ContainsRegex("counter: [67]\tkeyname: \"hot\""));
  EXPECT_THAT(cli(server, "--bigkeys"), testing::ContainsRegex("Biggest string found .*big.* has 10 bytes"));
  EXPECT_THAT(cli(server, "--memkeys"), HasSubstr("2 strings with"));
}

}  // namespace
}  // namespace winnow::test
