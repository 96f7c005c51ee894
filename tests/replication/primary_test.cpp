// Winnow as a primary, with the test in the replica's place.

#include "support/disk_test.h"
#include "winnow/replication/replication.h"

namespace winnow::test {
namespace {

class Primary : public DiskTest {
 protected:
  struct Synced {
    TestClient link;
    std::string id;
    std::int64_t offset;
    std::string snapshot;
  };

  static std::string take_line(std::string& bytes) {
    const std::size_t start = bytes.find_first_not_of('\n');
    const std::size_t end = bytes.find("\r\n");
    std::string line = bytes.substr(start, end - start);
    bytes.erase(0, end + 2);
    return line;
  }

  // Leaves what follows the snapshot unread.
  static Synced read_full_sync(const TestClient& link) {
    std::string& bytes = link.wire().to_client;
    const std::vector<std::string> words = split_words(take_line(bytes)).value();
    EXPECT_EQ(words.at(0), "+FULLRESYNC");
    const std::string snapshot = bytes.substr(bytes.find("\r\n") + 2, std::stoul(bytes.substr(1, 20)));
    take_line(bytes);
    bytes.erase(0, snapshot.size());
    return {link, words.at(1), std::stoll(words.at(2)), snapshot};
  }

  Synced attach(const std::vector<std::string>& introduction = {"REPLCONF", "capa", "psync2"}) {
    TestClient link = connect({.address = "10.0.0.7:50000"});
    link.ask(introduction);
    link.send_bytes("PSYNC ? -1\r\n");
    return read_full_sync(link);
  }

  std::string answer_to_psync(const std::string& id, std::int64_t offset) {
    TestClient link = connect();
    link.run("REPLCONF capa psync2");
    link.send_bytes(encode_request({"PSYNC", id, std::to_string(offset + 1)}));
    std::string bytes = link.take_bytes();
    link.close();
    return bytes;
  }

  void acknowledge(TestClient& link) {
    link.send_bytes(encode_request({"REPLCONF", "ACK", info("master_repl_offset")}));
  }
};

TEST_F(Primary, SendsASnapshotAndThenEffects) {
  run("SET early v");
  Synced replica = attach({"REPLCONF", "listening-port", "7000"});
  EXPECT_THAT(replica.snapshot, HasSubstr("early"));
  expect(R"(
    SET k v PX 50 -> OK
    PUBLISH channel news -> 0
    wait 200
  )");
  EXPECT_EQ(replica.link.take(),
            R"(["SELECT" "0"] ["SET" "k" "v" "PXAT" "1800000000050"] ["publish" "channel" "news"] ["DEL" "k"])");
  acknowledge(replica.link);
  EXPECT_EQ(info("slave0"), "ip=10.0.0.7,port=7000,state=online,offset=154,lag=0");
  EXPECT_EQ(run("ROLE"), R"(["master" 154 [["10.0.0.7" "7000" "154"]]])");
  wait(10'000);
  EXPECT_EQ(replica.link.take(), R"(["PING"])");
  wait(60'000);
  EXPECT_TRUE(replica.link.is_closed());
}

TEST_F(Primary, SendsTheDeadlineThatJitterChose) {
  run("CONFIG SET ttl-jitter \"* 50\"");
  Synced replica = attach();
  for (const std::string_view command : {"SET k v EX 1000", "EXPIRE k 1000", "GETEX k EX 1000"}) {
    run(command);
    EXPECT_LT(number("PTTL k"), 1'000'000);
    EXPECT_THAT(replica.link.take(), HasSubstr(run("PEXPIRETIME k"))) << command;
  }
}

TEST_F(Primary, ChoosesTheFormatByTheReplicasVersion) {
  run("HSETEX h EX 100 FIELDS 1 f v");
  EXPECT_THAT(attach().snapshot, StartsWith("REDIS0012"));
  EXPECT_THAT(attach({"REPLCONF", "version", "9.1.0"}).snapshot, StartsWith("VALKEY080"));
}

TEST_F(Primary, GoesOnFromAnyOffsetThatItStillHas) {
  run("CONFIG SET repl-backlog-size 1mb");
  Synced replica = attach();
  replica.link.close();
  run("SET k v");
  EXPECT_EQ(answer_to_psync(replica.id, replica.offset),
            fmt::format("+CONTINUE {}\r\n{}{}", replica.id, encode_request({"SELECT", "0"}),
                        encode_request({"SET", "k", "v"})));
  EXPECT_THAT(answer_to_psync(replica.id, replica.offset + 1000), StartsWith("+FULLRESYNC"));
  EXPECT_THAT(answer_to_psync(std::string(40, 'a'), replica.offset), StartsWith("+FULLRESYNC"));
  fill("k", 200, 10'000);
  EXPECT_THAT(answer_to_psync(replica.id, replica.offset), StartsWith("+FULLRESYNC"));

  const std::int64_t end = info_number("master_repl_offset");
  wait(3'700'000);
  run("SET unseen v");
  EXPECT_THAT(answer_to_psync(replica.id, end), StartsWith("+FULLRESYNC"));
}

TEST_F(Primary, AfterARestartReplicasGoOnAndHearOfKeysThatExpiredMeanwhile) {
  for (const char* configuration : {"", "appendonly yes\nsave ''"}) {
    restart_on({}, configuration);
    Synced replica = attach();
    run("SET brief v EX 100");
    const std::int64_t end = info_number("master_repl_offset");
    acknowledge(replica.link);
    run("SHUTDOWN");
    ASSERT_TRUE(host.was_shut_down);
    clock.advance(200 * kSecond);
    restart_from(configuration);
    settle();
    EXPECT_THAT(answer_to_psync(replica.id, end),
                testing::AllOf(StartsWith("+CONTINUE"), EndsWith(encode_request({"DEL", "brief"}))));
  }
}

TEST_F(Primary, ReplicasThatComeTogetherShareASnapshot) {
  fill("k", 50'000, 30);
  host.stalled = {FakeHost::kSaver};
  std::vector<TestClient> links = {connect(), connect()};
  for (TestClient& link : links) {
    link.send_bytes("PSYNC ? -1\r\n");
    run("INCR n");
  }
  host.stalled.clear();
  settle();
  EXPECT_EQ(read_full_sync(links[0]).offset, read_full_sync(links[1]).offset);
  EXPECT_EQ(links[1].take(), R"(["SELECT" "0"] ["INCR" "n"] ["INCR" "n"])");
}

TEST_F(Primary, ASlowReplicaIsFedFromDiskAndCostsNoKey) {
  restart_from(
      "maxmemory 8mb\nmaxmemory-policy allkeys-lru\nrepl-backlog-size 1mb\nclient-output-buffer-limit replica 2mb 0 0");
  Synced quick = attach();
  Synced slow = attach();
  slow.link.wire().window = 0;
  for (int round = 0; round < 30; ++round) fill("k", 100, 10'000);
  ask({"SET", "k0", std::string(5 * kMiB, 'v')});
  EXPECT_EQ(info("evicted_keys"), "0");
  EXPECT_LT(info_number("mem_replication_backlog"), 5 * kMiB);
  EXPECT_GT(info_number("repl_spool_bytes"), 25 * kMiB);

  slow.link.wire().window = std::numeric_limits<std::size_t>::max();
  settle();
  EXPECT_TRUE(slow.link.take_bytes() == quick.link.take_bytes());
  EXPECT_EQ(info("repl_spool_bytes"), "0");
  EXPECT_EQ(info("sync_full"), "2");
}

TEST_F(Primary, AValueLargerThanEveryBufferGetsThrough) {
  restart_from("repl-backlog-size 16kb\nclient-output-buffer-limit replica 1mb 0 0");
  Synced replica = attach();
  const std::vector<std::string> write = {"SET", "k", std::string(3 * kMiB, 'v')};
  ask(write);
  EXPECT_TRUE(replica.link.take_bytes().ends_with(encode_request(write)));
  EXPECT_FALSE(replica.link.is_closed());
}

TEST_F(Primary, ASyncAskedForDuringAScriptIsRefusedAndCanBeAskedAgain) {
  run("CONFIG SET busy-reply-threshold 1");
  TestClient early = connect();
  clock.cost_of_a_look = kMillisecond;
  bool has_asked = false;
  host.while_busy = [&] {
    if (!std::exchange(has_asked, true)) early.wire().to_server = "PSYNC ? -1\r\n";
  };
  run(R"x(EVAL "redis.call('SET', 'first', 1) for i = 1, 2e6 do end redis.call('SET', 'second', 2)" 0)x");
  clock.cost_of_a_look = 0;
  EXPECT_THAT(early.take(), StartsWith("-BUSY"));
  EXPECT_THAT(attach().snapshot, testing::AllOf(HasSubstr("first"), HasSubstr("second")));
}

TEST_F(Primary, AReplicaTooFarBehindIsLetGo) {
  for (const bool has_room : {true, false}) {
    restart_from("repl-backlog-size 1mb\nrepl-spool-size 3mb\nclient-output-buffer-limit replica 2mb 0 0\nsave ''");
    Synced slow = attach();
    slow.link.wire().window = 0;
    if (!has_room) files.room = 0;
    for (int round = 0; round < 12; ++round) ASSERT_EQ(fill("k", 100, 10'000), 100);
    EXPECT_TRUE(slow.link.is_closed());
    EXPECT_LT(info_number("mem_replication_backlog"), 2 * kMiB);
  }
}

TEST_F(Primary, WaitCountsOnlyAcknowledgements) {
  Synced replica = attach();
  acknowledge(replica.link);
  expect(R"(
    SET k v -> OK
    WAIT 1 50 ->
    wait 100
    -> 0
    WAIT 2 500 ->
  )");
  EXPECT_THAT(replica.link.take(), EndsWith(R"(["SET" "k" "v"] ["REPLCONF" "GETACK" "*"])"));
  replica.link.send_bytes("REPLCONF ACK 1000\r\n");
  expect(R"(
    wait 600
    -> 1
    WAIT 1 0 -> 1
    WAITAOF 0 1 0 ->
  )");
  replica.link.send_bytes("REPLCONF ACK 1000 FACK 1000\r\n");
  EXPECT_EQ(client.take(), "[0 1]");
}

TEST_F(Primary, RefusesWritesWithTooFewGoodReplicas) {
  run("CONFIG SET min-replicas-to-write 1 min-replicas-max-lag 5");
  EXPECT_EQ(run("SET k v"), "-NOREPLICAS Not enough good replicas to write.");
  Synced replica = attach();
  acknowledge(replica.link);
  expect(R"x(
    SET k v -> OK
    wait 7000
    EVAL "return redis.call('DEL', 'k')" 0 -> -NOREPLICAS...
    GET k -> "v"
  )x");
}

TEST_F(Primary, ShutdownWaitsForReplicasUntilItsTimeout) {
  Synced replica = attach();
  acknowledge(replica.link);
  run("SET k v");
  run("SHUTDOWN");
  wait(9000);
  EXPECT_FALSE(host.was_shut_down);
  wait(2000);
  EXPECT_TRUE(host.was_shut_down);
}

TEST_F(Primary, AFailoverThatCannotFinishGivesTheWritesBack) {
  EXPECT_EQ(run("FAILOVER"), "-ERR FAILOVER requires connected replicas.");
  Synced replica = attach({"REPLCONF", "listening-port", "7000"});
  expect(R"(
    SET k 1 -> OK
    FAILOVER TO 10.0.0.8 7000 -> -ERR FAILOVER target HOST and PORT is not a replica.
    FAILOVER TIMEOUT 500 -> OK
    writer: INCR k ->
    wait 700
    writer: -> 2
    FAILOVER -> OK
    writer: INCR k ->
  )");
  // It has caught up, but cannot be reached.
  acknowledge(replica.link);
  EXPECT_EQ(client_named("writer").take(), "3");
  EXPECT_EQ(info("role"), "master");
}

}  // namespace
}  // namespace winnow::test
