#include "support/engine_test.h"

namespace winnow::test {
namespace {

using Expiry = EngineTest;

TEST_F(Expiry, AKeyLivesThroughItsDeadlineAndNoLonger) {
  runs_jobs = false;
  expect(R"(
    SET k v PX 100 -> OK
    wait 100
    PTTL k -> 0
    wait 1
    DBSIZE -> 1
    SCAN 0 -> ["0" []]
    GET k -> nil
    DBSIZE -> 0
  )");
  EXPECT_EQ(info("expired_keys"), "1");
}

TEST_F(Expiry, AFewDueKeysAmongManyGoWithinOneTick) {
  fill("long", 10'000, 10, {"EX", "3600"});
  wait(37);
  fill("short", 100, 10, {"PX", "100"});
  wait(100 + 100);
  EXPECT_EQ(run("DBSIZE"), "10000");
  EXPECT_EQ(info("expire_lag_ms"), "63");
}

TEST_F(Expiry, ManyKeysWithOneDeadlineGoInSlices) {
  fill("k", 20'000, 10, {"PX", "50"});
  clock.advance(100 * kMillisecond);
  clock.cost_of_a_look = 50 * kMicrosecond;
  engine->advance();
  EXPECT_GT(engine->cache.keyspace.key_count(), 19'000);
  settle();
  EXPECT_EQ(run("DBSIZE"), "0");
}

TEST_F(Expiry, WritersKeepDeadKeysFromPilingUpWhenNoSliceRuns) {
  runs_jobs = false;
  for (int round = 0; round < 40; ++round) {
    fill(fmt::format("{}:", round), 1000, 10, {"PX", "10"});
    wait(50);
  }
  EXPECT_LT(number("DBSIZE"), 5000);
}

TEST_F(Expiry, ASlowScanLetsNoDeadKeysPileUp) {
  fill("lasting", 2000, 10);
  std::string cursor = "0";
  for (int round = 0; round < 20; ++round) {
    cursor = ask({"SCAN", cursor, "COUNT", "1"}).items[0].bytes;
    fill(fmt::format("{}:", round), 500, 10, {"PX", "10"});
    wait(120);
    ASSERT_EQ(number("DBSIZE"), 2000);
  }
}

TEST_F(Expiry, ADeadlineInThePastIsADelete) {
  expect(R"~(
    CONFIG SET notify-keyspace-events Kgx -> OK
    a: SUBSCRIBE __keyspace@0__:k -> [...
    SET k 1 -> OK
    EVAL "return redis.call('EXPIREAT', 'k', 1)" 0 -> 1
    a: -> ["message" "__keyspace@0__:k" "del"]
  )~");
}

TEST_F(Expiry, RandomKeyFindsTheOneLiveKeyAmongOverdueOnes) {
  runs_jobs = false;
  fill("dead", 1000, 10, {"PX", "1"});
  expect(R"(
    SET live v -> OK
    wait 2
    RANDOMKEY -> "live"
  )");
}

TEST_F(Expiry, ConditionsFollowRedis) {
  expect(R"(
    SET k v -> OK
    EXPIRE k 100 XX -> 0
    EXPIRE k 100 GT -> 0
    EXPIRE k 100 LT -> 1
    EXPIRE k 200 NX -> 0
    EXPIRE k 200 GT -> 1
    EXPIRE k 300 LT -> 0
    TTL k -> 200
    EXPIRETIME k -> 1800000200
    EXPIRE k 1 NX GT -> -ERR NX and XX, GT or LT options at the same time are not compatible
    PERSIST k -> 1
    PERSIST k -> 0
    TTL k -> -1
    EXPIREAT k 1 -> 1
    TTL k -> -2
  )");
  EXPECT_EQ(info("expired_keys"), "0");
}

TEST_F(Expiry, FarDeadlinesAreExact) {
  expect(R"(
    SET k v -> OK
    PEXPIREAT k 9223372036854775807 -> 1
    PEXPIRETIME k -> 9223372036854775807
    EXPIRE k 9223372036854775807 -> -ERR invalid expire time in 'expire' command
    SET k 1 EX 0 -> -ERR invalid expire time in 'set' command
  )");
}

TEST_F(Expiry, AStepOfTheWallClockReleasesNoLock) {
  constexpr Nanos kDay = 86'400 * kSecond;
  ASSERT_EQ(run("SET lock me PX 30000"), "OK");
  clock.wall_offset += kDay;
  expect(R"(
    wait 1000
    PTTL lock -> 29000
    EXPIRETIME lock -> 1800086430
  )");
  clock.wall_offset -= 2 * kDay;
  expect(R"(
    wait 29200
    DBSIZE -> 0
  )");
}

}  // namespace
}  // namespace winnow::test
