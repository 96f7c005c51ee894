#include "support/engine_test.h"

namespace winnow::test {
namespace {

class Scripts : public EngineTest {
 protected:
  std::string eval(const std::string& source) { return ask({"EVAL", source, "0"}).text(); }
};

TEST_F(Scripts, ALockIsReleasedOnlyByItsHolder) {
  expect(R"~(
    SET lock me NX PX 30000 -> OK
    SCRIPT LOAD "if redis.call('get',KEYS[1]) == ARGV[1] then return redis.call('del',KEYS[1]) else return 0 end" -> "...
    EVAL "if redis.call('get',KEYS[1]) == ARGV[1] then return redis.call('del',KEYS[1]) else return 0 end" 1 lock you -> 0
    EVAL "if redis.call('get',KEYS[1]) == ARGV[1] then return redis.call('del',KEYS[1]) else return 0 end" 1 lock me -> 1
    SCRIPT LOAD "return 1" -> "e0e1f9fabfc9d4800c877a703b823ac0578ff8db"
    EVALSHA E0E1F9FABFC9D4800C877A703B823AC0578FF8DB 0 -> 1
    SCRIPT FLUSH -> OK
    EVALSHA e0e1f9fabfc9d4800c877a703b823ac0578ff8db 0 -> -NOSCRIPT...
  )~");
}

TEST_F(Scripts, ValuesConvertAsInRedis) {
  EXPECT_EQ(eval("return {42.9, tostring(10/2), true, false, {1, 2, nil, 4}, redis.call('get', 'missing') == false}"),
            R"([42 "5" 1 nil [1 2] 1])");
  EXPECT_EQ(
      eval("redis.call('set', 'n', 7368330315821057) return {redis.call('get', 'n'), tostring(7368330315821057)}"),
      R"(["7368330315821057" "7.3683303158211e+15"])");
  EXPECT_EQ(eval("return redis.call('hincrby', 'h', 'f', 100000000)"), "100000000");
  EXPECT_EQ(eval("return redis.error_reply('MY line\\r\\n+OK')"), "-MY line  +OK");
  run("ZADD z 1.5 m");
  run("HELLO 3");
  EXPECT_EQ(eval("return redis.call('zrange', 'z', 0, 0, 'withscores')"), R"(["m" "1.5"])");
  EXPECT_EQ(eval("redis.setresp(3) return {redis.call('zscore', 'z', 'm'), redis.call('hgetall', 'h'), true}"),
            R"([,1.5 %["f" "100000000"] #t])");
}

TEST_F(Scripts, AnErrorNamesItsLineAndLeavesEarlierWrites) {
  EXPECT_THAT(eval("redis.call('set', 'k', 'v')\nredis.call('incr', 'k')"),
              testing::MatchesRegex("-ERR value is not an integer.* script: [0-9a-f]{40}, on @user_script:2."));
  EXPECT_EQ(info("errorstat_ERR"), "count=1");
  EXPECT_EQ(eval("return {pcall(redis.call, 'nonsense')}"), R"([nil "ERR Unknown Redis command called from script"])");
  EXPECT_THAT(eval("return +"), StartsWith("-ERR Error compiling script (new function): user_script:1:"));
  EXPECT_THAT(eval("error({})"), StartsWith("-ERR unknown error"));
  EXPECT_EQ(run("GET k"), "\"v\"");
}

TEST_F(Scripts, HaveRedisLibraries) {
  EXPECT_EQ(
      eval(
          R"(return {cjson.encode({}), cjson.encode({1, 'a/"', {x = 1/3}}), 'n' .. cjson.decode('{"a":[null,101]}').a[2]})"),
      R"(["{}" "[1,\"a\\/\\\"\",{\"x\":0.33333333333333}]" "n101"])");
  EXPECT_EQ(eval("return {cmsgpack.pack({1, -200, 'ab'}, 0.5), cmsgpack.unpack(cmsgpack.pack({k = {2^40}})).k[1]}"),
            R"(["\x93\x01\xd1\xff8\xa2ab\xca?\x00\x00\x00" 1099511627776])");
  EXPECT_EQ(eval("return {struct.pack('>hBc0', -2, 2, 'ab'), struct.size('!4 b i'), struct.unpack('>hBc0', "
                 "'\\255\\254\\2ab')}"),
            R"(["\xff\xfe\x02ab" 8 -2 "ab" 6])");
  EXPECT_EQ(eval("return {bit.band(0xff, 0x1f), bit.arshift(-8, 1), bit.tohex(65535, -2147483648), "
                 "redis.sha1hex(''):sub(1, 6)}"),
            R"([31 -4 "0000FFFF" "da39a3"])");
}

TEST_F(Scripts, ReachNothingOutside) {
  for (const char* name :
       {"io", "package", "debug", "require", "loadfile", "dofile", "print", "setfenv", "getfenv", "newproxy"}) {
    EXPECT_THAT(eval(fmt::format("return {}", name)), HasSubstr("nonexistent global variable")) << name;
  }
  EXPECT_EQ(eval("local names = {} for name in pairs(os) do names[#names + 1] = name end return names"),
            R"(["clock"])");
  EXPECT_EQ(eval("local code = string.dump(function() end) local once = {code} "
                 "return {loadstring(code) == nil, load(function() return table.remove(once) end) == nil, "
                 "loadstring('return 7')()}"),
            "[1 1 7]");
}

TEST_F(Scripts, ChangeNothingThatTheyShare) {
  for (const char* attempt :
       {"x = 1", "redis.call = 1", "rawset(_G, 'x', 1)", "rawset(string, 'len', 1)", "table.insert(math, 1)",
        "setmetatable(cjson, {})", "getmetatable('').__index.len = 1", "getmetatable('').__index = {}",
        "getmetatable(_G).__index.x = 1", "rawget(_G, 'table').insert = 1", "select(2, pairs(redis)).call = 1",
        "getmetatable(redis).__index = 1", "loadstring('x = 1')()"}) {
    EXPECT_THAT(eval(attempt), HasSubstr("Attempt to modify a readonly table")) << attempt;
  }
  eval("cjson.encode_number_precision(1)");
  EXPECT_EQ(eval("return cjson.encode(123)"), "\"123\"");
}

TEST_F(Scripts, ThatOverreachFailAndLeaveTheServerSound) {
  ASSERT_EQ(run("CONFIG SET script-memory-limit 8mb"), "OK");
  for (const char* attempt :
       {"local t = {} for i = 1, 1e9 do t[i] = 'x' .. i end", "local function f() return 1 + f() end f()",
        "return string.rep('x', 2^31)", "return unpack({}, -2^31, 2^31 - 1)",
        "return string.find(('a'):rep(1e5), ('a?'):rep(1e5))", "return cjson.decode(('['):rep(1e5))",
        "local t = {} t[1] = t return cjson.encode(t)", "return cmsgpack.unpack(('\\145'):rep(1e5))",
        R"lua(return cmsgpack.unpack('\221\255\255\255\255'))lua", "return struct.pack('i99999999999', 1)",
        "return struct.unpack('bc0', '\\255')", "local t = {} t[1] = t t[2] = t return t",
        "return loadstring('return ' .. ('('):rep(1e4))()", "local function f() return ('x'):gsub('.', f) end f()",
        "table.insert({}, -2^31, 1)"}) {
    EXPECT_THAT(eval(attempt), StartsWith("-ERR")) << attempt;
    EXPECT_EQ(eval("return #('x'):rep(1e6)"), "1000000") << attempt;
  }
}

TEST_F(Scripts, AsJobQueuesWriteThemRunInsideATransaction) {
  expect(R"~(
    MULTI -> OK
    EVAL "redis.replicate_commands() return redis.call('INCR', 'undeclared')" 0 -> QUEUED
    EXEC -> [1]
  )~");
}

TEST_F(Scripts, PackNumbersAtTheEndsOfTheIntegersWithoutLoss) {
  for (const char* number : {"2^63", "2^64", "-2^63", "2^63 + 2048", "2^64 + 4096", "0.1"})
    EXPECT_EQ(eval(fmt::format("return cmsgpack.unpack(cmsgpack.pack({0})) == {0}", number)), "1") << number;
}

TEST_F(Scripts, FromEvalAreForgottenButLoadedOnesStay) {
  const std::string kept = ask({"SCRIPT", "LOAD", "return 'kept'"}).bytes;
  for (int i = 0; i < 700; ++i) eval(fmt::format("return {}", i));
  EXPECT_EQ(info("number_of_cached_scripts"), "501");
  EXPECT_EQ(ask({"EVALSHA", kept, "0"}).bytes, "kept");
}

TEST_F(Scripts, FollowRedisAtTheMemoryLimit) {
  run("MSET a 1 b 2");
  run("CONFIG SET maxmemory 1");
  EXPECT_THAT(eval("redis.call('set', 'k', 1)"), StartsWith("-OOM"));
  EXPECT_THAT(eval("#!lua\nreturn 1"), StartsWith("-OOM"));
  EXPECT_EQ(eval("#!lua flags=no-writes\nreturn redis.call('get', 'a')"), "\"1\"");
  EXPECT_EQ(eval("redis.call('del', 'a') return redis.call('set', 'k', 1)"), "OK");
  EXPECT_THAT(run("EVAL_RO \"redis.call('del', 'b')\" 0"), HasSubstr("not allowed from read-only scripts"));
}

TEST_F(Scripts, ThatWriteMuchAreFollowedByAsMuchEviction) {
  run("CONFIG SET maxmemory 1mb maxmemory-policy allkeys-lru");
  runs_jobs = false;
  for (int round = 0; round < 100; ++round)
    eval(fmt::format("for i = 1, 50 do redis.call('set', '{}:' .. i, ('v'):rep(1000)) end", round));
  EXPECT_LT(engine->cache.heap.used(), kMiB + 100'000);
}

TEST_F(Scripts, ThatRunLongLetOthersKillThemUnlessTheyHaveWritten) {
  run("CONFIG SET busy-reply-threshold 5");
  TestClient other = connect();
  clock.cost_of_a_look = kMillisecond;
  bool has_asked = false;
  host.while_busy = [&] {
    if (!std::exchange(has_asked, true)) other.wire().to_server = "GET k\r\nSCRIPT KILL\r\n";
  };
  EXPECT_THAT(eval("while true do pcall(function() while true do end end) end"),
              StartsWith("-ERR Script killed by user"));
  EXPECT_THAT(other.take(), testing::MatchesRegex("-BUSY .* OK"));

  has_asked = false;
  EXPECT_EQ(eval("redis.call('set', 'k', 'v', 'px', 1) for i = 1, 2e6 do end return redis.call('pttl', 'k')"), "1");
  EXPECT_THAT(other.take(), testing::MatchesRegex("-BUSY .* -UNKILLABLE .*"));
}

TEST_F(Scripts, WakeWaitersOnlyAtTheirEndAndFeedTracking) {
  expect(R"~(
    a: BLPOP q 0 ->
    HELLO 3 -> %...
    CLIENT TRACKING ON -> OK
    EVAL "redis.call('rpush', 'q', 1, 2) redis.call('get', 'k') return redis.call('lpop', 'q')" 0 -> "1"
    a: SET k v -> ["q" "2"] OK
    PING -> >["invalidate" ["k"]] PONG
  )~");
}

TEST_F(Scripts, CanBeSwitchedOff) {
  restart_from("enable-scripting no");
  for (const char* command : {"EVAL 'return 1' 0", "SCRIPT LOAD 'return 1'", "FCALL f 0", "FUNCTION LOAD x"})
    EXPECT_THAT(run(command), HasSubstr("switched off"));
}

TEST_F(Scripts, InLibrariesLoadWholeOrNotAtAll) {
  expect(R"~(
    FUNCTION LOAD "#!lua name=a\nredis.register_function('add', function(keys, args) return redis.call('incrby', keys[1], args[1]) end)" -> "a"
    FCALL ADD 1 n 5 -> 5
    FCALL_RO add 1 n 5 -> -ERR Can not execute a script with write flag using *_ro command.
    FUNCTION LOAD "#!lua name=b\nredis.register_function('new', function() end) redis.register_function('add', function() end)" -> -ERR Function add already exists
    FUNCTION LOAD REPLACE "#!lua name=a\nredis.call('ping')" -> -ERR Error registering functions...
    FCALL new 0 -> -ERR Function not found
  )~");
  std::string dump = ask({"FUNCTION", "DUMP"}).bytes;
  run("FUNCTION FLUSH");
  EXPECT_EQ(ask({"FUNCTION", "RESTORE", dump}).text(), "OK");
  EXPECT_EQ(run("FCALL add 1 n 1"), "6");
  dump[9] ^= 1;
  EXPECT_THAT(ask({"FUNCTION", "RESTORE", dump, "FLUSH"}).text(), HasSubstr("checksum"));
}

}  // namespace
}  // namespace winnow::test
