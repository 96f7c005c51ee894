// The examples in conf/, on other ports, with the real tools.

#include <csignal>
#include <deque>
#include <regex>

#include "support/remote.h"
#include "winnow/base/files.h"

namespace winnow::test {
namespace {

class Examples : public testing::Test {
 protected:
  std::string copy_of(const std::string& example, const std::map<std::string, std::string>& replacements = {}) {
    std::string text = *LocalFileSystem().read(WINNOW_SOURCE_DIR "/conf/" + example);
    for (const auto& [from, to] : replacements)
      text = std::regex_replace(text, std::regex(fmt::format(R"(\b{}\b)", from)), to);
    std::string path = folders_.emplace_back() / "copy.conf";
    EXPECT_TRUE(LocalFileSystem().replace(path, text));
    return path;
  }
  std::string last_folder() const { return folders_.back().path(); }

 private:
  std::deque<harness::TemporaryFolder> folders_;
};

TEST_F(Examples, SentinelPromotesTheReplicaAndTheOldPrimaryRejoins) {
  const std::string redis = program_named_by("WINNOW_REDIS");
  if (redis.empty()) GTEST_SKIP() << "WINNOW_REDIS is not set";
  const std::string port = std::to_string(harness::free_port());
  const Request first_flags = {copy_of("sentinel/primary.conf"), "--port", port, "--dir", last_folder()};
  std::optional<Remote> first(std::in_place, harness::winnow_program(), first_flags);
  Remote second(harness::winnow_program(), {copy_of("sentinel/replica.conf", {{"6379", port}})});
  first->ask({"SET", "before", "v"});
  ASSERT_EQ(first->ask({"WAIT", "1", "0"}).text(), "1");

  std::deque<Remote> sentinels;
  while (sentinels.size() < 3) {
    const std::map<std::string, std::string> quicker = {{"6379", port}, {"5000", "2000"}, {"60000", "4000"}};
    sentinels.emplace_back(redis, Request{copy_of("sentinel/sentinel.conf", quicker), "--sentinel"});
  }
  for (Remote& sentinel : sentinels)
    sentinel.await([&] { return sentinel.info("master0").ends_with("slaves=1,sentinels=3"); }, "meeting");

  first.reset();
  for (Remote& sentinel : sentinels) {
    const auto names_second = [&] { return sentinel.info("master0").contains("address=127.0.0.1:" + second.port()); };
    sentinel.await(names_second, "failover");
  }
  // Sentinel has closed its clients' connections.
  harness::Connection(second.process.port()).must({"SET", "after", "v"});

  first.emplace(harness::winnow_program(), first_flags);
  const auto has_rejoined = [&] {
    return harness::Connection(first->process.port()).run({"EXISTS", "before", "after"}).text == "2";
  };
  first->await(has_rejoined, "rejoining");
  EXPECT_NE(LocalFileSystem().read(first_flags[0])->find("replicaof 127.0.0.1 " + second.port()), std::string::npos);
}

TEST_F(Examples, TwemproxySpreadsKeysOverTwoServers) {
  Remote first(harness::winnow_program(), {copy_of("twemproxy/shard.conf")});
  Remote second(harness::winnow_program(), {copy_of("twemproxy/shard.conf")});
  const int port = harness::free_port();
  const std::string configuration = copy_of(
      "twemproxy/nutcracker.yml", {{"6379", std::to_string(port)}, {"6381", first.port()}, {"6382", second.port()}});
  harness::Process proxy({unpacked_program("usr/sbin/nutcracker"), "--conf-file", configuration, "--output",
                          "/dev/stderr", "--stats-addr", "127.0.0.1", "--stats-port",
                          std::to_string(harness::free_port())});
  first.await([&] { return harness::accepts_connections(port); }, "proxy");

  harness::Connection client(port);
  Request all = {"MGET"};
  for (int i = 0; i < 1000; ++i) client.must({"SET", all.emplace_back(fmt::format("key:{}", i)), std::to_string(i)});
  EXPECT_EQ(client.must(all).items.at(999).text, "999");
  for (Remote* shard : {&first, &second}) EXPECT_GT(std::stoi(shard->ask({"DBSIZE"}).bytes), 300);

  client.must({"SADD", "{user}:a", "x", "y"});
  client.must({"SADD", "{user}:b", "y"});
  EXPECT_EQ(client.must({"SINTERSTORE", "{user}:both", "{user}:a", "{user}:b"}).text, "1");
}

}  // namespace
}  // namespace winnow::test
