#include "support/engine_test.h"

namespace winnow::test {
namespace {

class ProtocolTest : public EngineTest {
 protected:
  // What a new connection is told before it is closed.
  std::string last_words(std::string_view bytes) {
    TestClient other = connect();
    other.send_bytes(bytes);
    return other.is_closed() ? other.take() : "(still open)";
  }
};

TEST_F(ProtocolTest, RequestsMayArriveAByteAtATime) {
  const std::string key("k\0\r\n", 4);
  for (const char byte :
       encode_request({"SET", key, "v"}) + "\r\n*0\r\nECHO \"a b\"\n" + encode_request({"GET", key})) {
    client.send_bytes({&byte, 1});
  }
  EXPECT_EQ(client.take_bytes(), "+OK\r\n$3\r\na b\r\n$1\r\nv\r\n");
}

TEST_F(ProtocolTest, ALongPipelineIsAnsweredInOrder) {
  std::string requests;
  std::string replies;
  for (int i = 1; i <= 5000; ++i) {
    requests += i % 7 == 0 ? "INCR n\r\n" : encode_request({"INCR", "n"});
    replies += fmt::format(":{}\r\n", i);
  }
  client.send_bytes(requests);
  EXPECT_EQ(client.take_bytes(), replies);
}

TEST_F(ProtocolTest, LongValuesOfAnySizeComeBackWholeHoweverTheyAreCut) {
  Random random(3);
  std::string requests;
  std::string expected;
  for (const std::size_t size : {2047U, 2048U, 8191U, 8193U, 16'385U, 70'001U, 262'144U, 1'000'003U, 3'000'000U, 5U}) {
    std::string value(size, ' ');
    for (char& byte : value) byte = static_cast<char>(random.next());
    requests += encode_request({"SET", "k", value}) + encode_request({"GET", "k"});
    expected += fmt::format("+OK\r\n${}\r\n{}\r\n", size, value);
  }
  for (const std::size_t piece : {requests.size(), std::size_t{300'000}, std::size_t{9001}}) {
    for (std::size_t at = 0; at < requests.size(); at += piece)
      client.send_bytes(std::string_view(requests).substr(at, piece));
    EXPECT_TRUE(client.take_bytes() == expected) << piece;
  }
}

TEST_F(ProtocolTest, LookingAheadChangesNoResult) {
  client.send_bytes(
      "SET a 1\r\nGET a\r\nDEL a\r\nGET a\r\nSET a 2\r\nSELECT 1\r\nGET a\r\nSWAPDB 0 1\r\nGET a\r\n"
      "FLUSHALL ASYNC\r\nGET a\r\n");
  EXPECT_EQ(client.take(), R"(OK "1" 1 nil OK OK nil OK "2" OK nil)");
}

TEST_F(ProtocolTest, AMalformedRequestClosesOnlyItsConnection) {
  EXPECT_EQ(last_words("PING\r\n*x\r\n"), "PONG -ERR Protocol error: invalid multibulk length");
  EXPECT_EQ(last_words("*3000000000\r\n"), "-ERR Protocol error: invalid multibulk length");
  EXPECT_EQ(last_words("*1\r\n:1\r\n"), "-ERR Protocol error: expected '$', got ':'");
  EXPECT_EQ(last_words("*1\r\n$-1\r\n"), "-ERR Protocol error: invalid bulk length");
  EXPECT_EQ(last_words("*1\r\n$536870913\r\n"), "-ERR Protocol error: invalid bulk length");
  EXPECT_EQ(last_words("GET \"a\r\n"), "-ERR Protocol error: unbalanced quotes in request");
  EXPECT_EQ(last_words(std::string(70'000, 'a')), "-ERR Protocol error: too big inline request");
  EXPECT_EQ(last_words("POST / HTTP/1.1\r\nSET a 1\r\n"), "");
  EXPECT_EQ(run("EXISTS a"), "0");
}

TEST_F(ProtocolTest, AnAnnouncedLengthTakesNoMemory) {
  connect().send_bytes("*2000000000\r\n$500000000\r\nabc");
  EXPECT_LT(engine->budget.total(), 64 * kKiB);
}

TEST_F(ProtocolTest, AStrangerMaySendLittle) {
  ASSERT_EQ(run("CONFIG SET requirepass secret"), "OK");
  EXPECT_EQ(last_words("*11\r\n"), "-ERR Protocol error: unauthenticated multibulk length");
  EXPECT_EQ(last_words("*1\r\n$16385\r\n"), "-ERR Protocol error: unauthenticated bulk length");
}

TEST_F(ProtocolTest, AuthMayBePipelinedBeforeALargeRequest) {
  ASSERT_EQ(run("CONFIG SET requirepass secret"), "OK");
  TestClient other = connect();
  other.send_bytes("AUTH secret\r\n" + encode_request({"SET", "k", std::string(20'000, 'v')}));
  EXPECT_EQ(other.take(), "OK OK");
}

TEST_F(ProtocolTest, ClientTextCannotForgeAReply) {
  expect(R"(
    "a\r\n+OK" "b\nc" -> -ERR unknown command 'a  +OK', with args beginning with: 'b c...
    EXPIRE k 1 "x\r\n:1" -> -ERR Unsupported option x  :1
  )");
}

TEST_F(ProtocolTest, CommandsSentBeforeClosingStillRun) {
  TestClient other = connect();
  other.wire().to_server = "SET a 1\r\nSET b 2\r\nSET c";
  other.close();
  EXPECT_TRUE(other.is_closed());
  EXPECT_EQ(run("DBSIZE"), "2");
}

TEST_F(ProtocolTest, RandomBytesHarmNobodyElse) {
  constexpr std::string_view kPieces[] = {"*", "$", "\r\n", "\n", "1", "2", "3", "-1", "SET", "GET", " ", "\"", "k"};
  Random random(8);
  for (int round = 0; round < 1000; ++round) {
    TestClient other = connect();
    for (int i = 0; i < 20 && !other.is_closed(); ++i) other.send_bytes(kPieces[random.below(std::size(kPieces))]);
    other.take();
    ASSERT_EQ(other.take_bytes(), "");
    other.close();
  }
  EXPECT_EQ(info("connected_clients"), "1");
}

}  // namespace
}  // namespace winnow::test
