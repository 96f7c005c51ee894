#include "support/engine_test.h"

namespace winnow::test {
namespace {

class ClientsTest : public EngineTest {
 protected:
  TestClient stalled_reader(std::string_view request, int times) {
    TestClient reader = connect();
    reader.wire().window = 1000;
    for (int i = 0; i < times; ++i) reader.wire().to_server += request;
    settle();
    return reader;
  }
};

TEST_F(ClientsTest, ReadersThatStallShareOneBudgetAndPushNoKeyOut) {
  ASSERT_EQ(run("CONFIG SET maxmemory 2mb maxmemory-policy allkeys-lru maxmemory-clients 4mb"), "OK");
  fill("big", 2, 500'000);
  for (int i = 0; i < 100; ++i) stalled_reader("GET big0\r\n", 50);
  EXPECT_LT(engine->budget.total(), 8 * kMiB);
  EXPECT_EQ(run("SET small v"), "OK");

  client.send_bytes("GET big1\r\n");
  wait(30'000);
  EXPECT_EQ(client.take_replies().at(0).bytes.size(), 500'000);
  EXPECT_GT(info_number("evicted_clients"), 0);
  EXPECT_EQ(info("evicted_keys"), "0");
}

TEST_F(ClientsTest, AClientThatReadsLateGetsEveryReply) {
  fill("big", 1, 100'000);
  TestClient reader = stalled_reader("GET big0\r\n", 200);
  EXPECT_LT(engine->budget.total(), kMiB);
  reader.wire().window = 100 * kMiB;
  settle();
  EXPECT_EQ(reader.take_replies().size(), 200);
}

TEST_F(ClientsTest, OneRequestOrReplyMayExceedTheBudget) {
  ASSERT_EQ(run("CONFIG SET maxmemory-clients 1mb"), "OK");
  EXPECT_EQ(fill("big", 2, 5 * kMiB), 2);
  EXPECT_EQ(ask({"GET", "big0"}).bytes.size(), 5 * kMiB);
}

TEST_F(ClientsTest, PausedWritersAreNeitherReadWithoutEndNorTakenForStalled) {
  run("CONFIG SET maxmemory-clients 1mb");
  run("CLIENT PAUSE 5000 WRITE");
  std::string requests;
  for (int i = 0; i < 100; ++i) requests += encode_request({"APPEND", "k", std::string(10'000, 'v')});
  std::vector<TestClient> writers;
  for (int i = 0; i < 8; ++i) writers.emplace_back(connect()).send_bytes(requests);
  EXPECT_TRUE(writers[0].wire().has_input());
  wait(6000);
  EXPECT_EQ(number("STRLEN k"), 8'000'000);
}

TEST_F(ClientsTest, TheOutputLimitClosesAClient) {
  ASSERT_EQ(run("CONFIG SET client-output-buffer-limit 'normal 100kb 0 0'"), "OK");
  fill("big", 1, 200'000);
  EXPECT_TRUE(stalled_reader("GET big0\r\n", 1).is_closed());
}

TEST_F(ClientsTest, LargeWritesInARowReuseTheirMemoryAndThenGiveItBack) {
  const PageHeap& pages = engine->cache.heap.pages();
  const LargeSpares& inputs = engine->exchange.large_inputs();
  for (const std::size_t size : {5 * kMiB, 5 * kMiB, 3 * kMiB, 6 * kMiB, 5 * kMiB}) {
    std::string value;
    while (value.size() < size) value += std::to_string(value.size() + size);
    client.send_bytes(encode_request({"SET", "k", value}) + "GET k\r\n");
    EXPECT_TRUE(client.take_replies().at(1).bytes == value) << size;
    EXPECT_THAT(inputs.bytes(), testing::AllOf(testing::Gt(5 * kMiB), testing::Lt(10 * kMiB))) << size;
  }
  EXPECT_GE(pages.warm_bytes(), 5 * kMiB);
  EXPECT_EQ(engine->budget.total(), 0);

  wait(500);
  EXPECT_EQ(inputs.bytes(), 0);
  EXPECT_LT(pages.warm_bytes(), kMiB);
}

TEST_F(ClientsTest, IdleConnectionsHoldNoBuffers) {
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(connect().run("PING"), "PONG");
  EXPECT_EQ(engine->budget.total(), 0);
}

TEST_F(ClientsTest, TheTimeoutClosesOnlyIdleClients) {
  const TestClient idle = connect();
  expect(R"(
    CONFIG SET timeout 5 -> OK
    wait 4000
    PING -> PONG
    wait 3000
    PING -> PONG
  )");
  EXPECT_TRUE(idle.is_closed());
}

TEST_F(ClientsTest, ClientsBeyondTheLimitAreToldSo) {
  ASSERT_EQ(run("CONFIG SET maxclients 1"), "OK");
  EXPECT_EQ(connect().take(), "-ERR max number of clients reached");
}

TEST_F(ClientsTest, ProtectedModeRefusesOtherMachinesUntilThereIsAPassword) {
  EXPECT_THAT(connect({.is_local = false}).take(), StartsWith("-DENIED"));
  ASSERT_EQ(run("CONFIG SET requirepass secret"), "OK");
  EXPECT_EQ(connect({.is_local = false}).run("AUTH secret"), "OK");
}

TEST_F(ClientsTest, APasswordGuardsEverythingButTheHandshake) {
  expect(R"(
    AUTH x -> -ERR AUTH <password> called without any password configured...
    CONFIG SET requirepass secret -> OK
    b: GET k -> -NOAUTH Authentication required.
    b: HELLO 3 -> -NOAUTH HELLO must be called...
    b: AUTH wrong -> -WRONGPASS...
    b: AUTH other secret -> -WRONGPASS...
    b: HELLO 3 AUTH default secret SETNAME me -> %["server" "redis" "version" "7.4.0" "proto" 3...
    b: GET k -> _
    b: RESET -> RESET
    b: GET k -> -NOAUTH...
    HELLO 4 -> -NOPROTO unsupported protocol version
  )");
}

TEST_F(ClientsTest, ClientCommandsDescribeAndCloseConnections) {
  expect(R"(
    b: CLIENT SETNAME "a b" -> -ERR Client names cannot contain spaces...
    b: CLIENT SETNAME worker -> OK
    b: CLIENT SETINFO LIB-NAME py -> OK
    b: CLIENT ID -> 2
    CLIENT MAINT_NOTIFICATIONS on -> -ERR unknown subcommand 'MAINT_NOTIFICATIONS'. Try CLIENT HELP.
  )");
  EXPECT_THAT(run("CLIENT LIST ID 2"),
              testing::AllOf(StartsWith("\"id=2 addr="), HasSubstr(" name=worker "), HasSubstr(" lib-name=py ")));
  EXPECT_EQ(run("CLIENT KILL TYPE normal"), "1");
  EXPECT_TRUE(client_named("b").is_closed());
}

TEST_F(ClientsTest, RepliesCanBeSkipped) {
  client.send_bytes(
      "CLIENT REPLY SKIP\r\nINCR n\r\nINCR n\r\nCLIENT REPLY OFF\r\nINCR n\r\nCLIENT REPLY ON\r\nQUIT\r\nPING\r\n");
  EXPECT_EQ(client.take(), "2 OK OK");
  EXPECT_TRUE(client.is_closed());
}

}  // namespace
}  // namespace winnow::test
