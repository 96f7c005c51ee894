#include "support/disk_test.h"

namespace winnow::test {
namespace {

using Snapshots = DiskTest;

// Each is too big for one step.
const Request kMakeGiants = {"EVAL", R"(
  for _, suffix in ipairs{'1', '2'} do
    for i = 1, 1500 do
      local text = i .. string.rep('x', 40)
      redis.call('RPUSH', 'list' .. suffix, text)
      redis.call('SADD', 'set' .. suffix, text)
      redis.call('ZADD', 'zset' .. suffix, i, text)
      redis.call('HSETEX', 'hash' .. suffix, 'PX', i * 50, 'FIELDS', 1, text, i)
      redis.call('XADD', 'stream' .. suffix, i, 'name', text)
    end
    redis.call('SETRANGE', 'text' .. suffix, 700000, 'end')
  end)",
                             "0"};

class SnapshotUnderWrites : public DiskTest, public testing::WithParamInterface<unsigned> {
 protected:
  // The server gets slices only until it answers, so the snapshot lasts for many commands.
  void send_and_turn(const Request& request) {
    client.send_bytes(encode_request(request));
    while (client.take_replies().empty()) {
      engine->advance();
      settle();
    }
  }

  Request disturbance() {
    const auto giant = [&] {
      constexpr std::array kKinds = {"list", "set", "zset", "hash", "stream", "text"};
      return fmt::format("{}{}", kKinds[random.below(kKinds.size())], 1 + random.below(2));
    };
    const std::string small = fmt::format("small{}", random.below(3000));
    const std::string other = std::to_string(14 + random.below(2));
    const std::string side = std::to_string(1 + random.below(2));
    const std::vector<Request> edits = {{"LPOP", "list" + side},
                                        {"SPOP", "set" + side},
                                        {"ZPOPMAX", "zset" + side},
                                        {"HSET", "hash" + side, "new", "v"},
                                        {"XADD", "stream" + side, "*", "f", "v"},
                                        {"APPEND", "text" + side, "more"}};
    Request scripted = {"EVAL", "return redis.pcall(unpack(ARGV))", "0"};
    std::ranges::copy(edits[random.below(edits.size())], std::back_inserter(scripted));

    if (random.one_in(400)) return {"FLUSHALL", "ASYNC"};
    if (random.one_in(300)) return {"CONFIG", "SET", "maxmemory", "2mb"};
    const std::vector<Request> on_giants = {edits[random.below(edits.size())],
                                            scripted,
                                            {"DEL", giant()},
                                            {"RENAME", giant(), giant()},
                                            {"MOVE", giant(), other},
                                            {"PEXPIRE", giant(), "1"},
                                            {"SWAPDB", "14", "15"}};
    const std::vector<Request> on_others = {{"SET", small, std::string(random.below(20'000), 'n')},
                                            {"DEL", small},
                                            {"RENAME", small, "renamed"},
                                            {"PEXPIRE", small, "1"},
                                            {"APPEND", small, "+"}};
    const std::vector<Request>& choices = random.one_in(12) ? on_giants : on_others;
    return choices[random.below(choices.size())];
  }

  Random random{GetParam()};
};

TEST_P(SnapshotUnderWrites, EqualsTheDataAtItsStart) {
  restart_from("maxmemory-policy allkeys-lru");
  MixedCommands commands(GetParam());
  run_some(commands, 400);
  for (const char* database : {"14", "15"}) {
    ask({"SELECT", database});
    fill("small", 1000, 30);
    fill("brief", 300, 30, {"PX", "20"});
  }
  ask(kMakeGiants);
  const Contents model = contents(ConsumerTimes::Included);
  const Nanos start = clock.wall();

  runs_jobs = false;
  ASSERT_EQ(run("BGSAVE"), "Background saving started");
  clock.cost_of_a_look = 100 * kMicrosecond;
  int writes = 0;
  for (; engine->persistence.dump.is_in_progress(); ++writes) {
    send_and_turn({"SELECT", random.one_in(5) ? "14" : "15"});
    send_and_turn(disturbance());
    for (const Request& request : commands.next()) send_and_turn(request);
    if (random.one_in(2)) engine->advance();
  }
  EXPECT_GT(writes, 10);

  runs_jobs = true;
  clock.cost_of_a_look = 0;
  run("FLUSHALL");
  EXPECT_LT(info_number("used_memory"), info_number("used_memory_startup") + 20'000);
  clock.wall_offset += start - clock.wall();
  restart_from("");
  ASSERT_EQ(start_failure, "");
  EXPECT_EQ(first_difference(contents(ConsumerTimes::Included), model), "");
}

INSTANTIATE_TEST_SUITE_P(, SnapshotUnderWrites, testing::Range(0U, 8U));

TEST_F(Snapshots, SaveRepliesWhenTheFileIsSyncedAndOthersGoOn) {
  run("SET k v");
  host.stalled = {FakeHost::kSaver};
  expect(R"(
    SAVE ->
    other: SET k later -> OK
    other: BGSAVE -> -ERR Background save already in progress
  )");
  host.stalled.clear();
  wait(2000);
  EXPECT_EQ(client.take(), "OK");
  EXPECT_EQ(info("rdb_changes_since_last_save"), "1");
  restart_on(files.after_power_loss(), "");
  EXPECT_EQ(run("GET k"), R"("v")");
}

TEST_F(Snapshots, SavePointsNeedBothTheirTimeAndTheirChanges) {
  restart_from("save 100 1\nsave 10 3");
  EXPECT_EQ(run("CONFIG GET save"), R"(["save" "100 1 10 3"])");
  fill("k", 2, 1);
  wait(20'000);
  EXPECT_EQ(info("rdb_saves"), "0");
  run("SET third v");
  EXPECT_EQ(number("LASTSAVE"), kStartOfTests / 1000 + 20);
  run("SET fourth v");
  wait(99'000);
  EXPECT_EQ(info("rdb_saves"), "1");
  wait(500'000);
  EXPECT_EQ(info("rdb_saves"), "2");
  expect(R"(
    CONFIG SET save "10" -> -ERR CONFIG SET failed (possibly related to argument 'save') - Invalid save parameters
    CONFIG SET save "0 5" -> -ERR...
    CONFIG SET save "" -> OK
  )");
}

TEST_F(Snapshots, TheVersionIsTheOldestThatHoldsTheData) {
  const auto saved_header = [&] {
    EXPECT_EQ(run("SAVE"), "OK");
    return files.contents["dump.rdb"].substr(0, 9);
  };
  run("HSETEX h EX 100 FIELDS 1 f v");
  EXPECT_EQ(saved_header(), "REDIS0012");
  run("CONFIG SET rdb-dialect valkey");
  EXPECT_EQ(saved_header(), "VALKEY080");
  run("HPERSIST h FIELDS 1 f");
  EXPECT_EQ(saved_header(), "REDIS0011");
}

TEST_F(Snapshots, KeepWhatEvictionKnowsAndDropWhatIsOverdue) {
  restart_from("maxmemory-policy allkeys-lru");
  run("SET old v");
  run("SET brief v EX 60");
  wait(50'000);
  run("SAVE");
  wait(20'000);
  restart_from("maxmemory-policy allkeys-lru");
  EXPECT_EQ(run("OBJECT IDLETIME old"), "50");
  EXPECT_EQ(run("DBSIZE"), "1");
  EXPECT_EQ(info("rdb_last_load_keys_expired"), "1");
}

TEST_F(Snapshots, LoadedTablesAreNoLargerThanGrownOnesEvenIfMostKeysAreOverdue) {
  fill("lasting", 300, 1, {"EX", "1000"});
  const std::int64_t few = info_number("used_memory");
  fill("brief", 40'000, 1, {"EX", "10"});
  const std::int64_t all = info_number("used_memory");
  run("SAVE");
  restart_from("");
  EXPECT_LT(info_number("used_memory"), all + all / 30);
  EXPECT_EQ(count_keys("*"), 40'300);

  clock.advance(20 * kSecond);
  restart_from("");
  EXPECT_LT(info_number("used_memory"), few + 10'000);
  EXPECT_EQ(count_keys("*"), 300);
}

TEST_F(Snapshots, CompressOnlyIfAskedTo) {
  fill("k", 100, 1000);
  run("SAVE");
  EXPECT_LT(files.contents["dump.rdb"].size(), 5000);
  run("CONFIG SET rdbcompression no");
  run("SAVE");
  EXPECT_GT(files.contents["dump.rdb"].size(), 100'000);
}

TEST_F(Snapshots, ClientsAreToldOfALongLoad) {
  restart_from("rdbcompression no");
  fill("k", 5000, 1000);
  run("SAVE");
  runs_jobs = false;
  restart_from("");
  EXPECT_EQ(run("GET k1"), "-LOADING Redis is loading the dataset in memory");
  EXPECT_EQ(info("loading"), "1");
  EXPECT_GT(info_number("loading_total_bytes"), info_number("loading_loaded_bytes"));
  const FakeFiles::Contents before = files.contents;
  run("SHUTDOWN SAVE");
  engine->shutdown.advance();
  EXPECT_TRUE(host.was_shut_down);
  EXPECT_TRUE(files.contents == before);
}

TEST_F(Snapshots, EveryDamagedByteStopsTheStartAndTheFileStays) {
  run("RPUSH list a b c");
  run("SET text value EX 1000");
  run("XADD stream 1 name value");
  run("SAVE");
  const std::string sound = files.contents["dump.rdb"];
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string flipped = sound;
    flipped[at] ^= 0x55;
    for (const std::string& damaged : {flipped, sound.substr(0, at)}) {
      restart_on({{"dump.rdb", damaged}}, "");
      ASSERT_THAT(start_failure, StartsWith("dump.rdb, offset ")) << at;
      ASSERT_EQ(files.contents["dump.rdb"], damaged);
    }
  }
}

TEST_F(Snapshots, WhatWinnowLacksIsNamed) {
  using namespace std::string_literals;
  const auto failure_of = [&](const std::string& file) {
    restart_on({{"dump.rdb", file}}, "");
    return start_failure;
  };
  EXPECT_EQ(failure_of("REDIS0014\x1c\x01k"), "dump.rdb, offset 12: Winnow has no type 28 of RDB version 14");
  EXPECT_THAT(failure_of("REDIS0011\x07\x01k\x81\x45\xe2\x52\x38\xdf\x91\x2c\x03"), EndsWith("the type ReJSON-RL"));
  EXPECT_THAT(failure_of("REDIS0011\xfe\x20"), EndsWith("it has a database 32, but the setting databases is 16"));
  EXPECT_THAT(failure_of("REDIS0011\x00\x01k\x01v\x00\x01k\x01w\xff"s + std::string(8, 0)),
              EndsWith("the key k twice"));
  // As Redis 2 wrote it: no checksum, and a deadline in seconds.
  EXPECT_EQ(failure_of("REDIS0002\xfe\x00\xfd\xff\xff\xff\x7f\x00\x01k\xc0\x07\xff"s), "");
  expect(R"(
    GET k -> "7"
    EXPIRETIME k -> 2147483647
  )");
}

TEST_F(Snapshots, AFullDiskKeepsTheOldFileAndStopsWritesUntilThereIsRoom) {
  run("SET early v");
  run("SAVE");
  const FakeFiles::Contents before = files.contents;
  fill("k", 20'000, 30);
  files.room = 200'000;
  expect(R"x(
    SAVE -> -ERR The snapshot was not saved: dump.rdb.unfinished: No space left on device
    SET k v -> -MISCONF...
    EVAL "return redis.call('DEL', 'early')" 0 -> -MISCONF...
    EVAL "return redis.call('GET', 'early')" 0 -> "v"
    SHUTDOWN -> -ERR Errors trying to SHUTDOWN. Check logs.
    wait 60000
  )x");
  EXPECT_TRUE(files.contents == before);
  EXPECT_EQ(info("rdb_last_bgsave_status"), "err");
  EXPECT_LT(info_number("rdb_saves"), 25);

  files.room = 10'000'000;
  wait(5000);
  EXPECT_EQ(run("SET k v"), "OK");
  restart_from("");
  EXPECT_EQ(run("DBSIZE"), "20001");
}

TEST_F(Snapshots, WhatACrashLeftUnfinishedGoesAtTheNextStart) {
  run("SET k v");
  run("SAVE");
  FakeFiles::Contents left = files.contents;
  left["dump.rdb.unfinished"] = "REDIS0011 half";
  restart_on(left, "");
  EXPECT_EQ(run("GET k"), R"("v")");
  EXPECT_FALSE(files.contents.contains("dump.rdb.unfinished"));
}

TEST_F(Snapshots, ABigHashThatIsBeingWrittenIsSavedInPieces) {
  run(R"x(EVAL "for i = 1, 30000 do redis.call('HSET', 'h', i, ('x'):rep(60) .. i) end" 0)x");
  run("CONFIG SET rdbcompression no");
  runs_jobs = false;
  run("BGSAVE");
  client.wire().to_server = "HSET h 7 changed\r\n";
  clock.cost_of_a_look = 50 * kMicrosecond;
  Client* const writer = engine->clients.find(client.id());
  int turns = 0;
  for (; client.wire().to_client.empty(); ++turns) {
    engine->exchange.serve({&writer, 1});
    engine->advance();
    host.run_tasks();
  }
  EXPECT_GT(turns, 10);
  runs_jobs = true;
  settle();
  restart_on(files.contents, "");
  settle();
  EXPECT_EQ(run("HSTRLEN h 7"), "61");
}

TEST_F(Snapshots, AStalledDiskMakesWritersWaitAndReadersGoOn) {
  fill("k", 1000, 10'000);
  host.stalled = {FakeHost::kSaver};
  run("BGSAVE");
  const int accepted = fill("k", 1000, 5);
  EXPECT_GT(accepted, 100);
  EXPECT_LT(accepted, 600);
  EXPECT_EQ(client_named("reader").run("STRLEN k999"), "10000");

  host.stalled.clear();
  settle();
  EXPECT_EQ(std::ssize(client.take_replies()), 1000 - accepted);
  restart_from("");
  EXPECT_EQ(run("STRLEN k0"), "10000");
}

TEST_F(Snapshots, ShutdownSavesTheLatestDataAndCanBeAborted) {
  fill("k", 20'000, 100);
  host.stalled = {FakeHost::kSaver};
  expect(R"(
    BGSAVE -> Background saving started
    SET late v -> OK
    SHUTDOWN ->
    writer: SET later v ->
    reader: EXISTS late later -> 1
    reader: SHUTDOWN ABORT -> OK
    -> -ERR Errors trying to SHUTDOWN. Check logs.
    writer: -> OK
    SHUTDOWN ->
  )");
  EXPECT_FALSE(host.was_shut_down);
  host.stalled.clear();
  settle();
  EXPECT_TRUE(host.was_shut_down);
  EXPECT_THAT(files.paths(), ElementsAre("dump.rdb"));
  restart_from("");
  EXPECT_EQ(run("DBSIZE"), "20002");
}

TEST_F(Snapshots, ShutdownSavesOnlyWithSavePointsOrWhenTold) {
  for (const auto& [configuration, command, saves] :
       {std::tuple("", "SHUTDOWN NOSAVE", false), {"save ''", "SHUTDOWN", false}, {"save ''", "SHUTDOWN SAVE", true}}) {
    restart_on({}, configuration);
    EXPECT_EQ(run(command), "");
    EXPECT_TRUE(host.was_shut_down);
    EXPECT_EQ(files.contents.contains("dump.rdb"), saves) << command;
  }
}

}  // namespace
}  // namespace winnow::test
