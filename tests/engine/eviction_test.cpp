#include "support/cache_test.h"

namespace winnow::test {
namespace {

constexpr std::string_view kOom = "-OOM command not allowed when used memory > 'maxmemory'.";

class Eviction : public CacheTest {};

TEST_F(Eviction, EveryPolicyHoldsTheLimitAndRefusesNoWrite) {
  for (const Policy& policy : kPolicies) {
    if (policy == kNoEviction) continue;
    use_policy(policy.name);
    set_limit(500'000);
    EXPECT_EQ(fill(policy.name, 8000, 100, {"EX", "100"}), 8000) << policy.name;
    EXPECT_NEAR(static_cast<double>(used()), 495'000, 5000) << policy.name;
  }
}

TEST_F(Eviction, WithoutAPolicyWritesAreRefusedButReadsAndDeletesWork) {
  fill("k", 100, 10);
  limit_to_what_is_used();
  EXPECT_EQ(run("SET new v"), kOom);
  expect(R"(
    STRLEN k1 -> 10
    EXPIRE k1 100 -> 1
    DEL k1 k2 k3 k4 k5 k6 k7 k8 k9 k10 -> 10
    SET new v -> OK
  )");
  EXPECT_THAT(info("oom_last_cause"), HasSubstr("noeviction"));
}

TEST_F(Eviction, AVolatilePolicySparesKeysWithoutATtl) {
  use_policy("volatile-lru");
  fill("lasting", 1000, 100);
  fill("passing", 1000, 100, {"EX", "100"});
  limit_to_what_is_used();
  EXPECT_LT(fill("new", 3000, 100), 1500);
  EXPECT_EQ(count_keys("lasting*"), 1000);
  EXPECT_EQ(count_keys("passing*"), 0);
  EXPECT_THAT(info("oom_last_cause"), HasSubstr("no key with a TTL"));
}

TEST_F(Eviction, LruKeepsWhatWasReadLately) {
  use_policy("allkeys-lru");
  fill("hot", 1000, 100);
  fill("cold", 4000, 100);
  limit_to_what_is_used();
  wait(100);
  read_all("hot", 1000);
  fill("new", 2000, 100);
  EXPECT_GE(count_keys("hot*"), 990);
}

TEST_F(Eviction, LrmIgnoresReads) {
  use_policy("allkeys-lrm");
  fill("read", 2000, 100);
  wait(100);
  fill("written", 2000, 100);
  limit_to_what_is_used();
  wait(100);
  read_all("read", 2000);
  fill("new", 1000, 100);
  EXPECT_GE(count_keys("written*"), 1980);
}

TEST_F(Eviction, VolatileTtlTakesTheNearestDeadlines) {
  use_policy("volatile-ttl");
  fill("far", 2000, 100, {"EX", "1000"});
  fill("near", 2000, 100, {"EX", "10"});
  limit_to_what_is_used();
  fill("new", 1000, 100, {"EX", "500"});
  EXPECT_GE(count_keys("far*"), 1980);
}

TEST_F(Eviction, UnderLfuAScanSparesTheHotSetAndANewOneDisplacesIt) {
  use_policy("allkeys-lfu");
  set_limit(500'000);
  fill("hot", 1000, 100);
  for (int i = 0; i < 20; ++i) read_all("hot", 1000);
  fill("scan", 20'000, 100);
  EXPECT_GE(count_keys("hot*"), 980);

  wait(10 * Millis{60'000});
  for (int i = 0; i < 5; ++i) fill("next", 3300, 100, {"NX"});
  EXPECT_GE(count_keys("next*"), 3200);
}

TEST_F(Eviction, AChangeOfPolicyLeavesAKeyNoWorseThanANewOne) {
  expect(R"(
    SET a 1 -> OK
    wait 5000
    OBJECT IDLETIME a -> 5
    OBJECT FREQ a -> -ERR An LFU maxmemory policy is not selected...
    CONFIG SET maxmemory-policy allkeys-lfu lfu-log-factor 0 -> OK
    OBJECT FREQ a -> 5
    MGET a a a -> ["1" "1" "1"]
    OBJECT FREQ a -> 8
    wait 120000
    OBJECT FREQ a -> 6
  )");
}

TEST_F(Eviction, IdleTimeDoesNotWrap) {
  expect(R"(
    SET a 1 -> OK
    wait 259200000
    OBJECT IDLETIME a -> 259200
  )");
}

TEST_F(Eviction, AWriteThatCanNeverFitEvictsNothing) {
  use_policy("allkeys-lru");
  set_limit(kMiB);
  fill("k", 1000, 100);
  EXPECT_EQ(ask({"SET", "big", std::string(2 * kMiB, 'v')}).text(), kOom);
  EXPECT_EQ(run("SETRANGE big 100000000 x"), kOom);
  EXPECT_EQ(run("DBSIZE"), "1000");
}

TEST_F(Eviction, ABitFieldThatEndsPastTheLongestStringNeedsRoomToo) {
  expect(R"(
    CONFIG SET proto-max-bulk-len 1mb maxmemory 500kb maxmemory-policy allkeys-lru -> OK
    BITFIELD k SET u8 8388607 1 -> -OOM...
  )");
}

TEST_F(Eviction, ACopyThatWillNotHappenEvictsNothing) {
  expect(R"(
    CONFIG SET maxmemory 500kb maxmemory-policy allkeys-lru -> OK
    SETRANGE big 300000 v -> 300001
    SET small v -> OK
    COPY big small -> 0
    COPY big big -> -ERR source and destination...
    BITOP bogus other big -> -ERR syntax error
    DBSIZE -> 2
  )");
}

TEST_F(Eviction, ACounterDecaysEvenIfItsKeyIsUsedEveryMinute) {
  run("CONFIG SET maxmemory-policy allkeys-lfu lfu-log-factor 0");
  run("SET k v");
  for (int i = 0; i < 8; ++i) {
    wait(30'000);
    run("GET k");
  }
  EXPECT_EQ(number("OBJECT FREQ k"), 5 + 8 - 4);
}

TEST_F(Eviction, OverdueKeysGoBeforeLiveOnes) {
  use_policy("allkeys-lru");
  fill("live", 200, 1000);
  wait(50);
  runs_jobs = false;
  fill("dead", 200, 1000, {"PX", "1"});
  limit_to_what_is_used();
  wait(2);
  fill("new", 120, 1000);
  EXPECT_EQ(count_keys("live*"), 200);
  EXPECT_EQ(info("evicted_keys"), "0");
}

TEST_F(Eviction, AWriteFinishesPendingFreesInsteadOfEvicting) {
  fill("old", 5000, 100);
  limit_to_what_is_used();
  runs_jobs = false;
  ASSERT_EQ(run("FLUSHALL ASYNC"), "OK");
  EXPECT_EQ(fill("new", 4000, 100), 4000);
}

TEST_F(Eviction, ALowerLimitIsReachedInSlicesAndUnderWrites) {
  use_policy("allkeys-lru");
  fill("k", 30'000, 100);
  const std::size_t limit = used() / 10;
  runs_jobs = false;
  clock.cost_of_a_look = 20 * kMicrosecond;
  set_limit(limit);
  EXPECT_EQ(run("DBSIZE"), "30000");

  const std::size_t before = used();
  EXPECT_EQ(fill("new", 1000, 100), 1000);
  EXPECT_LT(used(), before - 50'000);

  runs_jobs = true;
  settle();
  EXPECT_LE(used(), limit);
  EXPECT_THAT(info("slices_eviction"), Not(StartsWith("count=1,")));
}

TEST_F(Eviction, TableGrowthAtTheLimitEvictsFewKeysAtOnce) {
  use_policy("allkeys-lru");
  set_limit(2 * kMiB);
  fill("large", 3000, 1000);
  std::size_t most_keys = 0;
  for (int round = 0; round < 600; ++round) {
    fill(fmt::format("s{}:", round), 100, 8);
    const std::size_t keys = engine->cache.keyspace.key_count();
    most_keys = std::max(most_keys, keys);
    ASSERT_GE(keys, most_keys - most_keys / 100);
  }
  EXPECT_GT(most_keys, 1 << 15);
}

TEST_F(Eviction, VictimsAreRankedAcrossDatabases) {
  use_policy("allkeys-lru");
  fill("busy", 10'000, 100);
  wait(100);
  run("SELECT 1");
  fill("small", 100, 100);
  run("SELECT 0");
  limit_to_what_is_used();
  fill("new", 4000, 100);
  EXPECT_THAT(info("db1"), StartsWith("keys=100,"));
}

TEST_F(Eviction, HeldPagesFollowTheLimitWhileSizesDrift) {
  constexpr std::size_t kLimit = 8 * kMiB;
  use_policy("allkeys-random");
  set_limit(kLimit);
  runs_jobs = false;
  int round = 0;
  for (const std::size_t size : {100U, 10'000U, 300U, 3000U, 100U}) {
    for (int part = 0; part < 10; ++part) {
      fill(fmt::format("{}:", ++round), static_cast<int>(kLimit / size / 10), size);
      ASSERT_LE(info_number("allocator_resident"), kLimit * 105 / 100 + 2 * kMiB) << size;
    }
  }
  EXPECT_GT(info_number("compacted_spans"), 0);
}

TEST_F(Eviction, CompactionKeepsValuesAndDeadlinesAndEvictsNothing) {
  fill("k", 20'000, 200, {"EX", "100"});
  std::vector<std::string> doomed = {"DEL"};
  for (int i = 0; i < 20'000; ++i) {
    if (i % 10 != 0) doomed.push_back(fmt::format("k{}", i));
  }
  ASSERT_EQ(ask(doomed).text(), "18000");
  wait(1000);
  EXPECT_LT(info_number("allocator_active"), used() + 512 * kKiB);
  EXPECT_EQ(count_keys("k*0"), 2000);
  EXPECT_EQ(ask({"GET", "k770"}).bytes, std::string(200, 'v'));
  wait(100'000);
  EXPECT_EQ(used(), Heap::used_when_empty());
}

}  // namespace
}  // namespace winnow::test
