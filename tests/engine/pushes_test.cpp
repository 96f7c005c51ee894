#include "support/engine_test.h"

namespace winnow::test {
namespace {

using Messages = EngineTest;

TEST_F(Messages, ReachChannelsPatternsAndShardsSeparately) {
  expect(R"(
    a: SUBSCRIBE news "\x00" -> ["subscribe" "news" 1] ["subscribe" "\x00" 2]
    a: PSUBSCRIBE n* -> ["psubscribe" "n*" 3]
    b: SSUBSCRIBE news -> ["ssubscribe" "news" 1]
    PUBLISH news hi -> 2
    SPUBLISH news ho -> 1
    a: PING -> ["message" "news" "hi"] ["pmessage" "n*" "news" "hi"] ["pong" ""]
    b: GET k -> ["smessage" "news" "ho"] -ERR Can't execute 'get': only (P|S)SUBSCRIBE...
    PUBSUB NUMSUB news x -> ["news" 1 "x" 0]
    PUBSUB SHARDCHANNELS -> ["news"]
    a: PUNSUBSCRIBE -> ["punsubscribe" "n*" 2]
    a: PUNSUBSCRIBE -> ["punsubscribe" nil 2]
    a: RESET -> RESET
    PUBLISH news hi -> 0
  )");
}

TEST_F(Messages, ToOneselfComeAfterTheWholeReply) {
  run("HELLO 3");
  run("SUBSCRIBE c");
  client.send_bytes("MULTI\r\nPUBLISH c m\r\nPING\r\nEXEC\r\n");
  EXPECT_THAT(client.take(), EndsWith(R"([1 PONG] >["message" "c" "m"])"));
}

TEST_F(Messages, AStalledSubscriberIsClosedAndCausesNoEviction) {
  run("CONFIG SET maxmemory 1mb maxmemory-policy allkeys-lru client-output-buffer-limit 'pubsub 2mb 0 0'");
  fill("k", 1000, 100);
  expect(R"(slow: SUBSCRIBE c -> ["subscribe" "c" 1])");
  client_named("slow").wire().window = 100;
  for (int i = 0; i < 30; ++i) ask({"PUBLISH", "c", std::string(100'000, 'm')});
  EXPECT_TRUE(client_named("slow").is_closed());
  EXPECT_EQ(run("DBSIZE"), "1000");
}

TEST_F(Messages, EachClassOfEventHasItsOwnLetter) {
  run("CONFIG SET notify-keyspace-events KEA");
  EXPECT_THAT(run("CONFIG GET notify-keyspace-events"), HasSubstr("AKE"));
  TestClient listener = connect();
  listener.run("PSUBSCRIBE *");
  for (const auto& [letter, event] : {std::pair('g', "del"),
                                      {'$', "set"},
                                      {'l', "rpush"},
                                      {'s', "sadd"},
                                      {'h', "hset"},
                                      {'z', "zadd"},
                                      {'t', "xadd"}}) {
    run(fmt::format("CONFIG SET notify-keyspace-events E{}", letter));
    client.send_bytes(
        "SET a 1\r\nRPUSH b 1\r\nSADD c 1\r\nHSET d 1 1\r\nZADD e 1 1\r\nXADD f * 1 1\r\nDEL a\r\nFLUSHALL\r\n");
    const std::vector<Resp> messages = listener.take_replies();
    ASSERT_EQ(messages.size(), 1) << letter;
    EXPECT_EQ(messages[0].items[2].bytes, fmt::format("__keyevent@0__:{}", event));
  }
}

TEST_F(Messages, TellOfExpiryEvictionAndMisses) {
  expect(R"(
    CONFIG SET notify-keyspace-events Egx -> OK
    CONFIG GET notify-keyspace-events -> ["notify-keyspace-events" "gxE"]
    CONFIG SET notify-keyspace-events Kxehmc -> OK
    a: SUBSCRIBE __keyspace@0__:k -> [...
    SET k v PX 10 -> OK
    wait 200
    GET k -> nil
    a: -> ["message" "__keyspace@0__:k" "expired"] ["message" "__keyspace@0__:k" "keymiss"]
    HSETEX k PX 10 FIELDS 1 f v -> 1
    a: -> [...
    wait 200
    a: -> ["message" "__keyspace@0__:k" "hexpired"]
    SADD k m -> 1
    SET k v -> OK
    CONFIG SET maxmemory-policy allkeys-lru maxmemory 1 -> OK
    a: -> ["message" "__keyspace@0__:k" "type_changed"] ["message" "__keyspace@0__:k" "evicted"]
  )");
}

TEST_F(Messages, AMonitorSeesCommandsAsTextAndNoPassword) {
  expect(R"(
    m: MONITOR -> OK
    SET k "a\r\nb" -> OK
    CONFIG SET requirepass secret -> OK
    AUTH secret -> OK
  )");
  EXPECT_EQ(client_named("m").take(),
            R"~(1800000000.000000 [0 ] "SET" "k" "a\r\nb" 1800000000.000000 [0 ] "AUTH" "(redacted)")~");
}

TEST_F(Messages, LatencyKeepsTheLongestSpikeOfEachSecond) {
  run("CONFIG SET latency-monitor-threshold 5");
  clock.cost_of_a_look = 7 * kMillisecond;
  run("KEYS *");
  clock.cost_of_a_look = 0;
  expect(R"(
    LATENCY HISTORY command -> [[1800000000 7]]
    LATENCY GRAPH command -> "command - high 7 ms...
    LATENCY HISTOGRAM keys -> ["keys" ["calls" 1 "histogram_usec" [8192 1]]]
    LATENCY RESET command -> 1
    LATENCY HISTORY command -> []
  )");
}

class ClientSideCaching : public EngineTest {
 protected:
  ClientSideCaching() { client_named("app").run("HELLO 3"); }
};

TEST_F(ClientSideCaching, AReaderIsToldOnceOfAWriteAnExpiryOrAFlush) {
  expect(R"(
    app: CLIENT TRACKING ON -> OK
    SET short v PX 10 -> OK
    app: MGET k short -> [_ "v"]
    SET k 1 -> OK
    SET k 2 -> OK
    wait 200
    app: -> >["invalidate" ["k"]] >["invalidate" ["short"]]
    FLUSHALL -> OK
    app: -> >["invalidate" _]
  )");
}

TEST_F(ClientSideCaching, AKeyThatExpiresDuringACommandIsReportedAfterItsReply) {
  runs_jobs = false;
  expect(R"(
    app: CLIENT TRACKING ON NOLOOP -> OK
    app: SET k v PX 10 -> OK
    app: MGET k own -> ["v" _]
    app: SET own 1 -> OK
    wait 20
    app: MGET own k own -> ["1" _ "1"] >["invalidate" ["k"]]
  )");
}

TEST_F(ClientSideCaching, OptingInCoversOneCommand) {
  expect(R"(
    app: CLIENT TRACKING ON OPTIN -> OK
    app: CLIENT CACHING YES -> OK
    app: CLIENT TRACKINGINFO -> %["flags" ~["on" "optin" "caching-yes"] "redirect" 0 "prefixes" []]
    app: GET a -> _
    app: GET b -> _
    MSET a 1 b 1 -> OK
    app: -> >["invalidate" ["a"]]
  )");
}

TEST_F(ClientSideCaching, ARefusedCommandOrSetInfoUsesUpTheOptingIn) {
  expect(R"(
    HELLO 3 -> %...
    CLIENT TRACKING ON OPTIN -> OK
    CLIENT CACHING YES -> OK
    GET -> -ERR wrong number...
    GET k -> _
    CLIENT CACHING YES -> OK
    CLIENT SETINFO LIB-NAME x -> OK
    GET k -> _
    b: SET k v -> OK
    ->
  )");
}

TEST_F(ClientSideCaching, APrefixIsCheckedAgainstEveryEarlierOne) {
  expect(R"(
    CLIENT TRACKING ON BCAST PREFIX a -> OK
    CLIENT TRACKING ON BCAST -> OK
    CLIENT TRACKING ON BCAST PREFIX b -> -ERR Prefix 'b' overlaps with an existing prefix ''...
  )");
}

TEST_F(ClientSideCaching, BroadcastsGoByPrefixToARedirect) {
  expect(R"(
    ear: SUBSCRIBE __redis__:invalidate -> [...
    app: CLIENT TRACKING ON BCAST PREFIX u: PREFIX u:1 -> -ERR Prefix 'u:' overlaps with another provided prefix 'u:1'...
    app: CLIENT TRACKING ON BCAST PREFIX u: REDIRECT 3 -> OK
    MSET u:1 a x b u:2 c -> OK
    ear: QUIT -> ["message" "__redis__:invalidate" ["u:1" "u:2"]] OK
    DEL u:1 -> 1
    app: -> >["tracking-redir-broken" 3]
  )");
}

TEST_F(ClientSideCaching, KeysBeyondTheTableLimitAreInvalidatedEarly) {
  run("CONFIG SET tracking-table-max-keys 100");
  TestClient& app = client_named("app");
  app.run("CLIENT TRACKING ON");
  for (int i = 0; i < 500; ++i) app.send_bytes(fmt::format("GET k{}\r\n", i));
  EXPECT_EQ(std::ranges::count(app.take_replies(), '>', &Resp::marker), 400);
  run("CONFIG SET tracking-table-max-keys 10");
  EXPECT_EQ(app.take_replies().size(), 90);
  app.close();
  EXPECT_EQ(info("tracking_total_keys"), "0");
}

}  // namespace
}  // namespace winnow::test
