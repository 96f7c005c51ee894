#include "support/engine_test.h"

namespace winnow::test {
namespace {

using Blocking = EngineTest;

TEST_F(Blocking, WaitersAreServedInOrderAndThenGoOn) {
  expect(R"(
    a: BLPOP q 0 ->
    b: BRPOP other q q 0 ->
    c: BLMPOP 0 1 q LEFT COUNT 5 ->
    a: PING ->
    RPUSH q 1 2 -> 2
    a: -> ["q" "1"] PONG
    b: -> ["q" "2"]
    c: ->
    RPUSH q 3 4 -> 2
    c: -> ["q" ["3" "4"]]
    EXISTS q -> 0
  )");
  EXPECT_EQ(info("total_blocking_keys"), "0");
}

TEST_F(Blocking, OneWaiterCanFeedAnotherButNotOneThatLeft) {
  expect(R"(
    gone: BLPOP dst 0 ->
    a: BLPOP dst 0 ->
    b: BLMOVE src dst LEFT LEFT 0 ->
  )");
  client_named("gone").wire().client_closed = true;
  expect(R"(
    LPUSH src v -> 1
    a: -> ["dst" "v"]
    b: -> "v"
  )");
}

TEST_F(Blocking, WaitersSeeOnlyTheOutcomeOfATransaction) {
  expect("a: BLPOP k1 k2 0 ->");
  client.send_bytes("MULTI\r\nRPUSH k1 1\r\nDEL k1\r\nSET k1 text\r\nEXEC\r\nDEL k1\r\n");
  expect("a: ->");
  client.send_bytes("MULTI\r\nRPUSH k2 two\r\nRPUSH k1 one\r\nEXEC\r\n");
  expect(R"(a: -> ["k1" "one"])");
}

TEST_F(Blocking, AWaiterThatIsKilledAsItIsWokenTakesNothing) {
  expect(R"(
    a: BLPOP q 0 ->
    MULTI -> OK
    RPUSH q v -> QUEUED
    CLIENT KILL ID 2 -> QUEUED
    EXEC -> [1 1]
    LLEN q -> 1
  )");
  EXPECT_TRUE(client_named("a").is_closed());
}

TEST_F(Blocking, TimeoutsHaveFractions) {
  expect(R"(
    BZPOPMIN z 0.03 ->
    wait 29
    x: PING -> PONG
    wait 1
    HELLO 3 -> *nil %...
    BLPOP q 0.0001 ->
    wait 1
    BLPOP q -1 -> _ -ERR timeout is negative
    BLPOP q 1e300 -> -ERR timeout is out of range
  )");
}

TEST_F(Blocking, AKeyMayArriveByRenameOrSwap) {
  expect(R"(
    a: BZPOPMAX z 0 ->
    b: BZMPOP 0 1 y MIN ->
    ZADD t 1 m -> 1
    RENAME t z -> OK
    a: -> ["z" "m" "1"]
    SELECT 1 -> OK
    ZADD y 2 n -> 1
    b: ->
    SWAPDB 0 1 -> OK
    b: -> ["y" [["n" "2"]]]
  )");
}

TEST_F(Blocking, ClientUnblockEndsAWait) {
  expect(R"(
    a: BLPOP q 0 ->
    CLIENT UNBLOCK 2 -> 1
    a: BLPOP q 0 -> *nil
    CLIENT UNBLOCK 2 ERROR -> 1
    a: -> -UNBLOCKED client unblocked via CLIENT UNBLOCK
    CLIENT UNBLOCK 2 -> 0
  )");
}

TEST_F(Blocking, StreamReadersAllHearButAGroupShares) {
  expect(R"(
    XGROUP CREATE s g $ MKSTREAM -> OK
    a: HELLO 3 -> %...
    a: XREAD BLOCK 0 STREAMS s $ ->
    b: XREADGROUP GROUP g b BLOCK 0 STREAMS s > ->
    c: XREADGROUP GROUP g c BLOCK 0 STREAMS s > ->
    XADD s 1-1 f v -> "1-1"
    a: -> %["s" [["1-1" ["f" "v"]]]]
    b: -> [["s" [["1-1" ["f" "v"]]]]]
    c: ->
    PEXPIRE s 10 -> 1
    wait 200
    c: -> -NOGROUP No such key 's' or consumer group 'g'...
  )");
}

TEST_F(Blocking, APauseHoldsWritesAndExpiryButNotReads) {
  expect(R"(
    SET short v PX 10 -> OK
    CLIENT PAUSE 1000 WRITE -> OK
    a: SET k v ->
    b: PUBLISH c m ->
    wait 500
    GET short -> nil
    RANDOMKEY -> "short"
    DBSIZE -> 1
    CLIENT UNPAUSE -> OK
    a: -> OK
    b: -> 0
    CLIENT PAUSE 100 -> OK
    GET k ->
    wait 100
    PING -> "v" PONG
  )");
}

}  // namespace
}  // namespace winnow::test
