#include "support/engine_test.h"
#include "winnow/config/loader.h"
#include "winnow/config/rewriter.h"

namespace winnow::test {
namespace {

using Administration = EngineTest;

TEST_F(Administration, ConfigSetIsAllOrNothing) {
  expect(R"(
    CONFIG SET maxmemory 10mb hz x -> -ERR CONFIG SET failed (possibly related to argument 'hz')...
    CONFIG SET maxmemory 10mb port 1 -> -ERR CONFIG SET failed (possibly related to argument 'port')...
    CONFIG SET maxmemory 10mb nonsense 1 -> -ERR Unknown option or number of arguments for CONFIG SET - 'nonsense'
    CONFIG SET hz 1 HZ 2 -> -ERR CONFIG SET failed (possibly related to argument 'HZ') - duplicate parameter
    CONFIG GET maxmemory -> ["maxmemory" "0"]
    CONFIG SET MaxMemory 110MB hz 0 -> OK
    CONFIG GET maxmemor[y] -> ["maxmemory" "115343360"]
    CONFIG GET hz -> ["hz" "1"]
  )");
}

TEST_F(Administration, ConfigSetRefusesWhatIsFixedProtectedOrUnsupported) {
  EXPECT_THAT(run("CONFIG SET databases 2"), EndsWith("can't set immutable config"));
  EXPECT_THAT(run("CONFIG SET dir /tmp"), EndsWith("can't set protected config"));
  EXPECT_THAT(run("CONFIG SET dbfilename x"), EndsWith("can't set protected config"));
  EXPECT_THAT(run("CONFIG SET cluster-enabled yes"), HasSubstr("no cluster mode"));
}

TEST_F(Administration, RewriteChangesOnlyTheLinesThatDiffer) {
  restart_from("# Mine\nmaxmemory 1gb\nHZ 10\nloglevel nothing\n");
  ASSERT_EQ(run(R"(CONFIG SET maxmemory 2048 requirepass "a\nport 1")"), "OK");
  ASSERT_EQ(run("CONFIG REWRITE"), "OK");
  const std::string rewritten = files.contents["/w.conf"];
  EXPECT_THAT(rewritten, StartsWith("# Mine\nmaxmemory 2048\nHZ 10\n"));

  restart_from(rewritten);
  EXPECT_EQ(engine->settings.access.password, "a\nport 1");
  EXPECT_EQ(engine->settings.listen.port, 6379);
}

TEST_F(Administration, RewriteKeepsTheCommentOfALineThatItChanges) {
  restart_from("hz 20  # Ticks\r\n");
  ASSERT_EQ(run("CONFIG SET hz 30"), "OK");
  ASSERT_EQ(run("CONFIG REWRITE"), "OK");
  EXPECT_THAT(files.contents["/w.conf"], StartsWith("hz 30  # Ticks\r\n"));
}

TEST_F(Administration, RewriteLeavesIncludesWhereTheyAreFound) {
  files.contents["/start/data/more.conf"] = "hz 20\n";
  files.contents["/w.conf"] = "dir data\ninclude *.conf\n";
  Settings running;
  ASSERT_TRUE(SettingsLoader(running, files, "/start").load_file("/w.conf"));
  running.process.directory = "/start/data";
  ASSERT_TRUE(rewrite_config_file("/w.conf", "/start", running, files));
  EXPECT_EQ(files.contents["/w.conf"], "dir data\ninclude *.conf\ndir /start/data\n");
}

TEST_F(Administration, RewriteOverridesAnIncludedFileOrSaysThatItCannot) {
  files.contents["/more.conf"] = "maxmemory-protect a:\nuser alice on nopass\n";
  restart_from("include /more.conf\n");
  ASSERT_EQ(run("CONFIG SET maxmemory-protect b:"), "OK");
  ASSERT_EQ(run("CONFIG REWRITE"), "OK");
  restart_from(std::string(files.contents["/w.conf"]));
  expect(R"(
    CONFIG GET maxmemory-protect -> ["maxmemory-protect" "b:"]
    ACL DELUSER alice -> 1
  )");
  EXPECT_THAT(run("CONFIG REWRITE"), EndsWith("/more.conf, line 2: the user alice would come back"));
}

TEST_F(Administration, ARefusedChangeLeavesTheDumpClaimed) {
  restart_from("enable-protected-configs yes\n");
  EXPECT_THAT(run("CONFIG SET dbfilename other.rdb port 1"), StartsWith("-ERR"));
  EXPECT_FALSE(files.claim("dump.rdb"));
  EXPECT_TRUE(files.claim("other.rdb"));
}

TEST_F(Administration, AValueWithLineBreaksAddsNoLineToTheFile) {
  restart_from("");
  const std::string value = "x\r\nenable-debug-command yes\n";
  ASSERT_EQ(ask({"CONFIG", "SET", "masterauth", value}).text(), "OK");
  ASSERT_EQ(run("CONFIG REWRITE"), "OK");
  restart_from(files.contents["/w.conf"]);
  EXPECT_EQ(ask({"CONFIG", "GET", "masterauth"}).items[1].bytes, value);
  EXPECT_THAT(run("DEBUG SLEEP 0"), StartsWith("-ERR DEBUG command not allowed"));
}

TEST_F(Administration, CommandsThatFollowPatternsHaveMovableKeys) {
  for (const char* name : {"SORT", "SORT_RO"})
    EXPECT_THAT(ask({"COMMAND", "INFO", name}).text(), HasSubstr("movablekeys"));
}

TEST_F(Administration, RewriteReportsWhyItCannot) {
  EXPECT_EQ(run("CONFIG REWRITE"), "-ERR The server is running without a config file");
  restart_from("hz 5\n");
  files.room = 0;
  EXPECT_THAT(run("CONFIG REWRITE"), HasSubstr("No space left"));
}

TEST_F(Administration, InfoCountsWhatHappened) {
  client.send_bytes("SET a 1 EX 10\r\nSET b x\r\nGET a\r\nGET c\r\nINCR b\r\nGET\r\n");
  client.take();
  EXPECT_EQ(info("db0"), "keys=2,expires=1,avg_ttl=10000,subexpiry=0");
  EXPECT_EQ(info("keyspace_hits"), "1");
  EXPECT_EQ(info("keyspace_misses"), "1");
  EXPECT_EQ(info("errorstat_ERR"), "count=2");
  EXPECT_EQ(info("cmdstat_get"), "calls=2,usec=0,usec_per_call=0.00,rejected_calls=1,failed_calls=0");
  EXPECT_EQ(info("redis_version"), "7.4.0");
  ASSERT_EQ(run("CONFIG RESETSTAT"), "OK");
  EXPECT_EQ(info("keyspace_hits"), "0");
}

TEST_F(Administration, MemoryUsageIsWhatDeletingFrees) {
  fill("k", 2, 3000);
  const std::int64_t usage = number("MEMORY USAGE k0");
  const std::int64_t before = info_number("used_memory");
  run("DEL k0");
  EXPECT_NEAR(static_cast<double>(before - info_number("used_memory")), static_cast<double>(usage), 128);
  EXPECT_EQ(ask({"MEMORY", "STATS"}).field("keys.count").text(), "1");
}

TEST_F(Administration, TheSlowLogKeepsNoPassword) {
  ASSERT_EQ(run("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 2"), "OK");
  run("CONFIG SET requirepass secret");
  run("SET k v");
  const Resp log = ask({"SLOWLOG", "GET"});
  ASSERT_EQ(log.items.size(), 2);
  EXPECT_THAT(log.items[0].items[3].strings(), ElementsAre("SET", "k", "v"));
  EXPECT_THAT(log.text(), Not(HasSubstr("secret")));
}

TEST_F(Administration, CommandDescribesCommandsAndFindsKeys) {
  expect(R"(
    COMMAND INFO get -> [["get" 2 [readonly fast] 1 1 1 [@read @string @fast]...
    COMMAND GETKEYS MSET a 1 b 2 -> ["a" "b"]
    COMMAND GETKEYS PING -> -ERR The command has no key arguments
    COMMAND LIST FILTERBY PATTERN getd* -> ["getdel"]
  )");
  const Resp docs = ask({"COMMAND", "DOCS"});
  ASSERT_EQ(std::ssize(docs.items), 2 * number("COMMAND COUNT"));
  for (std::size_t at = 1; at < docs.items.size(); at += 2)
    EXPECT_THAT(docs.items[at].field("summary").bytes, EndsWith("."));
}

TEST_F(Administration, WaitCountsNoReplicaThatIsNotThere) {
  expect(R"(
    WAIT 1 50 ->
    wait 50
    PING -> 0 PONG
  )");
}

}  // namespace
}  // namespace winnow::test
