#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "support/fakes.h"
#include "winnow/base/byte_buffer.h"
#include "winnow/base/glob.h"
#include "winnow/base/histogram.h"
#include "winnow/base/numbers.h"
#include "winnow/base/prefixes.h"
#include "winnow/base/random.h"
#include "winnow/base/scheduler.h"
#include "winnow/base/text.h"

namespace winnow::test {
namespace {

using testing::ElementsAre;
using testing::Optional;

TEST(Numbers, OnlyTheCanonicalSpellingIsAnInteger) {
  EXPECT_EQ(parse_integer("-9223372036854775808"), std::numeric_limits<std::int64_t>::min());
  EXPECT_EQ(parse_integer("0"), 0);
  for (const char* text : {"", "+1", " 1", "1 ", "01", "-0", "1.0", "9223372036854775808", "-", "1e3"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(Numbers, DecimalsRefuseNanAndSpaces) {
  EXPECT_EQ(parse_long_double("1e3"), 1000);
  for (const char* text : {"", "nan", " 1", "1 ", "1x", "1e99999"}) EXPECT_FALSE(parse_long_double(text)) << text;
}

TEST(Glob, MatchesAsRedisDoes) {
  EXPECT_TRUE(glob_matches("h?llo", "hello"));
  EXPECT_TRUE(glob_matches("h*o*", "hello"));
  EXPECT_TRUE(glob_matches("h[a-e]llo", "hello"));
  EXPECT_TRUE(glob_matches("h[e-a]llo", "hello"));
  EXPECT_TRUE(glob_matches("a\\*", "a*"));
  EXPECT_FALSE(glob_matches("a\\*", "ab"));
  EXPECT_FALSE(glob_matches("h[^e]llo", "hello"));
  EXPECT_FALSE(glob_matches("?", ""));
}

TEST(Glob, APatternOfManyStarsEnds) {
  std::string pattern;
  for (int i = 0; i < 2000; ++i) pattern += "a*";
  EXPECT_FALSE(glob_matches(pattern + "b", std::string(5000, 'a')));
  EXPECT_TRUE(glob_matches(pattern, std::string(5000, 'a')));
}

TEST(Words, FollowRedisQuoting) {
  EXPECT_THAT(split_words(R"( a "b c\x41\n" 'd\'e' "" )"), Optional(ElementsAre("a", "b cA\n", "d'e", "")));
  EXPECT_EQ(split_words("\"open"), std::nullopt);
  EXPECT_EQ(split_words("\"a\"b"), std::nullopt);
}

TEST(Words, AnyBytesSurviveQuotingOnOneLine) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string word(random.below(6), '\0');
    for (char& c : word) c = static_cast<char>(random.next());
    const std::string quoted = quote_word(word);
    EXPECT_EQ(quoted.find_first_of("\r\n"), std::string::npos);
    EXPECT_THAT(split_words(quoted), Optional(ElementsAre(word)));
  }
}

TEST(ByteBuffer, BehavesLikeAQueueWhileBorrowing) {
  Random random(2);
  ByteBuffer spare;
  ByteBuffer buffer;
  std::string model;
  for (int round = 0; round < 500; ++round) {
    buffer.borrow(spare);
    const std::string added(random.below(random.one_in(10) ? 300'000 : 100), static_cast<char>(round));
    buffer.append(added);
    model += added;
    const std::size_t taken = random.one_in(3) ? model.size() : random.below(model.size() + 1);
    buffer.consume(taken);
    model.erase(0, taken);
    buffer.give_back(spare);
    ASSERT_EQ(buffer.view(), model);
    ASSERT_EQ(buffer.capacity() == 0, model.empty());
  }
}

TEST(Prefixes, AreThoseThatAPlainSearchFinds) {
  Random random(3);
  const auto word = [&] {
    std::string text(random.below(6), 'a');
    for (char& letter : text) letter = "ab\xff"[random.below(3)];
    return text;
  };
  std::map<std::string, int, std::less<>> names;
  for (int round = 0; round < 500; ++round) {
    if (round % 5 == 0) names[word()];
    const std::string text = word();
    std::vector<std::string> found;
    for_each_prefix_of(text, names, [&](const auto& entry) { found.insert(found.begin(), entry.first); });
    std::vector<std::string> wanted;
    for (const auto& [name, unused] : names) {
      if (text.starts_with(name)) wanted.push_back(name);
    }
    ASSERT_EQ(found, wanted);
  }
}

TEST(SystemClock, GoesOnAsTheKernelsDoes) {
  const SystemClock clock;
  const Nanos start = clock.steady();
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  EXPECT_GE(clock.steady() - start, 2 * kMillisecond);
}

TEST(Histogram, PercentilesAreWithinThreePercent) {
  Histogram histogram;
  for (std::uint64_t value = 1; value <= 100'000; ++value) histogram.record(value);
  EXPECT_NEAR(static_cast<double>(histogram.percentile(50)), 50'000, 1600);
  EXPECT_NEAR(static_cast<double>(histogram.percentile(99)), 99'000, 3100);
}

class SlowJob final : public Job {
 public:
  explicit SlowJob(FakeClock& clock) : clock_(clock) {}
  std::string_view name() const override { return "slow"; }
  bool pending() const override { return steps < 10; }
  void step() override {
    ++steps;
    clock_.advance(kSliceLength / 4);
  }
  int steps = 0;

 private:
  FakeClock& clock_;
};

TEST(Scheduler, JobsTakeSlicesInTurn) {
  FakeClock clock;
  Scheduler scheduler(clock);
  SlowJob first(clock);
  SlowJob second(clock);
  scheduler.add(first);
  scheduler.add(second);

  ASSERT_TRUE(scheduler.run_slice());
  ASSERT_TRUE(scheduler.run_slice());
  EXPECT_EQ(first.steps, 4);
  EXPECT_EQ(second.steps, 4);

  while (scheduler.run_slice()) {
  }
  EXPECT_EQ(first.steps + second.steps, 20);
  EXPECT_EQ(scheduler.records()[0].longest, kSliceLength);
}

}  // namespace
}  // namespace winnow::test
