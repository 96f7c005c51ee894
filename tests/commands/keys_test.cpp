#include <set>

#include "support/engine_test.h"

namespace winnow::test {
namespace {

using Keys = EngineTest;

TEST_F(Keys, RenameCopyAndMoveCarryTheTtl) {
  expect(R"(
    RENAME a b -> -ERR no such key
    SET a 1 EX 100 -> OK
    SET b 2 -> OK
    RENAMENX a b -> 0
    RENAME a a -> OK
    RENAME a b -> OK
    COPY b b -> -ERR source and destination objects are the same
    COPY b c DB 1 -> 1
    MOVE b 1 -> 1
    MOVE b 16 -> -ERR DB index is out of range
    DBSIZE -> 0
    SELECT 1 -> OK
    COPY b c -> 0
    MGET b c -> ["1" "1"]
    TTL b -> 100
    TTL c -> 100
  )");
}

TEST_F(Keys, ACopyOfALargeValueIsIndependent) {
  fill("k", 1, 50'000);
  expect(R"(
    COPY k0 copy -> 1
    SETRANGE k0 0 x -> 50000
    GETRANGE copy 0 1 -> "vv"
    UNLINK k0 missing -> 1
    STRLEN copy -> 50000
  )");
}

TEST_F(Keys, EncodingsHaveRedisNames) {
  fill("long", 1, 45);
  expect(R"(
    MSET n 12 s text -> OK
    OBJECT ENCODING n -> "int"
    OBJECT ENCODING s -> "embstr"
    OBJECT ENCODING long0 -> "raw"
    OBJECT ENCODING missing -> nil
    TYPE s -> string
    TYPE missing -> none
  )");
}

TEST_F(Keys, SwapDbIsSeenByEveryClient) {
  expect(R"(
    b: SET k zero PX 50 -> OK
    SWAPDB 0 1 -> OK
    b: GET k -> nil
    b: SELECT 1 -> OK
    b: GET k -> "zero"
    wait 200
    b: DBSIZE -> 0
    SWAPDB 0 x -> -ERR invalid second DB index
  )");
}

TEST_F(Keys, FlushHidesKeysAtOnceAndRepliesWhenTheirMemoryIsFree) {
  fill("k", 5000, 10);
  runs_jobs = false;
  expect(R"(
    FLUSHALL ->
    b: DBSIZE -> 0
  )");
  runs_jobs = true;
  settle();
  EXPECT_EQ(client.take(), "OK");
  EXPECT_EQ(engine->cache.heap.used(), Heap::used_when_empty());
}

TEST_F(Keys, AScanDuringGrowthAndEvictionMeetsEveryLastingKey) {
  run("CONFIG SET maxmemory-policy volatile-lru");
  fill("lasting", 1000, 1);
  std::set<std::string> seen;
  std::string cursor = "0";
  for (int step = 0; step == 0 || cursor != "0"; ++step) {
    run(fmt::format("CONFIG SET maxmemory {}", step % 8 < 5 ? "400kb" : "90kb"));
    fill(fmt::format("{}:", step), 1000, 1, {"EX", "100"});
    const Resp page = ask({"SCAN", cursor, "MATCH", "lasting*", "COUNT", "100"});
    cursor = page.items[0].bytes;
    ASSERT_LT(std::stoull(cursor), 1ULL << 53);
    for (const std::string& key : page.items[1].strings()) seen.insert(key);
  }
  EXPECT_EQ(seen.size(), 1000);
  EXPECT_GT(info_number("evicted_keys"), 1000);
}

TEST_F(Keys, ScanFiltersAndEnds) {
  fill("a", 1000, 1);
  fill("b", 1000, 1);
  std::multiset<std::string> seen;
  std::string cursor = "0";
  do {
    const Resp page = ask({"SCAN", cursor, "MATCH", "a*", "TYPE", "string", "COUNT", "30"});
    cursor = page.items[0].bytes;
    for (const std::string& key : page.items[1].strings()) seen.insert(key);
  } while (cursor != "0");
  EXPECT_EQ(seen.size(), 1000);
  EXPECT_EQ(seen.count("a999"), 1);
  expect(R"(
    SCAN x -> -ERR invalid cursor
    SCAN 0 COUNT 0 -> -ERR syntax error
    KEYS b99[9] -> ["b999"]
  )");
}

}  // namespace
}  // namespace winnow::test
