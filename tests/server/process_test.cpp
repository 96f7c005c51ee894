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

TEST(Program, PrintsHelpAndVersion) {
  EXPECT_THAT(harness::output_of({harness::winnow_program(), "--help"}), HasSubstr("--maxmemory-policy"));
  EXPECT_THAT(harness::output_of({harness::winnow_program(), "--version"}), HasSubstr(WINNOW_VERSION));
}

TEST(Program, ABadSettingOrATakenPortStopsIt) {
  Process misconfigured({harness::winnow_program(), "--port", "0", "--cluster-enabled", "yes"});
  EXPECT_EQ(misconfigured.wait(), 1);
  EXPECT_THAT(misconfigured.output(), HasSubstr("cluster-enabled"));

  const ServerProcess first(harness::winnow_program());
  Process second({harness::winnow_program(), "--bind", "127.0.0.1", "--port", std::to_string(first.port())});
  EXPECT_EQ(second.wait(), 1);
  EXPECT_THAT(second.output(), HasSubstr("Address already in use"));
}

TEST(Program, TheShippedFileStartsACacheOnLoopback) {
  const int port = harness::free_port();
  const Process server(
      {harness::winnow_program(), WINNOW_SOURCE_DIR "/conf/winnow.conf", "--port", std::to_string(port)});
  while (!server.output().contains("Ready")) harness::sleep_for(kMillisecond);
  EXPECT_EQ(Connection(port).must({"CONFIG", "GET", "bind"}).items[1].text, "127.0.0.1 -::1");
}

TEST(Program, SigtermStopsItCleanly) {
  ServerProcess server(harness::winnow_program(), {"--pidfile", "pid", "--unixsocket", "socket", "--logfile", "log"});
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
  Process parent(
      {harness::winnow_program(), "--bind", "127.0.0.1", "--port", std::to_string(port), "--daemonize", "yes"});
  ASSERT_EQ(parent.wait(), 0);
  Connection client(port);
  EXPECT_NE(client.info_number("process_id"), parent.id());
  EXPECT_EQ(client.run({"SHUTDOWN"}).kind, Answer::Kind::Closed);
}

TEST(Sockets, AUnixSocketHasItsPermissions) {
  const ServerProcess server(harness::winnow_program(), {"--unixsocket", "socket", "--unixsocketperm", "600"});
  Connection(server.port()).must({"SET", "k", "v"});
  EXPECT_EQ(Connection(server.folder() / "socket").must({"GET", "k"}).text, "v");
  EXPECT_EQ(std::filesystem::status(server.folder() / "socket").permissions(), std::filesystem::perms{0600});
}

TEST(Sockets, ASecondServerLeavesTheFirstItsUnixSocket) {
  const ServerProcess first(harness::winnow_program(), {"--unixsocket", "socket"});
  const std::string path = first.folder() / "socket";
  Process second({harness::winnow_program(), "--port", "0", "--unixsocket", path});
  EXPECT_EQ(second.wait(), 1);
  EXPECT_THAT(second.output(), HasSubstr("another server is listening there"));
  EXPECT_EQ(Connection(path).must({"PING"}).text, "PONG");
}

TEST(Sockets, TheListenerCanMoveToIpv6AndAnotherPort) {
  const ServerProcess server(harness::winnow_program());
  Connection client(server.port());
  const int port = harness::free_port();
  client.must({"CONFIG", "SET", "port", std::to_string(port)});
  EXPECT_EQ(Connection(port).must({"PING"}).text, "PONG");

  if (client.run({"CONFIG", "SET", "bind", "::1"}).kind == Answer::Kind::Error) GTEST_SKIP() << "no IPv6 loopback";
  EXPECT_THAT(Connection(port, "::1").must({"CLIENT", "INFO"}).text, HasSubstr("addr=[::1]:"));
}

TEST(Sockets, AWholePipelineMayBeSentBeforeAnyReplyIsRead) {
  const ServerProcess server(harness::winnow_program());
  Connection client(server.port());
  const std::string value(20'000, 'v');
  for (int i = 0; i < 1000; ++i) client.queue({"SET", "k", value, "GET"});
  client.flush();
  EXPECT_EQ(client.read().kind, Answer::Kind::Null);
  for (int i = 1; i < 1000; ++i) ASSERT_EQ(client.read().text, value);
}

TEST(Sockets, ALargeValueComesBackWhole) {
  const ServerProcess server(harness::winnow_program());
  Connection client(server.port());
  std::string value;
  for (int i = 0; value.size() < 20 * kMiB; ++i) value += std::to_string(i);
  client.must({"SET", "k", value});
  EXPECT_TRUE(client.must({"GET", "k"}).text == value);
}

TEST(Sockets, PipelinedLongValuesComeBackAsTheyWere) {
  constexpr int kReads = 300;
  const ServerProcess server(harness::winnow_program());
  Connection client(server.port());
  std::string value;
  for (int i = 0; value.size() < 100'000; ++i) value += std::to_string(i);
  client.must({"SET", "k", value});
  for (int i = 0; i < kReads; ++i) {
    client.queue({"GET", "k"});
    client.queue({"SETRANGE", "k", "0", std::to_string(1000 + i)});
  }
  for (int i = 0; i < kReads; ++i) {
    ASSERT_TRUE(client.read().text == value) << "read " << i;
    client.read();
    value.replace(0, 4, std::to_string(1000 + i));
  }
}

}  // namespace
}  // namespace winnow::test
