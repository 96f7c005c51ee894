#include "winnow/values/common_subsequence.h"

#include <gtest/gtest.h>

#include "winnow/base/random.h"

namespace winnow::test {
namespace {

std::size_t length_by_plain_table(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  for (const char c : first) {
    const std::vector<std::size_t> above = row;
    for (std::size_t j = 0; j < second.size(); ++j) {
      row[j + 1] = c == second[j] ? above[j] + 1 : std::max(row[j], above[j + 1]);
    }
  }
  return row.back();
}

TEST(CommonSubsequence, IsCommonAndAsLongAsAPlainTableFinds) {
  Random random(7);
  const auto random_text = [&] {
    std::string text(random.below(200), '\0');
    for (char& c : text) c = static_cast<char>('a' + random.below(4));
    return text;
  };
  for (int round = 0; round < 200; ++round) {
    const std::string first = random_text();
    const std::string second = random_text();
    std::size_t length = 0;
    CommonRun later{first.size(), second.size(), 0};
    for (const CommonRun& run : longest_common_subsequence(first, second)) {
      ASSERT_EQ(first.substr(run.in_first, run.length), second.substr(run.in_second, run.length));
      ASSERT_LE(run.in_first + run.length, later.in_first);
      ASSERT_LE(run.in_second + run.length, later.in_second);
      length += run.length;
      later = run;
    }
    ASSERT_EQ(length, length_by_plain_table(first, second));
  }
}

}  // namespace
}  // namespace winnow::test
