#include "winnow/containers/dict.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace winnow::test {
namespace {

struct Item {
  std::uint64_t id;
  Millis deadline;
};

class Traits final : public ItemTraits {
 public:
  static HashCode hash(std::uint64_t id) { return Random(id).next(); }
  HashCode hash_of(const void* item) const override { return hash(static_cast<const Item*>(item)->id); }
  Millis deadline_of(const void* item) const override { return static_cast<const Item*>(item)->deadline; }
};

class DictTest : public testing::Test {
 protected:
  void insert(std::uint64_t id, Millis deadline = 0) {
    auto* item = std::construct_at(reinterpret_cast<Item*>(heap.allocate(sizeof(Item))), id, deadline);
    dict.insert(Traits::hash(id), item);
    model[id] = item;
  }

  void erase(std::uint64_t id) {
    Item* item = model.extract(id).mapped();
    dict.erase(Traits::hash(id), item);
    heap.release(reinterpret_cast<char*>(item), sizeof(Item));
  }

  void* find(std::uint64_t id) const {
    return dict.find(Traits::hash(id), [&](const void* item) { return static_cast<const Item*>(item)->id == id; });
  }

  Heap heap;
  Traits traits;
  Dict dict{heap, traits, Dict::Deadlines::Tracked, 0x1234567887654321};
  std::map<std::uint64_t, Item*> model;
  Random random{5};
};

TEST_F(DictTest, AgreesWithAMapAsItGrowsAndShrinks) {
  for (const std::uint64_t percent_inserts : {90U, 50U, 5U, 70U, 0U}) {
    for (int i = 0; i < 60'000; ++i) {
      const std::uint64_t id = random.below(20'000);
      const bool is_present = model.contains(id);
      ASSERT_EQ(find(id), is_present ? model[id] : nullptr);
      if (const bool inserts = random.below(100) < percent_inserts; inserts && !is_present) insert(id);
      else if (!inserts && is_present) erase(id);
    }
    ASSERT_EQ(dict.size(), model.size());
  }
  while (!model.empty()) erase(model.begin()->first);
  EXPECT_EQ(heap.used(), Heap::used_when_empty());
}

TEST_F(DictTest, GrowsInSmallPieces) {
  for (std::uint64_t id = 0; id < 100'000; ++id) {
    const std::size_t before = dict.bytes();
    insert(id);
    ASSERT_LE(dict.bytes(), before + 16 * kKiB);
  }
  EXPECT_LT(dict.bytes(), 12 * dict.size());
}

TEST_F(DictTest, AScanMeetsEachLastingItemOnceWhileTheTableChanges) {
  constexpr std::uint64_t kLasting = 3000;
  for (std::uint64_t id = 0; id < kLasting; ++id) insert(id);

  std::multiset<std::uint64_t> seen;
  std::uint64_t cursor = 0;
  std::uint64_t next_id = kLasting;
  int step = 0;
  do {
    std::vector<void*> items;
    cursor = dict.scan(cursor, 50, items);
    ASSERT_LT(cursor, 1ULL << 53);
    for (const void* item : items) seen.insert(static_cast<const Item*>(item)->id);
    const bool grows = step++ / 20 % 2 == 0;
    for (int i = 0; i < 1000; ++i) grows ? insert(next_id++) : erase(--next_id);
  } while (cursor != 0);

  for (std::uint64_t id = 0; id < kLasting; ++id) ASSERT_EQ(seen.count(id), 1) << id;
}

TEST_F(DictTest, CollectsExactlyTheDueItems) {
  for (std::uint64_t id = 0; id < 20'000; ++id) insert(id, static_cast<Millis>(100 + random.below(900)));
  for (std::uint64_t id = 0; id < 100; ++id) {
    model[id]->deadline = 5;
    dict.deadline_advanced(Traits::hash(id), model[id], 5);
  }
  for (const Millis now : {6, 101, 500, 1000}) {
    while (dict.earliest_deadline_bound() < now) {
      std::vector<void*> due;
      dict.collect_due(now, due);
      for (const void* item : due) {
        ASSERT_LT(traits.deadline_of(item), now);
        erase(static_cast<const Item*>(item)->id);
      }
    }
    for (const auto& [id, item] : model) ASSERT_GE(item->deadline, now);
  }
  EXPECT_TRUE(dict.empty());
}

TEST_F(DictTest, RandomItemsAreEvenlyDrawn) {
  for (std::uint64_t id = 0; id < 100; ++id) insert(id);
  std::map<void*, int> draws;
  for (int i = 0; i < 100'000; ++i) ++draws[dict.random_item(random)];
  ASSERT_EQ(draws.size(), 100);
  for (const auto& [item, count] : draws) EXPECT_NEAR(count, 1000, 600);
}

TEST(Bucket, ThePortableMatchAgreesWithTheVectorOne) {
  Random random(6);
  for (int round = 0; round < 1000; ++round) {
    Bucket bucket;
    for (unsigned slot = 0; slot < Bucket::kSlots; ++slot) {
      bucket.fill(slot, static_cast<Bucket::Tag>(random.below(4) * 85), random.next());
    }
    const auto tag = static_cast<Bucket::Tag>(random.below(4) * 85);
    ASSERT_EQ(SlotSet(bucket.match_bits_portably(tag)), bucket.matching(tag));
  }
}

}  // namespace
}  // namespace winnow::test
