#pragma once

#include <gtest/gtest.h>

#include <fmt/format.h>
#include "winnow/memory/account.h"
#include "winnow/values/value.h"

namespace winnow::test {

// A heap for containers and values, which must be empty again when the test ends.
class ValueTest : public testing::Test {
 protected:
  void TearDown() override {
    containers_.clear();
    EXPECT_EQ(heap.used(), Heap::used_when_empty());
  }

  // In the heap, where compaction can find it.
  template <typename Container, typename... Arguments>
  Container& make(const Arguments&... arguments) {
    Container* made = owner_.make<Container>(account, arguments...);
    containers_.emplace_back(made, [this](Container* container) { owner_.destroy(container); });
    return *made;
  }

  // Mostly short, but of every length that is stored differently.
  std::string random_text() {
    const std::size_t longest = random.one_in(50) ? 3000 : random.one_in(20) ? 200 : 20;
    return std::string(random.below(longest), static_cast<char>('a' + random.below(26)));
  }

  void compact() {
    HeldBlocks owner(heap);
    heap.flush_caches();
    while (heap.held().reclaimable() > 0) heap.held().evacuate_span(owner);
  }

  Random random{11};
  Heap heap;
  Hasher hasher{random};
  ValueSettings settings;
  ValueContext context{heap, hasher, random, settings};
  Account account{heap};

 private:
  Account owner_{heap};
  std::vector<std::shared_ptr<void>> containers_;
};

}  // namespace winnow::test
