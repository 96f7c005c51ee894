// Moves seeded data between Winnow and the servers that WINNOW_REDIS and WINNOW_VALKEY name: by DUMP and RESTORE, by
// MIGRATE, and in files.

#include "support/remote.h"

namespace winnow::test {
namespace {

class DataExchange : public CrossingTest {
 protected:
  static void expect_to_move(const std::string& key, Remote& source, Remote& target) {
    const harness::Resp payload = source.ask({"DUMP", key});
    if (payload.is_null) return;
    const std::string value = describe_value(source.asker(), key, ConsumerTimes::Included);
    ASSERT_EQ(target.ask({"RESTORE", key, "0", payload.bytes, "REPLACE"}).text(), "OK") << value;
    ASSERT_EQ(describe_value(target.asker(), key, ConsumerTimes::Included), value);
  }

  // A target that checks all that it is given.
  std::vector<std::string> target_flags(std::vector<std::string> flags = {}) const {
    flags.insert(flags.end(), {"--sanitize-dump-payload", "yes", "--dir", folder.path()});
    return flags;
  }

  harness::TemporaryFolder folder;
};

TEST_P(DataExchange, RandomValuesArriveWhole) {
  Remote source(source_program, source_flags({}));
  Remote target(target_program, target_flags());
  for (const char* group : {"string", "list", "hash", "set", "sorted-set", "stream", "hyperloglog"}) {
    CommandGenerator generator(21, group, "");
    for (int i = 1; i <= 1000 && !HasFailure(); ++i) {
      // Inside a script, a blocking command does not block.
      Request request = {"EVAL", "redis.pcall(unpack(ARGV))", "0"};
      std::ranges::move(generator.next(), std::back_inserter(request));
      source.ask(request);
      if (i % 10 == 0) expect_to_move("a", source, target);
    }
    source.ask({"FLUSHALL"});
  }
}

TEST_P(DataExchange, MigrateMovesBigValuesAndTheirTtls) {
  Remote source(source_program, source_flags({}));
  Remote target(target_program, target_flags());
  ASSERT_EQ(source.ask(kMakeBigValues).bytes, "made");
  const Contents before = source.contents(ConsumerTimes::Included);
  source.ask({"SET", "brief", "v", "EX", "1000"});
  target.ask({"ACL", "SETUSER", "mover", "on", ">secret", "+@all", "~*"});

  EXPECT_EQ(source.ask({"MIGRATE", "127.0.0.1", target.port(), "brief", "3", "9000"}).text(), "OK");
  EXPECT_EQ(source
                .ask({"MIGRATE", "127.0.0.1", target.port(), "", "0", "9000", "AUTH2", "mover", "secret", "KEYS",
                      "list", "set", "integers", "zset", "missing", "hash", "stream", "text"})
                .text(),
            "OK");
  EXPECT_EQ(source.ask({"DBSIZE"}).text(), "0");

  target.ask({"SELECT", "3"});
  EXPECT_GT(std::stoi(target.ask({"TTL", "brief"}).bytes), 900);
  target.ask({"FLUSHDB"});
  EXPECT_EQ(first_difference(target.contents(ConsumerTimes::Included), before), "");
}

TEST_P(DataExchange, ASnapshotLoads) {
  Remote source(source_program, source_flags({"--dir", folder.path(), "--maxmemory-policy", "allkeys-lru"}));
  MixedCommands commands(chosen_seed() + 5, MixedCommands::Company::Peers);
  source.run_some(commands, 3000);
  source.ask({"SELECT", "15"});
  ASSERT_EQ(source.ask(kMakeBigValues).bytes, "made");
  ASSERT_EQ(source.ask({"SAVE"}).text(), "OK");

  Remote target(target_program, target_flags());
  EXPECT_EQ(first_difference(target.contents(ConsumerTimes::Included), source.contents(ConsumerTimes::Included)), "");
}

TEST_P(DataExchange, AnAppendOnlyFileLoads) {
  Contents before;
  {
    Remote source(source_program, source_flags({"--dir", folder.path(), "--appendonly", "yes"}));
    MixedCommands commands(chosen_seed() + 6, MixedCommands::Company::Peers);
    source.run_some(commands, 1500);
    source.ask({"BGREWRITEAOF"});
    source.await("aof_rewrite_in_progress", "0");
    source.run_some(commands, 3000);
    before = source.contents();
  }
  Remote target(target_program, target_flags({"--appendonly", "yes"}));
  EXPECT_EQ(first_difference(target.contents(), before), "");
}

INSTANTIATE_TEST_SUITE_P(, DataExchange, crossings_with_peers(), testing::PrintToStringParamName());

}  // namespace
}  // namespace winnow::test
