// The limits of docs/limits.md that no other test meets, each at its edge.

#include "support/engine_test.h"
#include "winnow/config/loader.h"

namespace winnow::test {
namespace {

using Limits = EngineTest;

std::string repeated(std::string_view piece, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += fmt::format(fmt::runtime(piece), i);
  return text;
}

TEST_F(Limits, ListsInSettings) {
  for (const auto& [name, item, most] :
       {std::tuple("maxmemory-protect", "p{}: ", 64), {"ttl-jitter", "p{}: 5 ", 64}, {"bind", "127.0.0.{} ", 16}}) {
    EXPECT_EQ(ask({"CONFIG", "SET", name, repeated(item, most)}).text(), "OK") << name;
    EXPECT_THAT(ask({"CONFIG", "SET", name, repeated(item, most + 1)}).text(), StartsWith("-ERR")) << name;
  }
}

TEST_F(Limits, NestedIncludes) {
  for (int i = 0; i < 16; ++i) files.contents[fmt::format("/{}", i)] = fmt::format("include /{}", i + 1);
  files.contents["/16"] = "hz 20";
  Settings settings;
  EXPECT_TRUE(SettingsLoader(settings, files).load_file("/1"));
  EXPECT_THAT(SettingsLoader(settings, files).load_file("/0").message(), HasSubstr("nested more than 16 deep"));
}

TEST_F(Limits, AStringCannotGrowPastTheLongestArgument) {
  expect(R"(
    CONFIG SET proto-max-bulk-len 1mb -> OK
    SETRANGE k 1048575 v -> 1048576
    APPEND k v -> -ERR string exceeds maximum allowed size...
    SETBIT k 8388608 1 -> -ERR bit offset...
    STRLEN k -> 1048576
  )");
}

TEST_F(Limits, NestedMessagePack) {
  const std::string unpack = R"(return type(cmsgpack.unpack(('\145'):rep(ARGV[1]) .. '\1')))";
  EXPECT_EQ(ask({"EVAL", unpack, "0", "1000"}).bytes, "table");
  EXPECT_THAT(ask({"EVAL", unpack, "0", "1001"}).text(), HasSubstr("nested more than 1,000 deep"));
}

TEST_F(Limits, APositionInALuaTable) {
  for (const char* position : {"-2000000", "2147483648"})
    EXPECT_THAT(ask({"EVAL", "table.insert({}, ARGV[1] + 0, 1)", "0", position}).text(), HasSubstr("out of bounds"));
}

TEST_F(Limits, CodesOfErrors) {
  for (int i = 0; i < 130; ++i) ask({"EVAL", "return redis.error_reply(ARGV[1] .. ' x')", "0", fmt::format("E{}", i)});
  EXPECT_THAT(run("INFO errorstats"), HasSubstr("errorstat_E127:count=1"));
  EXPECT_THAT(run("INFO errorstats"), HasSubstr("errorstat_ERRORSTATS_OVERFLOW:count=2"));
}

TEST_F(Limits, TheSourceOfAScript) {
  EXPECT_THAT(ask({"EVAL", std::string(16 * kMiB + 1, ' '), "0"}).text(), StartsWith("-ERR"));
}

TEST_F(Limits, AStrangerWhoDoesNotReadIsClosedEarly) {
  restart_from("requirepass secret");
  client.wire().window = 0;
  const std::string requests = repeated("x\r\n", 50'000);
  for (int i = 0; i < 10 && !client.is_closed(); ++i) {
    ASSERT_LT(engine->clients.find(client.id())->output.size(), 2 * kMiB);
    client.send_bytes(requests);
  }
  EXPECT_TRUE(client.is_closed());
}

// A matcher that backtracks freely would never get to the end of this test.
TEST_F(Limits, AGlobOfManyStarsIsAnsweredWhereverItIsTaken) {
  const std::string pattern = repeated("a*", 2000) + "b";
  const std::string name(4000, 'a');
  ask({"SET", name, "v"});
  EXPECT_EQ(ask({"KEYS", pattern}).text(), "[]");
  EXPECT_EQ(ask({"SCAN", "0", "MATCH", pattern}).text(), R"(["0" []])");
  connect().ask({"PSUBSCRIBE", pattern});
  EXPECT_EQ(ask({"PUBLISH", name, "m"}).text(), "0");
  EXPECT_EQ(ask({"PUBLISH", name + "b", "m"}).text(), "1");
  ask({"ACL", "SETUSER", "u", "+get", "~" + pattern});
  EXPECT_THAT(ask({"ACL", "DRYRUN", "u", "GET", name}).text(), HasSubstr("no permissions"));
}

}  // namespace
}  // namespace winnow::test
