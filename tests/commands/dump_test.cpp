#include "support/command_generator.h"
#include "support/engine_test.h"
#include "winnow/persistence/payload.h"

namespace winnow::test {
namespace {

using namespace std::string_literals;

class Dumps : public EngineTest {
 protected:
  std::string dump(const std::string& key) { return ask({"DUMP", key}).bytes; }

  std::string restore(const std::string& payload, const std::vector<std::string>& options = {"0", "REPLACE"}) {
    std::vector<std::string> words = {"RESTORE", "k", options[0], payload};
    words.insert(words.end(), options.begin() + 1, options.end());
    return ask(words).text();
  }

  std::string read_back(const std::string& body, std::string_view command, std::uint16_t version = 6) {
    const std::string outcome = restore(seal_payload(body, version));
    return outcome == "OK" ? run(command) : outcome;
  }
};

// A string of under 64 bytes, in RDB.
std::string counted(const std::string& bytes) { return static_cast<char>(bytes.size()) + bytes; }

std::string ziplist(const std::vector<std::string>& items) {
  std::string body;
  std::size_t last_size = 0;
  for (const std::string& item : items) body += static_cast<char>(std::exchange(last_size, item.size() + 1)) + item;
  const auto size = static_cast<std::uint32_t>(body.size() + 11);
  return counted(fmt::format("{}{}{}{}\xff", bytes_of(size), bytes_of(static_cast<std::uint32_t>(size - 1 - last_size)),
                             bytes_of(static_cast<std::uint16_t>(items.size())), body));
}

const std::string kBadData = "-ERR Bad data format";

TEST_F(Dumps, RestoreFollowsItsOptions) {
  run("SET k v");
  const std::string payload = dump("k");
  EXPECT_EQ(run("DUMP missing"), "nil");
  EXPECT_THAT(restore(payload, {"0"}), StartsWith("-BUSYKEY"));
  EXPECT_THAT(restore(payload + "x"), HasSubstr("checksum"));
  EXPECT_THAT(restore(payload, {"-1", "REPLACE"}), HasSubstr("Invalid TTL"));
  EXPECT_THAT(restore(payload, {"0", "FREQ", "256"}), HasSubstr("Invalid FREQ"));
  EXPECT_THAT(restore(payload, {"0", "FREQ", "1", "IDLETIME", "1"}), HasSubstr("syntax"));

  for (const int idle : {1000, 1'000'000}) {
    EXPECT_EQ(restore(payload, {"5000", "REPLACE", "IDLETIME", std::to_string(idle)}), "OK");
    EXPECT_EQ(number("OBJECT IDLETIME k"), idle);
  }
  EXPECT_EQ(run("PTTL k"), "5000");
  run("CONFIG SET maxmemory-policy allkeys-lfu");
  EXPECT_EQ(restore(payload, {"0", "REPLACE", "FREQ", "100"}), "OK");
  EXPECT_EQ(run("OBJECT FREQ k"), "100");
  EXPECT_EQ(run("PTTL k"), "-1");
  EXPECT_EQ(restore(payload, {"1", "REPLACE", "ABSTTL"}), "OK");
  EXPECT_EQ(run("DBSIZE"), "0");
}

TEST_F(Dumps, RestoredFieldsExpireUnread) {
  run("HSETEX h PX 500 FIELDS 1 f v");
  ASSERT_EQ(restore(dump("h")), "OK");
  EXPECT_EQ(run("HPTTL k FIELDS 1 f"), "[500]");
  wait(1000);
  EXPECT_EQ(run("DBSIZE"), "0");
}

TEST_F(Dumps, ReadsTheFormsOfOldVersions) {
  const std::string numbers =
      ziplist({counted("a"), "\xf3", "\xfe\x80", "\xc0\xff\x7f", "\xf0\x00\x00\x80"s, "\xd0\x00\x00\x00\x01"s});
  EXPECT_EQ(read_back("\x0a" + numbers, "LRANGE k 0 -1"), R"(["a" "2" "-128" "32767" "-8388608" "16777216"])");
  EXPECT_EQ(read_back("\x0e\x02" + numbers + numbers, "LLEN k"), "12");
  const std::string pair = ziplist({counted("m"), counted("1.5")});
  EXPECT_EQ(read_back("\x0c" + pair, "ZSCORE k m"), R"("1.5")");
  EXPECT_EQ(read_back("\x0d" + pair, "HGET k m"), R"("1.5")");
  EXPECT_EQ(read_back("\x09" + counted("\x01\x01m\x01\x02v..\xff"), "HGETALL k"), R"(["m" "v"])");
  EXPECT_EQ(read_back("\x03\x02\x01m\xff\x01n" + counted("2.5"), "ZRANGE k 0 -1 WITHSCORES"),
            R"(["m" "-inf" "n" "2.5"])");
}

TEST_F(Dumps, ReadsValkeysFieldDeadlinesOnlyUnderValkeysVersion) {
  const std::string body =
      fmt::format("\x16\x02\x01m\x01v{}\x01n\x01v{}", bytes_of(Millis{4'000'000'000'000}), bytes_of(Millis{-1}));
  EXPECT_EQ(read_back(body, "HPEXPIRETIME k FIELDS 2 m n", 80), "[4000000000000 -1]");
  EXPECT_EQ(read_back(body, "HLEN k", 12), kBadData);
}

TEST_F(Dumps, RefusesWhatNoServerCouldHoldAndKeepsTheKey) {
  run("SET k kept");
  const std::string endless = "\x81\x7f\xff\xff\xff\xff\xff\xff\xff";
  for (const std::string& body :
       {""s, "\x02\x00"s, "\x02\x02\x01m\x01m"s, "\x04\x02\x01m\x01v\x01m\x01w"s, "\x00\x01vv"s, "\x07\x00"s,
        "\x05\x01\x01m" + std::string(8, '\xff'), "\x01" + endless, "\x00\xc3\x01"s + endless + "x",
        "\x0d" + ziplist({counted("m")})}) {
    EXPECT_EQ(read_back(body, "PING"), kBadData) << testing::PrintToString(body);
  }
  EXPECT_EQ(run("GET k"), R"("kept")");
}

TEST_F(Dumps, ADamagedPayloadIsRefusedOrGivesASoundValue) {
  Random random(5);
  int refused = 0;
  int accepted = 0;
  for (const char* group : {"list", "hash", "set", "sorted-set", "stream"}) {
    CommandGenerator generator(3, group, "");
    for (int i = 0; i < 1500; ++i) {
      run("MULTI");
      ask(generator.next());
      run("EXEC");
      std::string body = dump("a");
      if (body.empty()) continue;
      ASSERT_EQ(restore(body), "OK");
      body.resize(body.size() - 10);
      body[random.below(body.size())] = static_cast<char>(random.next());
      const std::string outcome = restore(seal_payload(body, 12));
      ++(outcome == kBadData ? refused : accepted);
      // Its fields may all be overdue.
      const std::string again = dump("k");
      ASSERT_TRUE(again.empty() || restore(again) == "OK");
    }
    run("FLUSHALL");
  }
  EXPECT_GT(refused, 500);
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace winnow::test
