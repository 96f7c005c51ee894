#include "support/engine_test.h"

namespace winnow::test {
namespace {

using Strings = EngineTest;

TEST_F(Strings, SetHonoursItsOptions) {
  expect(R"(
    SET k 1 XX -> nil
    SET k 1 NX EX 100 -> OK
    SET k 2 NX GET -> "1"
    SET k 3 KEEPTTL GET -> "1"
    TTL k -> 100
    SET k 4 -> OK
    TTL k -> -1
    SET k 5 NX XX -> -ERR syntax error
    SET k 5 EX 1 PX 1 -> -ERR syntax error
    SET k 5 EX x -> -ERR value is not an integer or out of range
    SET k 5 PXAT 1 -> OK
    EXISTS k -> 0
  )");
}

TEST_F(Strings, WritesAndDeletesCanDependOnTheValue) {
  expect(R"(
    SET k new IFEQ old -> nil
    SET k old IFNE other -> OK
    SET k "Hello world" IFEQ old -> OK
    DIGEST k -> "b6acb9d84a38ff74"
    SET k x IFDNE b6acb9d84a38ff74 -> nil
    SET k x IFDEQ b6acb9d84a38ff74 -> OK
    DELEX k IFEQ y -> 0
    DELIFEQ k y -> 0
    DELEX k IFNE y -> 1
    SET k x -> OK
    DELIFEQ k x -> 1
  )");
}

TEST_F(Strings, SeveralKeysAtOnce) {
  expect(R"(
    MSETNX m 1 m 2 -> 1
    MSETNX m 3 n 4 -> 0
    MSET a 1 b -> -ERR wrong number of arguments for 'mset' command
    MSETEX 2 a 1 b 2 NX EX 50 -> 1
    MSETEX 2 a 9 c 9 XX -> 0
    MGET m n a b c -> ["2" nil "1" "2" nil]
    TTL b -> 50
  )");
}

TEST_F(Strings, GettersThatAlsoWrite) {
  expect(R"(
    SETEX k 10 a -> OK
    GETEX k PX 500 -> "a"
    PTTL k -> 500
    GETEX k PERSIST -> "a"
    GETSET k b -> "a"
    SETNX k c -> 0
    GETDEL k -> "b"
    GETDEL k -> nil
  )");
}

TEST_F(Strings, RangesClampAndPad) {
  expect(R"(
    SETRANGE k 5 "" -> 0
    EXISTS k -> 0
    SETRANGE k 2 ab -> 4
    APPEND k cd -> 6
    GET k -> "\x00\x00abcd"
    GETRANGE k -3 100 -> "bcd"
    GETRANGE k -1 -2 -> ""
    SETRANGE k -1 x -> -ERR offset is out of range
    SETRANGE k 536870912 x -> -ERR string exceeds maximum allowed size (proto-max-bulk-len)
    SETRANGE k 9223372036854775807 x -> -ERR string exceeds maximum allowed size (proto-max-bulk-len)
  )");
}

TEST_F(Strings, CountersCheckForOverflow) {
  expect(R"(
    INCRBY n 9223372036854775807 -> 9223372036854775807
    INCR n -> -ERR increment or decrement would overflow
    DECRBY n -9223372036854775808 -> -ERR decrement would overflow
    SET n " 1" -> OK
    INCR n -> -ERR value is not an integer or out of range
    INCRBYFLOAT f 1.5e2 -> "150"
    INCRBYFLOAT f 0.25 -> "150.25"
    INCRBYFLOAT g inf -> -ERR increment would produce NaN or Infinity
    EXISTS g -> 0
  )");
}

TEST_F(Strings, FloatsAreAddedAtTheMachinesLongestPrecision) {
  run("SET f 128");
  const bool is_x86 = std::numeric_limits<long double>::digits == 64;
  EXPECT_EQ(ask({"INCRBYFLOAT", "f", "0.1"}).bytes, is_x86 ? "128.10000000000000001" : "128.1");
}

TEST_F(Strings, BitOpComparesItsFirstSourceWithTheOthers) {
  run(R"(MSET a "\x0f\x01" b "\x33" c "\x55")");
  for (const auto& [operation, result] :
       {std::pair("DIFF", "8 1"), {"DIFF1", "112 0"}, {"ANDOR", "7 0"}, {"ONE", "104 1"}}) {
    EXPECT_EQ(run(fmt::format("BITOP {} d a b c", operation)), "2");
    EXPECT_EQ(run("BITFIELD d GET u8 0 GET u8 8"), fmt::format("[{}]", result)) << operation;
  }
}

TEST_F(Strings, BitOpAgreesWithAPlainLoopOnStringsOfAnyLengths) {
  Random random(6);
  for (int round = 0; round < 100; ++round) {
    std::vector<std::string> words = {"BITOP", "XOR", "result"};
    std::string expected;
    for (int source = 0; source <= round % 5; ++source) {
      std::string bytes(1 + random.below(6000), ' ');
      expected.resize(std::max(expected.size(), bytes.size()));
      for (std::size_t at = 0; at < bytes.size(); ++at) {
        bytes[at] = static_cast<char>(random.next());
        expected[at] = static_cast<char>(expected[at] ^ bytes[at]);
      }
      ask({"SET", words.emplace_back(std::to_string(source)), bytes});
    }
    ask(words);
    ASSERT_TRUE(ask({"GET", "result"}).bytes == expected) << "round " << round;
  }
}

TEST_F(Strings, BitCountAgreesWithAPlainCountInAnyRange) {
  Random random(5);
  std::string bytes(20'000, ' ');
  for (char& byte : bytes) byte = static_cast<char>(random.next() | random.next());
  ask({"SET", "k", bytes});
  for (int i = 0; i < 50; ++i) {
    const std::size_t first = random.below(bytes.size());
    const std::size_t last = first + random.below(bytes.size() - first);
    std::int64_t ones = 0;
    for (std::size_t at = first; at <= last; ++at) ones += std::popcount(static_cast<unsigned char>(bytes[at]));
    EXPECT_EQ(number(fmt::format("BITCOUNT k {} {}", first, last)), ones);
  }
}

TEST_F(Strings, AKeyNamedLikeAnOptionOfBitFieldIsStillOnlyRead) {
  expect(R"(
    ACL SETUSER reader on nopass %R~* +bitfield -> OK
    reader: AUTH reader any -> OK
    reader: BITFIELD set GET u8 0 -> [0]
    reader: BITFIELD set SET u8 0 1 -> -NOPERM...
  )");
}

TEST_F(Strings, IncrExKeepsWithinBounds) {
  expect(R"(
    INCREX n BYINT 4 UBOUND 5 EX 10 ENX -> [4 4]
    INCREX n BYINT 4 UBOUND 5 -> [4 0]
    INCREX n BYINT 4 UBOUND 5 SATURATE EX 99 ENX -> [5 1]
    TTL n -> 10
    INCREX n BYFLOAT 0.5 -> ["5.5" "0.5"]
  )");
}

TEST_F(Strings, LcsReportsTextLengthOrPlaces) {
  expect(R"(
    MSET a ohmytext b mynewtext -> OK
    LCS a b -> "mytext"
    LCS a b LEN -> 6
    LCS a b IDX MINMATCHLEN 4 WITHMATCHLEN -> ["matches" [[[4 7] [5 8] 4]] "len" 6]
  )");
}

TEST_F(Strings, EditsAgreeWithAModelAcrossEverySizeOfKeyAndValue) {
  Random random(9);
  std::map<std::string, std::string> model;
  for (int round = 0; round < 3000; ++round) {
    const std::string key(std::array{0U, 5U, 1022U, 1023U, 20'000U}[random.below(5)], 'k');
    const std::string text(1 + random.below(random.one_in(4) ? 20'000 : 40), static_cast<char>('a' + round % 26));
    std::string& value = model[key];
    if (const std::uint64_t choice = random.below(4); choice == 0) {
      ask({"SET", key, value = text});
    } else if (choice == 1) {
      ask({"APPEND", key, text});
      value += text;
    } else if (choice == 2) {
      const std::size_t offset = random.below(value.size() + 100);
      ask({"SETRANGE", key, std::to_string(offset), text});
      value.resize(std::max(value.size(), offset + text.size()));
      value.replace(offset, text.size(), text);
    } else {
      random.one_in(2) ? ask({"EXPIRE", key, "100"}) : ask({"PERSIST", key});
    }
    ASSERT_EQ(ask({"GET", key}).bytes, value);
  }
  run("FLUSHALL");
  EXPECT_EQ(engine->cache.heap.used(), Heap::used_when_empty());
}

}  // namespace
}  // namespace winnow::test
