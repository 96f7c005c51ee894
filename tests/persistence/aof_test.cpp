#include "support/disk_test.h"

namespace winnow::test {
namespace {

const std::string kAofOn = "appendonly yes\nsave ''\n";
const std::string kManifest = "appendonlydir/appendonly.aof.manifest";
const std::string kFirstIncrement = "appendonlydir/appendonly.aof.1.incr.aof";

std::string encode_lines(std::initializer_list<std::string_view> lines) {
  std::string bytes;
  for (const std::string_view line : lines) bytes += encode_request(split_words(line).value());
  return bytes;
}

class AppendOnly : public DiskTest {
 protected:
  AppendOnly() {
    restart_from(kAofOn);
    settle();
  }

  // The commands that have been logged since the last look.
  std::string newly_logged() {
    std::string_view rest = std::string_view(files.contents[kFirstIncrement]).substr(seen_);
    seen_ += rest.size();
    std::vector<std::string> commands;
    while (const std::optional<Resp> command = Resp::read(rest)) commands.push_back(join(command->strings(), " "));
    return join(commands, "; ");
  }
  std::string logged_for(std::string_view line) {
    newly_logged();
    run(line);
    return newly_logged();
  }

  void restart_with_increment(const std::string& bytes, const std::string& configuration = "") {
    restart_on({{kManifest, "file appendonly.aof.1.incr.aof seq 1 type i\n"}, {kFirstIncrement, bytes}},
               kAofOn + configuration);
  }

 private:
  std::size_t seen_ = 0;
};

class AofReplay : public AppendOnly, public testing::WithParamInterface<unsigned> {};

TEST_P(AofReplay, GivesTheLiveDataAfterRandomCommands) {
  MixedCommands commands(GetParam());
  Random random(GetParam());
  run("CONFIG SET maxmemory-policy allkeys-random stream-node-max-entries 2");
  for (int round = 0; round < 12; ++round) {
    for (int burst = 0; burst < 6; ++burst) {
      run_some(commands, 150);
      clock.advance(static_cast<Nanos>(random.below(3'000'000)) * kMillisecond);
    }
    if (random.one_in(4)) run("BGREWRITEAOF");
    if (random.one_in(4)) {
      ask({"CONFIG", "SET", "maxmemory", std::to_string(info_number("used_memory") - 500)});
      run("CONFIG SET maxmemory 0");
    }
    const Contents live = contents();
    restart_from(kAofOn + "maxmemory-policy allkeys-random\nstream-node-max-entries " + std::to_string(round));
    ASSERT_EQ(start_failure, "");
    ASSERT_EQ(first_difference(contents(), live), "");
  }
}

INSTANTIATE_TEST_SUITE_P(, AofReplay, testing::Range(0U, 4U));

TEST_F(AppendOnly, LogsEffectsThatMeanTheSameAtAnyTime) {
  EXPECT_EQ(logged_for("SET k v EX 5"), "SELECT 0; SET k v PXAT 1800000005000");
  EXPECT_EQ(logged_for("SET k v NX"), "");
  EXPECT_EQ(logged_for("EXPIRE k 1"), "PEXPIREAT k 1800000001000");
  wait(2000);
  EXPECT_EQ(newly_logged(), "DEL k");
  run("SADD s only");
  EXPECT_EQ(logged_for("SPOP s"), "SREM s only");
  EXPECT_EQ(logged_for("INCRBYFLOAT f 0.5"), "SET f 0.5");
  EXPECT_EQ(logged_for("HSETEX h EX 1 FIELDS 1 f v"), "MULTI; HSET h f v; HPEXPIREAT h 1800000003000 FIELDS 1 f; EXEC");
  wait(2000);
  EXPECT_EQ(newly_logged(), "HDEL h f");
  EXPECT_EQ(logged_for("XADD x * f v"), "XADD x 1800000004000-0 f v");
  run("XGROUP CREATE x g 0");
  EXPECT_EQ(logged_for("XREADGROUP GROUP g c STREAMS x >"),
            "MULTI; XGROUP CREATECONSUMER x g c; XCLAIM x g c 0 1800000004000-0 TIME 1800000004000 RETRYCOUNT 1 FORCE "
            "JUSTID; XGROUP SETID x g 1800000004000-0 ENTRIESREAD 1; EXEC");
  EXPECT_EQ(logged_for("XREADGROUP GROUP g c STREAMS x >"), "");

  client_named("waiter").run("BLPOP q 0");
  EXPECT_EQ(logged_for("RPUSH q job"), "RPUSH q job; LPOP q 1");
  EXPECT_EQ(logged_for(R"x(EVAL "redis.call('INCR', 'n') redis.call('SELECT', 2) redis.call('INCR', 'n')" 0)x"),
            "MULTI; INCR n; SELECT 2; INCR n; EXEC");
  EXPECT_EQ(logged_for(R"x(EVAL "redis.set_repl(redis.REPL_NONE) redis.call('INCR', 'n')" 0)x"), "");
}

TEST_F(AppendOnly, ARenamedCommandIsLoggedUnderItsOwnName) {
  const std::string renaming = kAofOn + "rename-command incr bump\nrename-command set ''";
  restart_from(renaming);
  run("BUMP n");
  run("SETEX k 100 v");
  for (const std::string& configuration : {renaming, kAofOn}) {
    restart_from(configuration);
    EXPECT_EQ(run("MGET n k"), R"(["1" "v"])");
  }
}

TEST_F(AppendOnly, ACommandWhoseNameWentToAnotherIsReplayedAsItself) {
  const std::string configuration = kAofOn + "rename-command FLUSHALL WIPE\nrename-command FLUSHDB FLUSHALL\n";
  restart_from(configuration);
  for (const char* command : {"SET k v", "SELECT 1", "WIPE"}) run(command);
  restart_from(configuration);
  EXPECT_EQ(run("DBSIZE"), "0");
}

TEST_F(AppendOnly, WorkersThatFindNothingToDoChangeNothing) {
  for (const char* command : {"XADD s 1-1 f v", "XGROUP CREATE s g $", "XGROUP CREATECONSUMER s g c"}) run(command);
  const std::string changes = info("rdb_changes_since_last_save");
  wait(500);
  for (const char* poll : {"XREADGROUP GROUP g c STREAMS s >", "XREADGROUP GROUP g c STREAMS s 0", "XACK s g 1-1",
                           "XAUTOCLAIM s g c 0 0", "XCLAIM s g c 0 1-1"}) {
    EXPECT_EQ(logged_for(poll), "") << poll;
  }
  EXPECT_EQ(info("rdb_changes_since_last_save"), changes);
  EXPECT_THAT(run("XINFO CONSUMERS s g"), HasSubstr(R"("idle" 0)"));
  EXPECT_EQ(logged_for("XADD s MAXLEN ~ 1 2-1 f v"), "XADD s 2-1 f v");
}

TEST_F(AppendOnly, ASearchForAnyPlacesIsLoggedByWhatItFound) {
  run("GEOADD places 13 38 here");
  EXPECT_EQ(logged_for("GEOSEARCHSTORE near places FROMMEMBER here BYRADIUS 1 km COUNT 1 ANY STOREDIST"),
            "MULTI; DEL near; ZADD near 0 here; EXEC");
}

TEST_F(AppendOnly, NothingExpiresDuringTheReplay) {
  restart_with_increment(encode_lines({"SET a 10", "PEXPIREAT a 5", "INCR a", "PERSIST a", "SET b 1 PXAT 5"}));
  EXPECT_EQ(run("MGET a b"), R"(["11" nil])");
}

TEST_F(AppendOnly, ACutAtAnyByteLoadsUpToTheLastWholeUnit) {
  const std::vector<std::string> units = {
      encode_lines({"RPUSH l 1"}), "#TS:1700000000\r\n" + encode_lines({R"(RPUSH l "\r\n*1\r\n$4\r\nPING\r\n")"}),
      encode_lines({"MULTI", "LPOP l", "RPUSH l 3 4", "EXEC"}), encode_lines({R"(RPUSH l "\x00\x00")"})};
  std::string whole;
  for (std::size_t count = 0; count < units.size(); whole += units[count++]) {
    for (std::size_t size = 0; size < units[count].size(); ++size) {
      for (const std::size_t zeros : {0U, 1U, 512U}) {
        restart_with_increment(whole + units[count].substr(0, size) + std::string(zeros, 0));
        ASSERT_EQ(start_failure, "") << count << " " << size;
        ASSERT_EQ(number("RPUSH l next"), count + 1);
        restart_from(kAofOn);
        ASSERT_EQ(number("LLEN l"), count + 1);
      }
    }
  }
  restart_with_increment(whole + "*2", "aof-load-truncated no");
  EXPECT_THAT(start_failure, EndsWith("it is cut short, and aof-load-truncated is no"));
}

TEST_F(AppendOnly, DamageStopsTheStartAndChangesNoFile) {
  const std::string sound = encode_lines({"SET a 1"});
  const std::pair<std::string, std::string_view> cases[] = {
      {std::string(9, 0), "a command does not start with '*'"},
      {"*3\r\n$3\r\nSET\r\n$1\r\nabc$1\r\n1\r\n", "a command is malformed"},
      {"*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$900\r\n1\r\n", "a length is damaged, and reaches past the end of the file"},
      {encode_lines({"JSON.SET a . 1"}), "the command JSON.SET is not one that Winnow has"},
      {encode_lines({"SELECT 99"}), R"(the command SELECT fails with "ERR DB index is out of range")"},
      {encode_lines({"CONFIG SET port 1"}), "the command CONFIG has no place there"}};
  for (const auto& [damage, cause] : cases) {
    const std::string bytes = fmt::format("{0}{1}{0}{0}", sound, damage);
    restart_with_increment(bytes);
    EXPECT_EQ(start_failure, fmt::format("{}, offset {}: {}", kFirstIncrement, sound.size(), cause));
    EXPECT_EQ(files.contents[kFirstIncrement], bytes);
  }

  restart_on({{kFirstIncrement, sound}}, kAofOn);
  EXPECT_THAT(start_failure, HasSubstr("manifest: it is missing, although appendonly.aof.1.incr.aof is there"));
  restart_on({{kManifest, "file gone seq 1 type b\n"}}, kAofOn);
  EXPECT_EQ(start_failure, "appendonlydir/gone: No such file or directory");
  restart_on({{kManifest, "# note\nfile gone\n"}}, kAofOn);
  EXPECT_THAT(start_failure, HasSubstr("manifest, offset 7: a line is not of the form"));
  restart_on({{kManifest, "file a seq 1 type i\r\nfile b seq 2 type i\r\n"},
              {"appendonlydir/a", "*1"},
              {"appendonlydir/b", sound}},
             kAofOn);
  EXPECT_EQ(start_failure, "appendonlydir/a, offset 0: it is cut short, although other files follow it");
}

TEST_F(AppendOnly, DamageLateInALongFileChangesNoFileEither) {
  const std::string bytes = encode_request({"SET", "k", std::string(3 * kMiB, 'v')}) + encode_lines({"SET a 1"});
  restart_with_increment(bytes + bytes + "damage\r\n" + bytes);
  const FakeFiles::Contents before = files.contents;
  wait(1000);
  EXPECT_THAT(host.load_failure, HasSubstr("offset"));
  EXPECT_TRUE(files.contents == before);
}

TEST_F(AppendOnly, TheSingleFileOfAnOldRedisBecomesAFolder) {
  run("SET in-preamble v");
  run("SAVE");
  for (const std::string& preamble : {std::string(), std::string(files.contents["dump.rdb"])}) {
    restart_on({{"appendonly.aof",
                 preamble + encode_lines({"SELECT 0", "SETEX k 100 v", R"x(EVAL "redis.call('INCR', 'n')" 0)x"})}},
               kAofOn);
    settle();
    EXPECT_FALSE(files.contents.contains("appendonly.aof"));
    restart_from(kAofOn);
    EXPECT_EQ(number("EXISTS in-preamble k n"), preamble.empty() ? 2 : 3);
  }
}

TEST_F(AppendOnly, TurningItOnKeepsTheDump) {
  restart_on({}, "");
  run("SET saved v");
  run("SAVE");
  const FakeFiles::Contents only_dump = files.contents;
  for (const bool at_run_time : {false, true}) {
    restart_on(only_dump, at_run_time ? "" : kAofOn);
    ASSERT_EQ(run("CONFIG SET appendonly yes"), "OK");
    run("SET logged v");
    files.contents.erase("dump.rdb");
    restart_from(kAofOn);
    EXPECT_EQ(run("EXISTS saved logged"), "2");
  }
}

TEST_F(AppendOnly, ItIsNotSaidToBeOnBeforeItHoldsTheData) {
  restart_on({}, "");
  host.stalled = {FakeHost::kSaver};
  EXPECT_EQ(run("CONFIG SET appendonly yes"), "");
  restart_from(kAofOn);
  EXPECT_EQ(run("SET k v"), "");
  host.stalled.clear();
  settle();
  EXPECT_EQ(client.take(), "OK");
}

TEST_F(AppendOnly, ADumpWithLaterChangesWinsOverAnOldFolder) {
  run("SET k old");
  restart_from("");
  run("SAVE");
  restart_from(kAofOn);
  EXPECT_EQ(run("GET k"), R"("old")");

  run("CONFIG SET appendonly no");
  run("SET k new");
  run("SAVE");
  restart_from("");
  run("SAVE");
  restart_from(kAofOn);
  EXPECT_EQ(run("GETSET k newer"), R"("new")");
  EXPECT_THAT(files.contents["appendonlydir-outdated-1800000000/appendonly.aof.1.incr.aof"], HasSubstr("old"));
  restart_from(kAofOn);
  EXPECT_EQ(run("GET k"), R"("newer")");
}

TEST_F(AppendOnly, IsRewrittenWhenItHasGrownAndLeavesNoOldFile) {
  run("CONFIG SET auto-aof-rewrite-min-size 10000");
  for (int i = 0; i < 1000; ++i) run("INCR n");
  EXPECT_EQ(info("aof_rewrites"), "3");
  EXPECT_THAT(files.matching("appendonlydir/*"),
              ElementsAre(EndsWith(".3.base.rdb"), EndsWith(".3.incr.aof"), kManifest));
  EXPECT_EQ(files.contents[kManifest],
            "file appendonly.aof.3.base.rdb seq 3 type b\nfile appendonly.aof.3.incr.aof seq 3 type i\n");
  EXPECT_EQ(info_number("aof_current_size"), files.contents["appendonlydir/appendonly.aof.3.base.rdb"].size() +
                                                 files.contents["appendonlydir/appendonly.aof.3.incr.aof"].size());
}

TEST_F(AppendOnly, UnderAlwaysALossOfPowerAtAnyMomentLosesNoAcknowledgedWrite) {
  const std::string configuration = kAofOn + "appendfsync always\nauto-aof-rewrite-min-size 300\n";
  restart_from(configuration);
  runs_jobs = false;
  Random random(8);
  std::vector<std::pair<FakeFiles::Contents, std::size_t>> moments;
  std::size_t acknowledged = 0;
  for (int turn = 0; turn < 600; ++turn) {
    host.stalled = {FakeHost::kSaver, FakeHost::kAppender, FakeHost::kSyncer};
    client.send_bytes(encode_lines({"INCR n"}));
    engine->advance();
    host.stalled.erase(random.below(3));
    host.run_tasks();
    acknowledged += client.take_replies().size();
    moments.emplace_back(files.after_power_loss(), acknowledged);
  }
  EXPECT_GT(engine->persistence.aof.rewrites().ended(), 5);

  runs_jobs = true;
  host.stalled.clear();
  for (const auto& [left, at_least] : moments) {
    restart_on(left, configuration);
    ASSERT_EQ(start_failure, "");
    ASSERT_GE(number("INCRBY n 0"), at_least);
  }
}

TEST_F(AppendOnly, WritesWaitForAStalledDiskAndReadsDoNot) {
  host.stalled = {FakeHost::kSyncer};
  expect(R"(
    SET a 1 -> OK
    WAITAOF 1 0 50 ->
    wait 100
    -> [0 0]
  )");
  host.stalled.insert(FakeHost::kAppender);
  expect(R"(
    SET b 2 ->
    reader: GET a -> "1"
  )");
  for (int i = 0; i < 50; ++i) {
    client_named(std::to_string(i)).send_bytes(encode_request({"SET", "big", std::string(kMiB, 'v')}));
  }
  EXPECT_LT(engine->persistence.aof.log().backlog(), 34 * kMiB);

  host.stalled.clear();
  settle();
  EXPECT_EQ(client_named("49").take(), "OK");
  EXPECT_EQ(run("WAITAOF 1 0 0"), "OK [1 0]");
}

TEST_F(AppendOnly, AFullDiskRefusesWritesUntilThereIsRoom) {
  run("SET early v");
  files.room = 10;
  expect(R"(
    SET caught v ->
    other: SET refused v -> -MISCONF Errors writing to the AOF file: No space left on device
    other: GET early -> "v"
    other: BGREWRITEAOF -> Background append only file rewriting started
    wait 5000
  )");
  const FakeFiles::Contents while_full = files.contents;
  files.room = 1'000'000;
  expect(R"(
    wait 200
    -> OK
    SET late v -> OK
  )");
  restart_from(kAofOn);
  EXPECT_EQ(run("MGET early caught refused late"), R"(["v" "v" nil "v"])");
  restart_on(while_full, kAofOn);
  EXPECT_EQ(run("KEYS *"), R"(["early"])");
}

TEST_F(AppendOnly, TurningItOnOnAFullDiskSucceedsOnceThereIsRoom) {
  restart_on({}, "save ''");
  run("SET k v");
  files.room = 0;
  expect(R"(
    CONFIG SET appendonly yes -> -ERR appendonly is on, but writes are refused until its file can be written...
    SET k w -> -MISCONF...
    wait 10000
  )");
  files.room = 1'000'000;
  wait(20'000);
  EXPECT_EQ(run("APPEND k w"), "2");
  restart_from(kAofOn);
  EXPECT_EQ(run("GET k"), R"("vw")");
}

TEST_F(AppendOnly, AFailedSyncStopsWritesAndIsFollowedByARewrite) {
  files.syncs_fail = true;
  run("SET k v");
  wait(3000);
  EXPECT_THAT(run("SET k w"), StartsWith("-MISCONF"));
  files.syncs_fail = false;
  wait(3000);
  EXPECT_EQ(run("APPEND k w"), "2");
  EXPECT_EQ(info("aof_rewrites"), "2");
}

TEST_F(AppendOnly, AScriptThatAShutdownCutsOffLeavesNothing) {
  TestClient& admin = client_named("admin");
  host.while_busy = [&] { admin.wire().to_server = encode_lines({"SHUTDOWN NOSAVE"}); };
  clock.cost_of_a_look = 10 * kMillisecond;
  run(R"x(EVAL "redis.call('SET', 'half', 'done') while true do end" 0)x");
  EXPECT_TRUE(host.was_shut_down);
  EXPECT_EQ(newly_logged(), "");
}

}  // namespace
}  // namespace winnow::test
