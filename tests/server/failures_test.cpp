// What the real program does when it crashes, or when the system runs out of something.

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <deque>

#include "support/remote.h"
#include "winnow/base/bytes.h"

namespace winnow::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Failures : public testing::Test {
 protected:
  Failures() { limit(RLIMIT_CORE, 0); }

  void limit(decltype(RLIMIT_CORE) resource, rlim_t amount) {
    rlimit limits{};
    ASSERT_EQ(::prlimit(server.process.id(), resource, nullptr, &limits), 0);
    limits.rlim_cur = amount;
    ASSERT_EQ(::prlimit(server.process.id(), resource, &limits, nullptr), 0);
  }
  void await_log(std::string_view text) {
    server.await([&] { return server.process.output().contains(text); }, text);
  }

  Remote server{harness::winnow_program(), {"--busy-reply-threshold", "1"}};
};

TEST_F(Failures, ACrashLogsTheCommandAndTheStack) {
  server.client.queue({"EVAL", "while true do end", "0"});
  server.client.flush();
  await_log("BUSY");
  server.process.signal(SIGSEGV);
  EXPECT_EQ(server.process.wait(), 128 + SIGSEGV);
  EXPECT_THAT(server.process.output(), AllOf(HasSubstr("crashed: Segmentation fault"), HasSubstr("command was eval"),
                                             HasSubstr("protect<"), HasSubstr("lua_pcall")));
}

TEST_F(Failures, ALowLimitOnFilesLowersMaxclients) {
  const int port = harness::free_port();
  const harness::Process limited(
      {"prlimit", "--nofile=40", harness::winnow_program(), "--bind", "127.0.0.1", "--port", std::to_string(port)});
  server.await([&] { return limited.output().contains("Ready"); }, "start");
  EXPECT_THAT(limited.output(), HasSubstr("Lowering maxclients from 10000 to 8"));
  std::deque<harness::Connection> clients;
  while (clients.size() < 8) clients.emplace_back(port).must({"PING"});
  EXPECT_EQ(harness::Connection(port).read().text, "ERR max number of clients reached");
}

// Sanitizers need files and memory of their own.
class Shortages : public Failures {
  void SetUp() override {
    if (harness::output_of({"nm", harness::winnow_program()}).contains("__sanitizer"))
      GTEST_SKIP() << "the server has a sanitizer";
  }
};

TEST_F(Shortages, ClientsAreAcceptedAgainOnceThereAreDescriptors) {
  limit(RLIMIT_NOFILE, 3);
  harness::Connection late(server.process.port());
  await_log("Cannot accept clients: Too many open files");
  EXPECT_EQ(server.ask({"PING"}).text(), "PONG");
  limit(RLIMIT_NOFILE, 100);
  EXPECT_EQ(late.run({"PING"}).text, "PONG");
}

TEST_F(Shortages, ARequestOrReplyWithoutMemoryFailsAlone) {
  server.ask({"SETRANGE", "big", std::to_string(80 * kMiB), "end"});
  limit(RLIMIT_DATA, 16 * kMiB + 128 * kMiB);
  EXPECT_THAT(server.ask({"GETRANGE", "big", "1", "-1"}).text(), testing::StartsWith("-OOM"));

  harness::Connection sender(server.process.port());
  EXPECT_ANY_THROW(sender.must({"ECHO", std::string(150 * kMiB, 'v')}));
  await_log("no memory for its input");
  EXPECT_EQ(server.ask({"GETRANGE", "big", "-3", "-1"}).bytes, "end");
}

TEST_F(Shortages, AWriteWithoutMemoryEndsTheServerAndSaysWhy) {
  limit(RLIMIT_DATA, 128 * kMiB);
  server.client.run({"SETRANGE", "big", std::to_string(200 * kMiB), "end"});
  EXPECT_EQ(server.process.wait(), 128 + SIGABRT);
  EXPECT_THAT(server.process.output(), AllOf(HasSubstr("out of memory"), HasSubstr("command was setrange")));
}

}  // namespace
}  // namespace winnow::test
