#include "support/engine_test.h"

namespace winnow::test {
namespace {

class Transactions : public EngineTest {
 protected:
  // Whether a transaction runs after `transcript` has happened to a watched key k.
  bool survives(std::string_view transcript) {
    TestClient watcher = connect();
    watcher.run("WATCH k");
    expect(transcript);
    watcher.run("MULTI");
    return watcher.run("EXEC") == "[]";
  }
};

TEST_F(Transactions, AFailureInsideDoesNotStopTheRest) {
  expect(R"(
    MULTI -> OK
    SET k v -> QUEUED
    MULTI -> -ERR MULTI calls can not be nested
    INCR k -> QUEUED
    BLPOP l 0 -> QUEUED
    BLMOVE l m LEFT LEFT 0 -> QUEUED
    FLUSHALL -> QUEUED
    b: EXISTS k -> 0
    EXEC -> [OK -ERR value is not an integer or out of range *nil nil OK]
    EXEC -> -ERR EXEC without MULTI
  )");
}

TEST_F(Transactions, ARefusedCommandDoomsThemAll) {
  expect(R"(
    MULTI -> OK
    SET k v -> QUEUED
    GET -> -ERR wrong number of arguments for 'get' command
    EXEC -> -EXECABORT Transaction discarded because of previous errors.
    MULTI -> OK
    SET k v -> QUEUED
    DISCARD -> OK
    EXISTS k -> 0
  )");
}

TEST_F(Transactions, OnlyARealChangeFailsAWatch) {
  run("SET k v");
  EXPECT_TRUE(survives("RPUSH k a -> -WRONGTYPE..."));
  EXPECT_TRUE(survives("SET k w NX -> nil \n SELECT 1 -> OK \n SET k v -> OK \n FLUSHDB -> OK \n SELECT 0 -> OK"));
  EXPECT_FALSE(survives("SET k v -> OK"));
  EXPECT_FALSE(survives("SWAPDB 0 1 -> OK"));
  EXPECT_TRUE(survives("SREM k a -> 0 \n FLUSHALL -> OK"));
  EXPECT_FALSE(survives("SADD k a -> 1"));
  EXPECT_TRUE(survives("SADD k a -> 0"));
  EXPECT_FALSE(survives("CONFIG SET maxmemory-policy allkeys-lru maxmemory 1 -> OK"));
}

TEST_F(Transactions, AKeyThatFallsDueFailsAWatchUnlessItWasOverdueAlready) {
  runs_jobs = false;
  run("SET k 1 PX 100");
  EXPECT_FALSE(survives("wait 200"));
  EXPECT_TRUE(survives("GET k -> nil"));
}

TEST_F(Transactions, TimeStandsStillInside) {
  clock.cost_of_a_look = 20 * kMillisecond;
  client.send_bytes("MULTI\r\nSET k 1 PX 1\r\nGET k\r\nPTTL k\r\nEXEC\r\n");
  EXPECT_THAT(client.take(), EndsWith("[OK \"1\" 1]"));
}

TEST_F(Transactions, OverTheLimitOnlyThoseThatNeedMemoryAreRefused) {
  expect(R"(
    SET a 1 -> OK
    b: MULTI -> OK
    b: SET c 1 -> QUEUED
    CONFIG SET maxmemory 1 -> OK
    b: EXEC -> -EXECABORT Transaction discarded because of: OOM command not allowed...
    MULTI -> OK
    DEL a -> QUEUED
    EXEC -> [1]
  )");
}

TEST_F(Transactions, AQueueIsBoundedLikeInput) {
  run("CONFIG SET client-query-buffer-limit 1mb");
  run("MULTI");
  fill("k", 300, 10'000);
  EXPECT_TRUE(client.is_closed());
}

}  // namespace
}  // namespace winnow::test
