// Winnow as a replica, with the test in the primary's place.

#include "support/disk_test.h"

namespace winnow::test {
namespace {

const std::string kFirstId(40, '1');
const std::string kOtherId(40, '2');

class Replica : public DiskTest {
 protected:
  // Of a server that has run these commands. It leaves this one empty.
  std::string snapshot_of(std::initializer_list<std::string_view> commands) {
    restart_on({}, "");
    for (const std::string_view command : commands) run(command);
    run("SAVE");
    std::string snapshot = files.contents["dump.rdb"];
    restart_on({}, "");
    return snapshot;
  }

  // Lets it connect, and returns its PSYNC.
  std::string accept() {
    const auto wire = std::make_shared<Wire>();
    primary.emplace(*this, wire, 0);
    host.next_dialled = std::make_unique<FakeLink>(wire);
    wait(1100);
    introduction = primary->take();
    primary->send_bytes("+OK\r\n+OK\r\n-ERR Unrecognized REPLCONF option: version\r\n");
    return primary->take();
  }

  static std::string full_sync(const std::string& id, const std::string& snapshot) {
    return fmt::format("+FULLRESYNC {} 100\r\n\n\n${}\r\n{}", id, snapshot.size(), snapshot);
  }

  void follow(std::initializer_list<std::string_view> commands, const std::string& configuration = "") {
    const std::string snapshot = snapshot_of(commands);
    restart_from("replicaof primary 6379\n" + configuration);
    ASSERT_EQ(accept(), R"(["PSYNC" "?" "-1"])");
    primary->send_bytes(full_sync(kFirstId, snapshot));
    ASSERT_EQ(info("master_link_status"), "up");
    primary->take_bytes();
  }

  void stream(std::initializer_list<std::string_view> commands) {
    for (const std::string_view command : commands)
      primary->wire().to_server += encode_request(split_words(command).value());
    settle();
  }

  std::optional<TestClient> primary;
  std::string introduction;
};

TEST_F(Replica, IntroducesItselfSyncsAndAcknowledges) {
  follow({"SET early v"});
  EXPECT_EQ(
      introduction,
      R"(["REPLCONF" "listening-port" "6379"] ["REPLCONF" "capa" "eof" "capa" "psync2"] ["REPLCONF" "version" "9.0.0"])");
  client_named("listener").run("SUBSCRIBE channel");
  stream({"SET late v", "PUBLISH channel news", "REPLCONF GETACK *"});
  EXPECT_EQ(primary->take(), R"(["REPLCONF" "ACK" "207"])");
  expect(R"x(
    listener: -> ["message" "channel" "news"]
    MGET early late -> ["v" "v"]
    ROLE -> ["slave" "primary" 6379 "connected" 207]
    SET k v -> -READONLY You can't write against a read only replica.
    EVAL "return redis.call('DEL', 'early')" 0 -> -READONLY...
    WAIT 1 0 -> -ERR WAIT cannot be used with replica instances...
    CLIENT KILL TYPE normal -> 0
    CLIENT KILL TYPE master -> 1
  )x");
  EXPECT_EQ(accept(), fmt::format(R"(["PSYNC" "{}" "208"])", kFirstId));
}

TEST_F(Replica, HidesWhatIsOverdueAndLeavesItToThePrimary) {
  follow(
      {"SET k 1 EX 5", "HSET h a 1 b 2", "HEXPIRE h 5 FIELDS 1 a", "HSETEX whole EX 5 FIELDS 1 f v",
       R"x(EVAL "for i = 1, 600 do redis.call('HSETEX', 'big', 'EX', i == 7 and 900 or 5, 'FIELDS', 1, i, i) end" 0)x"});
  expect(R"(
    wait 6000
    GET k -> nil
    TTL k -> -2
    EXISTS k whole -> 0
    DBSIZE -> 4
    HGETALL h -> ["b" "2"]
    HTTL h FIELDS 2 a b -> [-2 -1]
    HLEN big -> 1
    HRANDFIELD big -> "7"
    HRANDFIELD big -3 -> ["7" "7" "7"]
    HSCAN big 0 COUNT 1000 -> ["0" ["7" "7"]]
  )");
  stream({"INCR k", "PERSIST k", "HPERSIST h FIELDS 1 a"});
  expect(R"(
    GET k -> "2"
    HLEN h -> 2
    REPLICAOF NO ONE -> OK
    wait 200
    DBSIZE -> 3
  )");
}

TEST_F(Replica, AWritableOneOverwritesOverdueKeys) {
  follow({"SET k 1 EX 5"}, "replica-read-only no");
  expect(R"(
    wait 6000
    INCR k -> 1
    DBSIZE -> 1
  )");
}

TEST_F(Replica, NeitherEvictsNorRefusesUntilItIsPromoted) {
  follow({}, "maxmemory 1mb\nmaxmemory-policy allkeys-lru");
  for (int i = 0; i < 30; ++i) stream({fmt::format("SETRANGE k{} 100000 v", i)});
  EXPECT_EQ(run("DBSIZE"), "30");
  run("REPLICAOF NO ONE");
  EXPECT_LT(number("DBSIZE"), 11);
  EXPECT_EQ(info("master_replid2"), kFirstId);
}

TEST_F(Replica, OnceItIsPromotedKeepsWhatItsReadersUsed) {
  follow({}, "maxmemory 300kb\nmaxmemory-policy allkeys-lru");
  for (int i = 0; i < 400; ++i) stream({fmt::format("SETRANGE {}{} 2000 v", i < 20 ? "hot" : "cold", i)});
  wait(100);
  for (int i = 0; i < 20; ++i) run(fmt::format("STRLEN hot{}", i));
  run("REPLICAOF NO ONE");
  EXPECT_LT(count_keys("cold*"), 150);
  EXPECT_EQ(count_keys("hot*"), 20);
}

TEST_F(Replica, WithOnlyAnOverdueKeyStillAnswersScanAndRandomKey) {
  follow({"SET k 1 PX 5"});
  expect(R"(
    wait 200
    SCAN 0 -> ["0" []]
    RANDOMKEY -> "k"
  )");
}

TEST_F(Replica, AppliesNoHalfOfATransaction) {
  follow({});
  stream({"MULTI", "SET a 1"});
  EXPECT_EQ(run("EXISTS a"), "0");
  primary->close();
  EXPECT_EQ(accept(), fmt::format(R"(["PSYNC" "{}" "101"])", kFirstId));
  primary->send_bytes(fmt::format("+CONTINUE {}\r\n", kOtherId));
  stream({"MULTI", "SET a 1", "SET b 2", "EXEC"});
  EXPECT_EQ(run("EXISTS a b"), "2");
  EXPECT_EQ(info("master_replid"), kOtherId);
}

TEST_F(Replica, StopsAtACommandThatItCannotApply) {
  follow({"SET k v"}, "replica-serve-stale-data no");
  stream({"MULTI", "SET half done", "JSON.SET doc . 1", "EXEC", "SET after v"});
  EXPECT_TRUE(primary->is_closed());
  EXPECT_EQ(info("master_link_error"), "at offset 100, the command JSON.SET is not one that Winnow has");
  EXPECT_THAT(run("GET k"), StartsWith("-MASTERDOWN"));
  EXPECT_EQ(accept(), "");
  host.next_dialled.reset();

  run("CONFIG SET replica-serve-stale-data yes");
  EXPECT_EQ(run("KEYS *"), R"(["k"])");
  EXPECT_EQ(run("REPLICAOF primary 6379"), "OK");
  EXPECT_EQ(accept(), R"(["PSYNC" "?" "-1"])");
}

TEST_F(Replica, KeepsItsDataUntilAWholeAndSoundSnapshotHasArrived) {
  const std::string sound = snapshot_of({"SET theirs v"});
  std::string damaged = sound;
  damaged[damaged.size() - 10] = 'w';
  run("SET ours v");
  run("REPLICAOF primary 6379");
  const std::string mark(40, 'm');
  for (const std::string& bytes :
       {full_sync(kFirstId, sound).substr(0, 90),
        fmt::format("+FULLRESYNC {} 0\r\n$EOF:{}\r\n{}", kFirstId, mark, sound), full_sync(kFirstId, damaged)}) {
    wait(3000);
    ASSERT_THAT(accept(), HasSubstr("PSYNC"));
    primary->send_bytes(bytes);
    primary->close();
    EXPECT_EQ(run("KEYS *"), R"(["ours"])");
  }
  EXPECT_THAT(info("master_link_error"), EndsWith("the checksum is wrong"));

  run("REPLICAOF primary 6379");
  accept();
  for (const char byte : fmt::format("+FULLRESYNC {} 0\r\n$EOF:{}\r\n{}{}", kFirstId, mark, sound, mark))
    primary->send_bytes({&byte, 1});
  EXPECT_EQ(run("KEYS *"), R"(["theirs"])");
  EXPECT_THAT(files.matching("dump-*"), IsEmpty());
}

TEST_F(Replica, KeepsItsDataIfALibraryOfThePrimaryDoesNotLoad) {
  std::string snapshot =
      snapshot_of({R"x(FUNCTION LOAD "#!lua name=l\nserver.register_function('f', function() end)")x"});
  const std::string sound = snapshot;
  snapshot.replace(snapshot.find("server"), 6, "absent");
  snapshot.replace(snapshot.size() - 8, 8, 8, '\0');  // No checksum.
  run("SET ours v");
  run("REPLICAOF primary 6379");
  accept();
  primary->send_bytes(full_sync(kFirstId, snapshot));
  EXPECT_THAT(info("master_link_error"), HasSubstr("Error registering functions"));
  EXPECT_EQ(run("KEYS *"), R"(["ours"])");

  run("REPLICAOF primary 6379");
  accept();
  primary->send_bytes(full_sync(kFirstId, sound));
  EXPECT_EQ(info("master_link_status"), "up");
  EXPECT_THAT(run("FUNCTION LIST"), HasSubstr(R"("f")"));
}

TEST_F(Replica, SaysWhyItHasNoRoomForItsOwnWrites) {
  follow({"SETRANGE k 200000 v"}, "replica-read-only no\nmaxmemory-policy allkeys-lru\nmaxmemory 200kb");
  EXPECT_THAT(run("SET own v"), StartsWith("-OOM"));
  EXPECT_THAT(info("oom_last_cause"), HasSubstr("on a replica"));
}

TEST_F(Replica, KeepsItsDataInAFileBeforeItFollowsAnotherHistory) {
  const std::string empty = snapshot_of({});
  follow({"SET precious v"}, "save ''");
  primary->close();
  accept();
  files.room = empty.size();
  primary->send_bytes(full_sync(kOtherId, empty));
  EXPECT_THAT(info("master_link_error"), HasSubstr("this replica's data cannot be kept"));
  EXPECT_EQ(run("DBSIZE"), "1");

  files.room = kMiB;
  accept();
  primary->send_bytes(full_sync(kOtherId, empty));
  EXPECT_EQ(run("DBSIZE"), "0");
  ASSERT_THAT(files.paths(), testing::Contains("dump-20270115-080003-300.rdb"));
  restart_from("dbfilename dump-20270115-080003-300.rdb");
  EXPECT_EQ(run("GET precious"), R"("v")");
}

TEST_F(Replica, GoesOnAfterACleanRestartInTheSameDatabase) {
  for (const char* configuration : {"", "appendonly yes\nsave ''"}) {
    follow({"SET early v"}, configuration);
    stream({"SELECT 3", "SET k 1"});
    run("SHUTDOWN");
    restart_from(fmt::format("replicaof primary 6379\n{}", configuration));
    EXPECT_EQ(accept(), fmt::format(R"(["PSYNC" "{}" "151"])", kFirstId));
    primary->send_bytes("+CONTINUE\r\n");
    stream({"INCR k"});
    expect(R"(
      GET early -> "v"
      SELECT 3 -> OK
      GET k -> "2"
    )");
  }
}

TEST_F(Replica, SaysWhatItsAppendOnlyFileHasSynced) {
  follow({}, "appendonly yes\nappendfsync always");
  host.stalled = {FakeHost::kAppender};
  stream({"SET k 1", "REPLCONF GETACK *"});
  EXPECT_EQ(primary->take(), R"(["REPLCONF" "ACK" "164" "FACK" "100"])");
  host.stalled.clear();
  settle();
  EXPECT_EQ(primary->take(), R"(["REPLCONF" "ACK" "164" "FACK" "164"])");
}

TEST_F(Replica, BecomingOneUnblocksClientsAndIsWrittenToTheConfiguration) {
  restart_from("port 7000\n");
  expect(R"(
    waiter: BLPOP q 0 ->
    REPLICAOF primary 6379 -> OK
    waiter: -> -UNBLOCKED...
    REPLICAOF primary 6379 -> OK Already connected to specified master
    REPLICAOF primary port -> -ERR Invalid master port
    PSYNC ? -1 -> -NOMASTERLINK...
    CONFIG REWRITE -> OK
  )");
  EXPECT_THAT(files.contents["/w.conf"], StartsWith("port 7000\nreplicaof primary 6379\n"));
  expect(R"(
    MULTI -> OK
    SLAVEOF NO ONE -> QUEUED
    CONFIG REWRITE -> QUEUED
    EXEC -> [OK OK]
    SET k v -> OK
  )");
  EXPECT_THAT(files.contents["/w.conf"], Not(HasSubstr("replicaof")));
}

}  // namespace
}  // namespace winnow::test
