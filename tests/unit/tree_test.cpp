#include "winnow/containers/tree.h"

#include <deque>
#include <map>
#include <set>

#include "support/value_test.h"
#include "winnow/values/scored_set.h"

namespace winnow::test {
namespace {

using TreeTest = ValueTest;

TEST_F(TreeTest, AgreesWithADequeUnderEditsAnywhere) {
  static constexpr Tree::Traits kSmallLeaves{64, nullptr};
  Tree& tree = make<Tree>(kSmallLeaves);
  std::deque<std::string> model;
  const auto somewhere = [&](std::size_t last) {
    return random.one_in(3) ? 0 : random.one_in(2) ? last : random.below(last + 1);
  };

  for (const std::uint64_t percent_inserts : {97U, 97U, 50U, 10U, 80U, 0U}) {
    for (int i = 0; i < 7000; ++i) {
      if (model.empty() || random.below(100) < percent_inserts) {
        const std::size_t rank = somewhere(model.size());
        tree.insert(rank, {*model.insert(model.begin() + static_cast<std::ptrdiff_t>(rank), random_text())});
      } else if (const std::size_t rank = somewhere(model.size() - 1); random.one_in(4)) {
        Tree::Cursor at = tree.at(rank);
        ASSERT_TRUE(at.rank() == rank && at.record().first == model[rank]);
        tree.replace(at, {model[rank] = random_text()});
      } else {
        const std::size_t count = std::min<std::size_t>(model.size() - rank, random.one_in(500) ? 400 : 1);
        tree.erase(rank, count);
        model.erase(model.begin() + static_cast<std::ptrdiff_t>(rank),
                    model.begin() + static_cast<std::ptrdiff_t>(rank + count));
      }
    }
    compact();
    std::deque<std::string> listed;
    const Tree::Cursor middle = tree.at(random.below(model.size() + 1));
    tree.visit_forwards(middle, [&](const Record& record) { return listed.emplace_back(record.first), true; });
    tree.visit_backwards(middle, [&](const Record& record) { return listed.emplace_front(record.first), true; });
    ASSERT_TRUE(listed == model && tree.size() == model.size());
  }
}

TEST_F(TreeTest, GrowthAtEitherEndLeavesFullLeaves) {
  static constexpr Tree::Traits kRoomyLeaves{1024, nullptr};
  Tree& tree = make<Tree>(kRoomyLeaves);
  for (int i = 0; i < 64'000; ++i) tree.insert(i % 2 == 0 ? 0 : tree.size(), {"item"});
  EXPECT_LE(tree.leaf_count(), 64'000 / 32 + 2);
  EXPECT_LE(tree.node_count(), tree.leaf_count() / 28);
}

TEST_F(TreeTest, AScoredSetAgreesWithAModelThroughTiesAndLongCommonPrefixes) {
  ScoredSet& set = make<ScoredSet>(context);
  std::map<std::string, double> scores;
  std::set<std::pair<double, std::string>> order;

  for (const std::uint64_t percent_sets : {95U, 95U, 60U, 5U, 70U}) {
    for (int i = 0; i < 15'000; ++i) {
      const std::uint64_t number = random.below(20'000);
      const std::string member = std::string(number % 500 == 0 ? 1500 : number % 2 * 24, 'p') + std::to_string(number);
      const std::optional<ScoredSet::Found> found = set.find(member);
      ASSERT_EQ(found.has_value(), scores.contains(member));
      if (found) {
        ASSERT_EQ(order.erase({found->score, member}), 1);
      }
      if (random.below(100) < percent_sets) {
        const double score = scores[member] = random.one_in(2) ? 1 : static_cast<double>(random.below(1000)) / 7 - 70;
        set.set({member, score});
        order.emplace(score, member);
      } else {
        ASSERT_EQ(set.erase(member), scores.erase(member) == 1);
      }
    }
    set.erase(0, 100);
    for (int i = 0; i < 100; ++i) scores.erase(order.extract(order.begin()).value().second);
    compact();

    std::size_t rank = 0;
    for (const auto& [score, member] : order) ASSERT_EQ(set.rank_of(set.find(member).value(), member), rank++);
    std::map<std::string, double> scanned;
    set.scan(0, std::numeric_limits<std::size_t>::max(),
             [&](const Scored& item) { scanned.emplace(item.member, item.score); });
    ASSERT_TRUE(scanned == scores && set.size() == rank);
  }
}

TEST_F(TreeTest, AScoredSetTellsApartMembersWhoseHashesCollide) {
  std::map<std::uint32_t, std::string> by_print;
  std::pair<std::string, std::string> twins;
  for (int i = 0; twins.first.empty(); ++i) {
    const std::string member = std::to_string(i);
    const auto [earlier, is_new] = by_print.emplace(static_cast<std::uint32_t>(hasher(member)), member);
    if (!is_new) twins = {earlier->second, member};
  }

  ScoredSet& set = make<ScoredSet>(context);
  for (int i = 0; i < 300; ++i) set.insert({fmt::format("other{}", i), static_cast<double>(i)});
  set.insert({twins.first, 0});
  EXPECT_FALSE(set.find(twins.second));
  for (int i = 0; i < 3000; ++i) {
    const double score = static_cast<double>(random.below(300));
    const double other_score = set.find(twins.first).value().score;
    set.set({twins.second, score});
    set.set({fmt::format("other{}", random.below(300)), static_cast<double>(random.below(300))});
    ASSERT_EQ(set.find(twins.second).value().score, score);
    ASSERT_EQ(set.find(twins.first).value().score, other_score);
    std::swap(twins.first, twins.second);
  }
}

}  // namespace
}  // namespace winnow::test
