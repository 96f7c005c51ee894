// Long strings are sent from where they are stored, so whatever happens to them before that must not show.

#include "support/engine_test.h"

namespace winnow::test {
namespace {

class LongRepliesTest : public EngineTest {
 protected:
  std::string random_text(std::size_t size) {
    std::string text(size, ' ');
    for (std::size_t at = 0; at < size; at += 7) text[at] = static_cast<char>('a' + random.below(26));
    return text;
  }
  static std::string bulk(std::string_view text) { return fmt::format("${}\r\n{}\r\n", text.size(), text); }

  // What a new client gets for these requests, when it reads so many bytes at a time.
  std::string replies_to(std::string_view requests, std::size_t window) {
    TestClient reader = connect();
    reader.wire().window = window;
    reader.send_bytes(requests);
    std::string replies;
    for (std::string more; !(more = reader.take_bytes()).empty(); settle()) replies += more;
    return replies;
  }

  Random random{11};
};

TEST_F(LongRepliesTest, ShowAValueAsItWasWhateverFollowsInThePipeline) {
  const std::pair<std::string, std::string> sequels[] = {
      {"SETRANGE k 80000 changed", ":100000\r\n"},
      {"SETBIT k 640008 1", ":0\r\n"},
      {"BITOP NOT k k\r\nBITOP NOT other k", ":100000\r\n:100000\r\n"},
      {"DEL k\r\nSETRANGE other 99999 x", ":1\r\n:100000\r\n"},
      {"RENAME k other\r\nSETRANGE other 80000 changed", "+OK\r\n:100000\r\n"},
      {"SETRANGE k 199999 x\r\nSETRANGE other 99999 x", ":200000\r\n:100000\r\n"},
      {"EVAL \"return redis.call('SETRANGE', 'k', 80000, 'changed')\" 0", ":100000\r\n"},
      {"FLUSHALL\r\nSETRANGE other 99999 x", "+OK\r\n:100000\r\n"},
  };
  for (const auto& [sequel, reply] : sequels) {
    run("FLUSHALL");
    const std::string text = random_text(100'000);
    ask({"SET", "k", text});
    EXPECT_TRUE(replies_to("GET k\r\nGET k\r\n" + sequel + "\r\n", 30'000) == bulk(text) + bulk(text) + reply)
        << sequel;
  }
}

TEST_F(LongRepliesTest, KeepAReplacedValueAsTheirClientsBufferUntilTheLastIsSentOrClosed) {
  const std::string text = random_text(kMiB);
  ask({"SET", "k", text});
  const PageHeap& pages = engine->cache.heap.pages();
  const std::size_t active = pages.active_bytes();
  const std::size_t used = data_bytes();
  TestClient patient = connect();
  TestClient doomed = connect();
  for (TestClient* reader : {&patient, &doomed}) {
    reader->wire().window = 1000;
    reader->send_bytes("GET k\r\n");
  }
  EXPECT_EQ(pages.active_bytes(), active);
  EXPECT_GE(engine->budget.total(), 2 * kMiB);

  run("SETRANGE k 500000 changed");
  EXPECT_EQ(run("GETRANGE k 500000 500006"), "\"changed\"");
  EXPECT_EQ(data_bytes(), used);
  patient.wire().window = kGiB;
  settle();
  EXPECT_TRUE(patient.take_bytes() == bulk(text));
  EXPECT_EQ(pages.active_bytes(), active + kMiB);

  run(fmt::format("CLIENT KILL ID {}", doomed.id()));
  EXPECT_EQ(pages.active_bytes(), active);
  EXPECT_EQ(engine->budget.total(), 0);
}

TEST_F(LongRepliesTest, ReachScriptsAndOutliveTheCommandThatRemovesTheirValue) {
  const std::string first = random_text(100'000);
  const std::string second = random_text(100'000);
  ask({"SET", "k", first});
  EXPECT_TRUE(ask({"EVAL", "return redis.call('GET', 'k')", "0"}).bytes == first);
  EXPECT_TRUE(ask({"SET", "k", second, "GET"}).bytes == first);
  EXPECT_TRUE(replies_to("GETDEL k\r\nSETRANGE other 99999 x\r\n", kGiB) == bulk(second) + ":100000\r\n");
}

TEST_F(LongRepliesTest, ThatAreSkippedLeaveTheOthersWhole) {
  const std::string kept = random_text(50'000);
  ask({"MSET", "skipped", random_text(100'000), "kept", kept});
  EXPECT_TRUE(replies_to("GET kept\r\nCLIENT REPLY SKIP\r\nGET skipped\r\nGET kept\r\n", kGiB) ==
              bulk(kept) + bulk(kept));
}

TEST_F(LongRepliesTest, AreWholeBeforeTheLinkGoesToReplication) {
  const std::string text = random_text(100'000);
  ask({"SET", "k", text});
  EXPECT_TRUE(replies_to("GET k\r\nPSYNC ? -1\r\n", 70'000).starts_with(bulk(text)));
}

TEST_F(LongRepliesTest, FillWholeWritesOnlyForAClientThatKeepsUp) {
  ask({"SET", "k", random_text(100'000)});
  std::string requests;
  for (int i = 0; i < 100; ++i) requests += "GET k\r\n";
  replies_to(requests, kGiB);
  EXPECT_LT(info_number("total_writes_processed"), 10);

  TestClient slow = connect();
  slow.wire().window = 200'000;
  slow.send_bytes(requests);
  for (; !slow.take_bytes().empty(); settle()) ASSERT_LT(engine->budget.total(), kMiB);
}

TEST_F(LongRepliesTest, ArriveWholeHoweverLittleEachWriteTakes) {
  std::vector<std::string> texts;
  for (const std::size_t size : {10UL, 32 * kKiB, 100'000UL, 700'000UL, 2 * kMiB - 5, 2 * kMiB + 5}) {
    texts.push_back(random_text(size));
    ask({"SET", std::to_string(texts.size() - 1), texts.back()});
  }
  for (int round = 0; round < 30; ++round) {
    std::string requests;
    std::string expected;
    for (int i = 0; i < 3; ++i) {
      const std::size_t first = random.below(texts.size());
      const std::size_t second = random.below(3);
      requests += fmt::format("GETEX {0}\r\nMULTI\r\nMGET {1} none {1}\r\nEXEC\r\n", first, second);
      expected +=
          fmt::format("{0}+OK\r\n+QUEUED\r\n*1\r\n*3\r\n{1}$-1\r\n{1}", bulk(texts[first]), bulk(texts[second]));
    }
    const std::size_t window = 5000 + random.below(std::uint64_t{10'000} << round % 10);
    ASSERT_TRUE(replies_to(requests, window) == expected) << requests << "in writes of " << window;
  }
}

}  // namespace
}  // namespace winnow::test
