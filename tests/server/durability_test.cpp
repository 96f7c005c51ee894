// Winnow's files on a real disk, across real stops.

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "support/remote.h"
#include "winnow/base/files.h"

namespace winnow::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class KillNine : public testing::TestWithParam<const char*> {};

// Each transaction adds to a counter and a list. The file is so small that it is rewritten all the time.
TEST_P(KillNine, LosesNoAcknowledgedWrite) {
  const harness::TemporaryFolder folder;
  Random random(3);
  std::int64_t acknowledged = 0;
  int kills_in_a_rewrite = 0;
  for (int round = 0; round < 100; ++round) {
    Remote server(harness::winnow_program(),
                  {"--dir", folder.path(), "--appendonly", "yes", "--appendfsync", GetParam(),
                   "--auto-aof-rewrite-min-size", "1", "--auto-aof-rewrite-percentage", "1"});
    const std::int64_t counted = std::stoll(server.ask({"INCRBY", "counter", "0"}).bytes);
    ASSERT_GE(counted, acknowledged) << server.process.output();
    ASSERT_EQ(server.ask({"LLEN", "list"}).text(), std::to_string(counted));

    const auto send_one = [&] {
      for (const Request& request :
           std::vector<Request>{{"MULTI"}, {"INCR", "counter"}, {"RPUSH", "list", "item"}, {"EXEC"}})
        server.client.queue(request);
      server.client.flush();
    };
    for (int ahead = 0; ahead < 5; ++ahead) send_one();
    for (std::uint64_t left = random.below(100); left > 0; --left) {
      for (int reply = 0; reply < 3; ++reply) server.client.read_exactly();
      acknowledged = std::stoll(server.client.read_exactly().items.at(0).bytes);
      send_one();
    }
    harness::sleep_for(static_cast<Nanos>(random.below(300)) * kMicrosecond);
    server.process.signal(SIGKILL);
    server.process.wait();
    const std::string log = server.process.output();
    kills_in_a_rewrite += log.find("Rewrote", log.rfind("Rewriting")) == std::string::npos ? 1 : 0;
  }
  EXPECT_GT(acknowledged, 1000);
  EXPECT_GT(kills_in_a_rewrite, 0);
}

INSTANTIATE_TEST_SUITE_P(, KillNine, testing::Values("always", "everysec", "no"),
                         [](const auto& given) { return given.param; });

TEST(RealFiles, SigtermSavesAndTheNextStartLoads) {
  const harness::TemporaryFolder folder;
  const std::vector<std::string> flags = {"--dir", folder.path(), "--save", "3600 1"};
  Remote first(harness::winnow_program(), flags);
  first.ask(kMakeBigValues);
  const Contents before = first.contents();
  first.process.signal(SIGTERM);
  ASSERT_EQ(first.process.wait(), 0);
  EXPECT_EQ(first_difference(Remote(harness::winnow_program(), flags).contents(), before), "");
}

TEST(RealFiles, TwoServersCannotWriteTheSameFiles) {
  const harness::TemporaryFolder folder;
  Remote owner(harness::winnow_program(), {"--dir", folder.path(), "--save", "3600 1", "--appendonly", "yes"});
  for (const Request& flags : {Request{"--appendonly", "no"}, Request{"--save", "", "--appendonly", "yes"}}) {
    Request command = {harness::winnow_program(),
                       "--bind",
                       "127.0.0.1",
                       "--port",
                       std::to_string(harness::free_port()),
                       "--dir",
                       folder.path()};
    command.insert(command.end(), flags.begin(), flags.end());
    harness::Process rival(command);
    EXPECT_EQ(rival.wait(), 1);
    EXPECT_THAT(rival.output(), HasSubstr("Another server is using it"));
  }

  Remote reader(harness::winnow_program(), {"--dir", folder.path()});
  for (const Request& request :
       std::vector<Request>{{"SAVE"}, {"BGREWRITEAOF"}, {"CONFIG", "SET", "appendonly", "yes"}})
    EXPECT_THAT(reader.ask(request).text(), HasSubstr("Another server is using it"));
  EXPECT_EQ(
      Remote(harness::winnow_program(), {"--dir", folder.path(), "--dbfilename", "other.rdb"}).ask({"SAVE"}).text(),
      "OK");
}

TEST(RealFiles, SnapshotsFollowAChangeOfDir) {
  Remote server(harness::winnow_program(), {"--save", "3600 1", "--enable-protected-configs", "yes"});
  std::filesystem::create_directory(server.process.folder() / "inner");
  EXPECT_THAT(server.ask({"CONFIG", "SET", "dir", "missing"}).text(), HasSubstr("'dir'"));
  ASSERT_EQ(server.ask({"CONFIG", "SET", "dir", "inner"}).text(), "OK");
  EXPECT_EQ(server.ask({"SAVE"}).text(), "OK");
  EXPECT_TRUE(std::filesystem::exists(server.process.folder() / "inner/dump.rdb"));
}

TEST(RealFiles, ADamagedFileEndsTheProcessWithItsCause) {
  const harness::TemporaryFolder folder;
  ASSERT_TRUE(LocalFileSystem().replace(folder / "dump.rdb", "REDIS0011\x63"));
  harness::Process server({harness::winnow_program(), "--bind", "127.0.0.1", "--port",
                           std::to_string(harness::free_port()), "--dir", folder.path()});
  EXPECT_EQ(server.wait(), 1);
  EXPECT_THAT(server.output(), HasSubstr("dump.rdb, offset 10"));
  EXPECT_EQ(*LocalFileSystem().read(folder / "dump.rdb"), "REDIS0011\x63");
}

TEST(RealFiles, WritesResumeWhenTheFileMayGrowAgain) {
  Remote server(harness::winnow_program(), {"--appendonly", "yes"});
  server.ask({"SET", "early", "v"});
  const auto limit_files_to = [&](rlim_t size) {
    const rlimit limit{size, RLIM_INFINITY};
    ASSERT_EQ(::prlimit(server.process.id(), RLIMIT_FSIZE, &limit, nullptr), 0);
  };
  limit_files_to(100'000);
  harness::Connection writer(server.process.port());
  writer.queue({"SET", "big", std::string(200'000, 'v')});
  writer.flush();
  server.await("aof_last_write_status", "err");
  EXPECT_THAT(server.ask({"SET", "late", "v"}).text(), StartsWith("-MISCONF"));
  EXPECT_EQ(server.ask({"GET", "early"}).bytes, "v");

  limit_files_to(RLIM_INFINITY);
  EXPECT_EQ(writer.read().text, "OK");
  EXPECT_EQ(server.ask({"SET", "late", "v"}).text(), "OK");
}

TEST(Migrate, KeepsWhatTheTargetDoesNotTake) {
  Remote source(harness::winnow_program());
  Remote target(harness::winnow_program());
  source.ask({"MSET", "a", "1", "b", "2"});
  target.ask({"SET", "b", "theirs"});
  const auto migrate = [&](const std::string& port, Request rest) {
    rest.insert(rest.begin(), {"MIGRATE", "127.0.0.1", port});
    return source.ask(rest).text();
  };
  EXPECT_EQ(migrate(target.port(), {"none", "0", "9000"}), "NOKEY");
  EXPECT_THAT(migrate(std::to_string(harness::free_port()), {"a", "0", "9000"}), StartsWith("-IOERR"));
  EXPECT_THAT(migrate(source.port(), {"a", "1", "20"}), StartsWith("-IOERR"));
  EXPECT_THAT(migrate(target.port(), {"a", "99", "9000"}), HasSubstr("DB index is out of range"));
  EXPECT_EQ(target.ask({"EXISTS", "a"}).text(), "0");

  EXPECT_THAT(migrate(target.port(), {"", "0", "9000", "KEYS", "a", "b"}), HasSubstr("BUSYKEY"));
  EXPECT_EQ(source.ask({"MGET", "a", "b"}).text(), R"([nil "2"])");
  EXPECT_EQ(migrate(target.port(), {"b", "0", "9000", "COPY", "REPLACE"}), "OK");
  EXPECT_EQ(source.ask({"EXISTS", "b"}).text(), "1");
  EXPECT_EQ(target.ask({"MGET", "a", "b"}).text(), R"(["1" "2"])");
}

}  // namespace
}  // namespace winnow::test
