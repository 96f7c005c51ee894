#include "winnow/memory/heap.h"

#include <gtest/gtest.h>

#include <map>

#include "winnow/base/random.h"

namespace winnow::test {
namespace {

// Blocks filled with a byte of their own, so that an overlap or a bad move shows.
class MarkedBlocks final : public BlockOwner {
 public:
  explicit MarkedBlocks(Heap& heap) : heap_(heap) {}

  void add(std::size_t size, char mark) {
    char* block = heap_.allocate(size);
    std::memset(block, mark, size);
    blocks_[block] = std::string(size, mark);
  }

  template <typename Predicate>
  void release_if(Predicate is_doomed) {
    std::erase_if(blocks_, [&](const auto& block) {
      if (!is_doomed()) return false;
      heap_.release(block.first, block.second.size());
      return true;
    });
  }

  void blocks_moved(std::span<const Move> moves) override {
    for (const Move& move : moves) {
      auto node = blocks_.extract(move.from);
      node.key() = move.to;
      blocks_.insert(std::move(node));
    }
  }

  void check() const {
    std::size_t bytes = Heap::used_when_empty();
    for (const auto& [block, contents] : blocks_) {
      ASSERT_EQ(std::string_view(block, contents.size()), contents);
      bytes += Heap::block_size(contents.size());
    }
    EXPECT_EQ(heap_.used(), bytes);
  }

 private:
  Heap& heap_;
  std::map<char*, std::string> blocks_;
};

TEST(Heap, BlocksAreAtMostThreePercentLargerThanAsked) {
  for (std::size_t size = 1; size <= kLargestSlabBlock; ++size) {
    ASSERT_GE(Heap::block_size(size), size);
    ASSERT_LE(Heap::block_size(size) - size, std::max<std::size_t>(7, size / 32));
  }
}

TEST(Heap, CountsEveryByteAndReturnsEveryPage) {
  Heap heap;
  MarkedBlocks blocks(heap);
  Random random(3);
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 1000; ++i) blocks.add(1 + random.below(random.one_in(20) ? 50'000 : 600), static_cast<char>(i));
    blocks.release_if([&] { return random.one_in(2); });
    blocks.check();
  }
  blocks.release_if([] { return true; });
  heap.flush_caches();
  EXPECT_EQ(heap.pages().active_bytes(), 0);
}

TEST(Heap, CompactionClosesHolesAndKeepsContents) {
  Heap heap;
  MarkedBlocks blocks(heap);
  Random random(4);
  for (int i = 0; i < 30'000; ++i) blocks.add(100 + 100 * random.below(3), static_cast<char>(i));
  blocks.release_if([&] { return !random.one_in(10); });
  ASSERT_GT(heap.pages().active_bytes(), 5 * heap.used());

  while (heap.movable().reclaimable() > 0) heap.movable().evacuate_span(blocks);
  blocks.check();
  EXPECT_LT(heap.pages().active_bytes(), heap.used() + 64 * kKiB);
}

TEST(Heap, IdlePagesGoBackToTheKernel) {
  Heap heap;
  heap.release(heap.allocate(20 * kMiB), 20 * kMiB);
  while (heap.pages().has_surplus()) heap.pages().discard_some();
  EXPECT_LE(heap.pages().warm_bytes(), kMiB);
}

}  // namespace
}  // namespace winnow::test
