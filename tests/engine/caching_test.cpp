// The adaptive policy, protected keys, headroom and jitter.

#include <set>

#include "support/cache_test.h"

namespace winnow::test {
namespace {

class Caching : public CacheTest {};

TEST_F(Caching, AdaptiveHitsInALoopThatIsLargerThanTheCache) {
  std::uint64_t next = 0;
  const auto loop = [&] { return next++ % 1500; };
  configure("maxmemory 150000 maxmemory-policy allkeys-lru");
  EXPECT_GT(miss_ratio_of(6000, loop), 0.9);
  use_policy("allkeys-adaptive");
  miss_ratio_of(15'000, loop);
  EXPECT_LT(miss_ratio_of(6000, loop), 0.6);
}

TEST_F(Caching, AdaptiveFollowsAWorkingSetThatMoves) {
  Random random(1);
  configure("maxmemory 150000 maxmemory-policy allkeys-adaptive");
  miss_ratio_of(20'000, [&] { return random.below(800); });
  miss_ratio_of(10'000, [&] { return 1000 + random.below(800); });
  EXPECT_LT(miss_ratio_of(3000, [&] { return 1000 + random.below(800); }), 0.05);
}

TEST_F(Caching, ABigKeyInSteadyUseStaysAndAnIdleOneGoes) {
  Random random(1);
  configure("maxmemory 750000 maxmemory-policy allkeys-adaptive");
  fill("big", 2, 250'000);
  for (int round = 0; round < 200; ++round) {
    ASSERT_EQ(run("STRLEN big0"), "250000") << round;
    miss_ratio_of(75, [&] { return random.below(10'000); });
  }
  EXPECT_EQ(run("EXISTS big1"), "0");
}

TEST_F(Caching, HotCountersOutlastQuietHoursAndAFloodOfOneOffKeys) {
  configure("hz 1 maxmemory-policy allkeys-adaptive");
  std::string counting;
  for (int i = 0; i < 5000; ++i) counting += fmt::format("INCR top:{}\r\n", i % 100);
  client.send_bytes(counting);
  client.take_bytes();
  fill("first", 900, 8);
  limit_to_what_is_used();
  wait(Millis{2} * 3600 * 1000);
  EXPECT_EQ(fill("once", 200'000, 8), 200'000);
  EXPECT_EQ(count_keys("top:*"), 100);
}

TEST_F(Caching, WhatWasHotUnderAnotherPolicyIsKeptInEveryDatabase) {
  use_policy("allkeys-lfu");
  for (const int database : {1, 2}) {
    run(fmt::format("SELECT {}", database));
    fill("hot", 200, 100);
    for (int round = 0; round < 30; ++round) read_all("hot", 200);
    fill("cold", 1000, 100);
  }
  limit_to_what_is_used();
  use_policy("allkeys-adaptive");
  fill("new", 1500, 100);
  EXPECT_GE(count_keys("hot*"), 198);
  run("SELECT 1");
  EXPECT_GE(count_keys("hot*"), 198);
  EXPECT_LT(count_keys("cold*"), 600);
}

TEST_F(Caching, AdaptiveReportsFrequencyAndNoIdleTime) {
  use_policy("volatile-adaptive");
  fill("k", 2, 1, {"EX", "100"});
  for (int round = 0; round < 50; ++round) read_all("k", 1);
  EXPECT_GT(number("OBJECT FREQ k0"), number("OBJECT FREQ k1"));
  EXPECT_THAT(run("OBJECT IDLETIME k0"), StartsWith("-ERR"));
}

TEST_F(Caching, NoPolicyEvictsProtectedKeys) {
  configure("maxmemory 500000 maxmemory-protect \"queue: lock:\"");
  fill("queue:", 500, 100, {"EX", "10"});
  fill("lock:", 500, 100);
  for (const Policy& policy : kPolicies) {
    if (policy == kNoEviction) continue;
    use_policy(policy.name);
    EXPECT_EQ(fill(policy.name, 4000, 100, {"EX", "100"}), 4000) << policy.name;
    EXPECT_EQ(count_keys("queue:*") + count_keys("lock:*"), 1000) << policy.name;
  }
  wait(11'000);
  EXPECT_EQ(count_keys("queue:*"), 0);
}

TEST_F(Caching, AFewKeysAmongManyProtectedOnesMakeRoomUntilNoneIsLeft) {
  configure("maxmemory-policy allkeys-lru maxmemory-protect p:");
  fill("p:", 20'000, 100);
  fill("few", 50, 100);
  limit_to_what_is_used();
  EXPECT_EQ(fill("more", 2000, 100), 2000);
  EXPECT_EQ(run("SWAPDB 0 3"), "OK");
  EXPECT_EQ(fill("other", 200, 100), 200);
  EXPECT_LT(fill("p:more", 200, 100), 100);
  EXPECT_EQ(count_keys("other*"), 0);
  EXPECT_THAT(info("oom_last_cause"), HasSubstr("maxmemory-protect"));
  run("SELECT 3");
  EXPECT_EQ(number("DBSIZE"), 20'000);

  configure("maxmemory-protect \"\"");
  EXPECT_EQ(fill("p:more", 200, 100), 200);
}

TEST_F(Caching, GhostsLeaveTheRoomToTheFewKeysThatMayBeEvicted) {
  for (const std::string_view settings : {"allkeys-adaptive maxmemory-protect kept", "volatile-adaptive"}) {
    restart({});
    use_policy(settings);
    fill("kept", 30'000, 8);
    fill("few", 500, 8, {"EX", "100"});
    limit_to_what_is_used();
    EXPECT_EQ(fill("more", 5000, 8, {"EX", "100"}), 5000) << settings;
    EXPECT_GT(count_keys("more*"), 100) << settings;
  }
}

TEST_F(Caching, HeadroomIsMadeAheadSoThatABurstEvictsNothing) {
  configure("maxmemory 1000000 maxmemory-policy allkeys-lru");
  fill("k", 10'000, 100);
  configure("maxmemory-headroom 20");
  wait(200);
  EXPECT_NEAR(static_cast<double>(used()), 795'000, 5000);
  const std::int64_t evicted = info_number("evicted_keys");
  runs_jobs = false;
  EXPECT_EQ(fill("burst", 1000, 100), 1000);
  EXPECT_EQ(info_number("evicted_keys"), evicted);
}

TEST_F(Caching, HeadroomThatCannotBeMadeRefusesNothing) {
  configure("maxmemory 1000000 maxmemory-policy volatile-lru maxmemory-headroom 50");
  EXPECT_EQ(fill("k", 6000, 100), 6000);
  wait(200);
  EXPECT_EQ(number("DBSIZE"), 6000);
  EXPECT_EQ(engine->cache.evictor.refusals(), 0);
}

TEST_F(Caching, JitterShortensRelativeTtlsOfMatchingKeys) {
  configure("ttl-jitter \"page: 10 page:exact: 0\"");
  for (const std::string command :
       {"SET page:1 v EX 1000", "SETEX page:1 1000 v", "EXPIRE page:1 1000", "GETEX page:1 PX 1000000"}) {
    std::set<std::int64_t> ttls;
    for (int i = 0; i < 100; ++i) {
      run(command);
      ttls.insert(number("PTTL page:1"));
    }
    EXPECT_THAT(*ttls.begin(), testing::AllOf(testing::Ge(900'000), testing::Lt(910'000))) << command;
    EXPECT_THAT(*ttls.rbegin(), testing::AllOf(testing::Gt(990'000), testing::Le(1'000'000))) << command;
  }
  expect(R"(
    SET other v PX 1000000 -> OK
    PTTL other -> 1000000
    SET page:exact:1 v PX 1000000 -> OK
    PTTL page:exact:1 -> 1000000
    SET page:1 v EXAT 9000000000 -> OK
    EXPIRETIME page:1 -> 9000000000
  )");
}

TEST_F(Caching, BadValuesChangeNothing) {
  const std::string good = "maxmemory-protect a: maxmemory-headroom 5 ttl-jitter \"b: 5\"";
  configure(good);
  const std::string before = run("CONFIG GET *");
  for (const std::string_view bad : {"maxmemory-protect a:*", "maxmemory-protect a:,b:", "maxmemory-headroom 100",
                                     "maxmemory-headroom -1", "ttl-jitter b:", "ttl-jitter \"b: 100\"",
                                     "ttl-jitter \"10 b:\"", "http-port 65536", "maxmemory-policy adaptive"}) {
    EXPECT_THAT(run(fmt::format("CONFIG SET hz 50 {}", bad)), StartsWith("-ERR CONFIG SET failed")) << bad;
    EXPECT_EQ(run("CONFIG GET *"), before) << bad;
  }
}

TEST_F(Caching, PrefixesOnSeveralLinesAddUpAndSurviveARewrite) {
  restart_from("maxmemory-protect a: b:\r\nmaxmemory-protect c:\r\nttl-jitter * 5%\r\nttl-jitter d: 20\r\n");
  const std::string before = run("CONFIG GET maxmemory-protect ttl-jitter");
  EXPECT_THAT(before, testing::AllOf(HasSubstr("a: b: c:"), HasSubstr("* 5 d: 20")));
  EXPECT_EQ(run("CONFIG REWRITE"), "OK");
  restart_from(*files.read("/w.conf"));
  EXPECT_EQ(run("CONFIG GET maxmemory-protect ttl-jitter"), before);
}

}  // namespace
}  // namespace winnow::test
