#include "support/engine_test.h"

namespace winnow::test {
namespace {

class AccessControl : public EngineTest {
 protected:
  // Logs the client named "u" in as a user with these rules.
  void make_user(std::string_view rules) {
    ASSERT_EQ(run(fmt::format("ACL SETUSER u reset on >secret {}", rules)), "OK");
    ASSERT_EQ(client_named("u").run("AUTH u secret"), "OK");
  }
};

TEST_F(AccessControl, CommandsFollowCategoriesNamesAndSubcommands) {
  make_user("~* +@read -hget +client|id +select|1");
  expect(R"(
    u: GET k -> nil
    u: HGET h f -> -NOPERM User u has no permissions to run the 'hget' command
    u: SET k -> -ERR wrong number of arguments for 'set' command
    u: CLIENT ID -> 2
    u: CLIENT LIST -> -NOPERM User u has no permissions to run the 'client|list' command
    u: SELECT 1 -> OK
    u: SELECT 2 -> -NOPERM...
    ACL SETUSER u +hget +nonsense -> -ERR Error in ACL SETUSER modifier '+nonsense': Unknown command or category name in ACL
    ACL DRYRUN u HGET h f -> "User u has no permissions to run the 'hget' command"
  )");
}

TEST_F(AccessControl, EveryCommandOnDataDeclaresItsKeys) {
  for (const KnownCommand& command : engine->commands.all()) {
    const bool names_key =
        command.syntax.starts_with("key") || command.syntax.contains(" key") || command.syntax.starts_with("source");
    EXPECT_TRUE(!names_key || !command.keys.all().empty()) << command.name;
  }
}

TEST_F(AccessControl, KeysAreCheckedWhereverTheyStand) {
  make_user("+@all ~own* %R~read* %W~write*");
  expect(R"~(
    u: SET write1 v -> OK
    u: SET write1 v GET -> -NOPERM No permissions to access a key
    u: COPY read1 write2 -> 0
    u: DEL own1 read1 -> -NOPERM...
    u: ZUNIONSTORE own1 2 own2 other -> -NOPERM...
    u: SORT own1 GET store STORE other -> -NOPERM...
    u: SORT own1 BY other* -> -ERR BY option of SORT denied due to insufficient ACL permissions.
    u: XREADGROUP COUNT 1 GROUP streams own STREAMS other > -> -NOPERM...
    u: GEORADIUS own1 0 0 1 km STORE own2 STOREDIST other -> -NOPERM...
    u: EVAL "return redis.call('get', 'other')" 0 -> -ERR ACL failure in script: No permissions to access a key...
  )~");
  const Resp latest = ask({"ACL", "LOG", "1"}).items.at(0);
  EXPECT_EQ(latest.field("context").bytes + latest.field("object").bytes, "luaother");
}

TEST_F(AccessControl, OneSelectorMustAllowTheWholeCommand) {
  make_user("+mget ~a (+mget ~b) '(+set ~c)'");
  expect(R"(
    u: MGET b -> [nil]
    u: MGET a b -> -NOPERM...
    u: SET c 1 -> OK
    u: SET a 1 -> -NOPERM...
  )");
}

TEST_F(AccessControl, LostRightsApplyToQueuedBlockedAndSubscribedClients) {
  make_user("+@all ~* &news.*");
  expect(R"(
    u: PSUBSCRIBE news.a* -> -NOPERM No permissions to access a channel
    u: MULTI -> OK
    u: GET k -> QUEUED
    ACL SETUSER u -get -> OK
    u: EXEC -> [-NOPERM...
    u: BLPOP q 0 ->
    ACL SETUSER u resetkeys -> OK
    RPUSH q v -> 1
    u: SUBSCRIBE news.a -> -NOPERM No permissions to access a key ["subscribe" "news.a" 1]
    ACL SETUSER u resetchannels -> OK
    v: AUTH u secret -> OK
    ACL DELUSER u -> 1
  )");
  EXPECT_TRUE(client_named("u").is_closed() && client_named("v").is_closed());
}

TEST_F(AccessControl, ArityIsCheckedFirstAndSubcommandsOfClusterCanBeNamed) {
  expect(R"(
    ACL SETUSER u on nopass +cluster -cluster|reset -> OK
    AUTH u any -> OK
    GET -> -ERR wrong number of arguments...
    GET k -> -NOPERM...
    CLUSTER RESET -> -NOPERM...
    CLUSTER SLOTS -> -ERR This instance has cluster support disabled
  )");
}

TEST_F(AccessControl, ValkeysRuleForAllDatabasesIsReadAndANarrowerOneRefused) {
  restart_from("user default on nopass sanitize-payload ~* &* alldbs +@all -module|load");
  EXPECT_EQ(start_failure, "");
  EXPECT_THAT(run("ACL SETUSER u db=1,2"), HasSubstr("cannot limit a user to some databases"));
}

TEST_F(AccessControl, PasswordsAppearInNoLog) {
  run("CONFIG SET slowlog-log-slower-than 0");
  client_named("m").run("MONITOR");
  for (const char* command : {"ACL SETUSER u on >secret", "AUTH u secret2", "HELLO 4 AUTH u secret",
                              "ACL DRYRUN u AUTH secret", "CONFIG SET tls-key-file-pass secret"})
    run(command);
  EXPECT_THAT(client_named("m").take() + run("SLOWLOG GET 100") + run("ACL LOG") + run("ACL LIST"),
              Not(HasSubstr("secret")));
}

TEST_F(AccessControl, TheFileLoadsWholeOrNotAtAll) {
  files.contents["/users.acl"] = "\xef\xbb\xbf# Ours\r\n\r\nuser u\ton >secret ~k* (+get ~x) +@read\r\n";
  restart_from("aclfile /users.acl\nrequirepass admin");
  ASSERT_EQ(run("AUTH admin"), "OK");
  const std::string users = run("ACL LIST");
  ASSERT_EQ(run("ACL SAVE"), "OK");
  ASSERT_EQ(run("ACL LOAD"), "OK");
  EXPECT_EQ(run("ACL LIST"), users);

  files.contents["/users.acl"] = "user v on\nuser w on >two words";
  EXPECT_EQ(run("ACL LOAD"), "-ERR /users.acl, line 2: Error in rule 3: Syntax error");
  EXPECT_EQ(run("ACL LIST"), users);
}

TEST_F(AccessControl, UsersInTheConfigurationSurviveARewrite) {
  restart_from("user u on \">a b\" ~* +get\nuser gone on\nrename-command FLUSHALL \"\"\nrename-command keys k\n");
  expect(R"(
    ACL DELUSER gone -> 1
    ACL SETUSER u +keys -> OK
    CONFIG REWRITE -> OK
  )");
  restart_from(files.contents["/w.conf"]);
  expect(R"(
    ACL USERS -> ["default" "u"]
    FLUSHALL -> -ERR unknown command...
    DEBUG SLEEP 0 -> -ERR DEBUG command not allowed...
    AUTH u "a b" -> OK
    K * -> []
    KEYS * -> -ERR unknown command...
  )");
  restart_from("\nuser u +nonsense");
  EXPECT_THAT(start_failure, StartsWith("/w.conf, line 2: Error in ACL SETUSER modifier '+nonsense'"));
}

}  // namespace
}  // namespace winnow::test
