// Replication between real processes: Winnow, and the servers that WINNOW_REDIS and WINNOW_VALKEY name.

#include <gmock/gmock.h>

#include <csignal>

#include "support/remote.h"
#include "winnow/base/files.h"

namespace winnow::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

Request with(Request flags, const Request& more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

Request following(const Remote& primary) { return {"--replicaof", "127.0.0.1", primary.port()}; }

void await_in_step(Remote& primary, Remote& replica) {
  replica.await(
      [&] {
        if (replica.info("master_link_stopped") == "1") throw std::runtime_error(replica.info("master_link_error"));
        return replica.info("master_link_status") == "up" &&
               replica.info("master_replid") == primary.info("master_replid") &&
               replica.info("slave_repl_offset") == primary.info("master_repl_offset");
      },
      "catching up");
}

void expect_equal(Remote& primary, Remote& replica) {
  await_in_step(primary, replica);
  EXPECT_EQ(first_difference(replica.contents(), primary.contents()), "");
}

class Replicating : public CrossingTest {};

TEST_P(Replicating, EndsEqualAfterRandomWritesCutLinksAndKills) {
  const harness::TemporaryFolder primary_folder;
  const harness::TemporaryFolder replica_folder;
  const Request primary_flags = {"--dir",
                                 primary_folder.path(),
                                 "--appendonly",
                                 "yes",
                                 "--repl-diskless-sync-delay",
                                 "0",
                                 "--port",
                                 std::to_string(harness::free_port())};
  std::optional<Remote> primary(std::in_place, source_program, primary_flags);
  const Request replica_flags =
      with({"--dir", replica_folder.path(), "--propagation-error-behavior", "panic"}, following(*primary));
  ASSERT_EQ(primary->ask({"SELECT", "15"}).text(), "OK");
  ASSERT_EQ(primary->ask(kMakeBigValues).bytes, "made");
  std::optional<Remote> replica(std::in_place, target_program, replica_flags);

  const bool has_peer = source_program != target_program;
  MixedCommands commands(chosen_seed() + 9,
                         has_peer ? MixedCommands::Company::Peers : MixedCommands::Company::OnlyWinnow);
  const std::vector<std::function<void()>> mishaps = {
      [&] { primary->ask({"CLIENT", "KILL", "TYPE", "replica"}); },
      [&] { replica->ask({"CLIENT", "KILL", "TYPE", "master"}); },
      [&] { replica.emplace(target_program, replica_flags); },
      [&] { primary.emplace(source_program, primary_flags); },
  };
  for (const std::function<void()>& mishap : mishaps) {
    primary->run_some(commands, 1000);
    expect_equal(*primary, *replica);
    primary->run_some(commands, 300);
    mishap();
  }
  primary->run_some(commands, 1000);
  expect_equal(*primary, *replica);
}

INSTANTIATE_TEST_SUITE_P(WithPeers, Replicating, crossings_with_peers(), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Replicating, testing::Values(Crossing{"WinnowToWinnow"}), testing::PrintToStringParamName());

TEST(Replicas, AChainSurvivesAFailoverWithoutAFullSync) {
  Remote first(harness::winnow_program());
  Remote second(harness::winnow_program(), following(first));
  MixedCommands commands(2);
  first.run_some(commands, 500);
  first.ask({"SELECT", "12"});
  first.ask({"SET", "n", "1"});
  await_in_step(first, second);
  Remote third(harness::winnow_program(), following(second));
  await_in_step(first, third);
  first.ask({"INCR", "n"});
  EXPECT_EQ(first.ask({"WAIT", "1", "0"}).text(), "1");
  expect_equal(first, third);

  ASSERT_EQ(first.ask({"FAILOVER"}).text(), "OK");
  EXPECT_THAT(first.ask({"SET", "k", "v"}).text(), StartsWith("-READONLY"));
  second.run_some(commands, 500);
  expect_equal(second, first);
  expect_equal(second, third);
  EXPECT_EQ(second.info("sync_full"), "1");
}

TEST(Replicas, HeavyWritesDuringAFullSyncCauseNoSecondOne) {
  Remote primary(harness::winnow_program(),
                 {"--client-output-buffer-limit", "replica", "8mb", "0", "0", "--repl-backlog-size", "16kb"});
  primary.ask({"EVAL", "for i = 1, 20000 do redis.call('SET', i, string.rep(i, 10)) end", "0"});
  Remote replica(harness::winnow_program(), following(primary));
  primary.await("connected_slaves", "1");
  replica.process.signal(SIGSTOP);
  for (int i = 0; i < 60; ++i) {
    primary.ask({"SET", "big", std::string(kMiB, static_cast<char>('0' + i))});
    primary.await([&] { return std::stoul(primary.info("mem_replication_backlog")) < 8 * kMiB; }, "spooling");
  }
  replica.process.signal(SIGCONT);
  await_in_step(primary, replica);
  EXPECT_EQ(replica.ask({"DBSIZE"}).text(), "20001");
  EXPECT_EQ(replica.ask({"GETRANGE", "big", "-1", "-1"}).bytes, "k");
  EXPECT_EQ(primary.info("sync_full"), "1");
}

TEST(Replicas, LogInOverTls) {
  const harness::Certificate certificate;
  const int port = harness::free_port();
  Remote primary(harness::winnow_program(), certificate.flags(port));
  primary.ask({"ACL", "SETUSER", "follower", "on", ">secret", "+psync", "+replconf"});
  primary.ask(kMakeBigValues);
  const Request flags = {"--tls-replication", "yes",       "--masteruser",      "follower", "--masterauth", "wrong",
                         "--replicaof",       "localhost", std::to_string(port)};

  Remote replica(harness::winnow_program(), with(certificate.flags(0), flags));
  replica.await([&] { return replica.info("master_link_error").contains("WRONGPASS"); }, "refusal");
  replica.ask({"CONFIG", "SET", "masterauth", "secret"});
  expect_equal(primary, replica);

  Remote stranger(harness::winnow_program());
  const harness::Certificate other;
  ASSERT_EQ(stranger
                .ask({"CONFIG", "SET", "tls-cluster", "yes", "tls-cert-file", certificate.file(), "tls-key-file",
                      certificate.key(), "tls-ca-cert-file", other.file()})
                .text(),
            "OK");
  stranger.ask({"SET", "k", "v"});
  const Request migrate = {"MIGRATE", "127.0.0.1", std::to_string(port), "k", "0", "9000"};
  EXPECT_THAT(stranger.ask(migrate).text(), StartsWith("-IOERR"));
  stranger.ask({"CONFIG", "SET", "tls-ca-cert-file", certificate.file()});
  EXPECT_EQ(stranger.ask(migrate).text(), "OK");
}

TEST(Replicas, RedisCliFetchesOnlyTheFunctions) {
  Remote server(harness::winnow_program());
  server.ask({"SET", "k", "v"});
  server.ask({"FUNCTION", "LOAD", "#!lua name=l\nredis.register_function('f', function() return 7 end)"});
  const harness::TemporaryFolder folder;
  harness::output_of({"redis-cli", "-p", server.port(), "--functions-rdb", folder / "dump.rdb"});
  Remote copy(harness::winnow_program(), {"--dir", folder.path()});
  EXPECT_EQ(copy.ask({"FCALL", "f", "0"}).text(), "7");
  EXPECT_EQ(copy.ask({"DBSIZE"}).text(), "0");
}

TEST(Replicas, RedisCliFetchesASnapshot) {
  Remote server(harness::winnow_program());
  server.ask(kMakeBigValues);
  const harness::TemporaryFolder folder;
  harness::output_of({"redis-cli", "-p", server.port(), "--rdb", folder / "dump.rdb"});
  EXPECT_EQ(first_difference(Remote(harness::winnow_program(), {"--dir", folder.path()}).contents(), server.contents()),
            "");
}

}  // namespace
}  // namespace winnow::test
