#include "winnow/containers/table.h"

#include <map>
#include <set>

#include "support/value_test.h"

namespace winnow::test {
namespace {

class TableTest : public ValueTest {
 protected:
  static void fill(Table& table, int count) {
    for (int i = 0; i < count; ++i) table.add({std::to_string(i)});
  }

  static std::vector<std::string> in_scan_order(const Table& table) {
    std::vector<std::string> names;
    table.scan(0, std::numeric_limits<std::size_t>::max(),
               [&](const Record& record) { names.emplace_back(record.first); });
    return names;
  }
};

TEST_F(TableTest, AgreesWithAMapAsItGrowsShrinksAndIsCompacted) {
  Table& table = make<Table>(hasher, random.next());
  std::map<std::string, std::string> model;
  for (const std::uint64_t percent_puts : {90U, 50U, 3U, 80U, 20U}) {
    for (int i = 0; i < 30'000; ++i) {
      const std::uint64_t number = random.below(10'000);
      const std::string name = std::to_string(number) + std::string(number % 100 == 0 ? number / 4 : 0, 'n');
      const Table::Place place = table.find(name);
      ASSERT_EQ(place.found, model.contains(name));
      ASSERT_TRUE(!place.found || place.record().second == model[name]);
      if (random.below(100) < percent_puts) table.put(place, {name, model[name] = random_text()});
      else if (model.erase(name) > 0) table.erase(place);
    }
    compact();
    std::map<std::string, std::string> listed;
    table.for_each([&](const Record& record) { listed.emplace(record.first, record.second); });
    ASSERT_TRUE(listed == model && table.size() == model.size());
    ASSERT_EQ(account.bytes() + Heap::fixed_block_size(sizeof table), heap.used() - Heap::used_when_empty());
  }
}

TEST_F(TableTest, AScanMeetsEachLastingRecordOnceWhileTheTableChanges) {
  Table& table = make<Table>(hasher, random.next());
  fill(table, 2000);
  std::multiset<std::string> seen;
  std::uint64_t cursor = 0;
  int extra = 0;
  int step = 0;
  do {
    cursor = table.scan(cursor, 40, [&](const Record& record) { seen.emplace(record.first); });
    const bool grows = step++ / 10 % 2 == 0;
    for (int i = 0; i < 2000; ++i)
      grows ? table.add({fmt::format("x{}", extra++)}) : table.erase(table.find(fmt::format("x{}", --extra)));
  } while (cursor != 0);
  for (int i = 0; i < 2000; ++i) ASSERT_EQ(seen.count(std::to_string(i)), 1) << i;
}

TEST_F(TableTest, ErasingInScanOrderCrowdsNoBucket) {
  Table& table = make<Table>(hasher, random.next());
  fill(table, 50'000);
  for (const std::string& name : in_scan_order(table)) {
    const Table::Place place = table.find(name);
    ASSERT_TRUE(place.found && place.bucket->count() < 48);
    ASSERT_TRUE(table.size() > 10 || table.random_place(random).found);
    table.erase(place);
  }
  EXPECT_EQ(account.bytes(), 0);
}

TEST_F(TableTest, AddingBackInScanOrderOverflowsNoBucket) {
  Table& table = make<Table>(hasher, random.next());
  fill(table, 50'000);
  const std::vector<std::string> names = in_scan_order(table);
  for (int i = 0; i < 50'000; ++i) table.erase(table.find(std::to_string(i)));
  for (const std::string& name : names) table.add({name});
  for (const std::string& name : names) ASSERT_TRUE(table.find(name).found);
}

TEST_F(TableTest, RandomRecordsAreEvenlyDrawn) {
  Table& table = make<Table>(hasher, random.next());
  fill(table, 300);
  std::map<std::string_view, int> draws;
  for (int i = 0; i < 150'000; ++i) ++draws[table.random_place(random).record().first];
  ASSERT_EQ(draws.size(), 300);
  for (const auto& [name, count] : draws) EXPECT_NEAR(count, 500, 110);
}

}  // namespace
}  // namespace winnow::test
