#pragma once

#include "winnow/memory/leases.h"
#include "winnow/memory/page_heap.h"
#include "winnow/memory/slab.h"

namespace winnow {

// A block's address in 40 bits: its distance from the heap's base, in units of kBlockAlignment.
using BlockRef = std::uint64_t;
inline constexpr unsigned kBlockRefBits = 40;
inline constexpr std::uint64_t kBlockRefMask = (std::uint64_t{1} << kBlockRefBits) - 1;

// All the memory that data lives in, and the count that `maxmemory` limits.
class Heap : Pinned {
 public:
  Heap();

  // What a movable block of `bytes` really takes.
  static constexpr std::size_t block_size(std::size_t bytes) {
    return bytes <= kLargestSlabBlock ? size_of_class(size_class_of(bytes)) : round_up(bytes, kPageSize);
  }

  // A block that compaction may move, telling the BlockOwner.
  char* allocate(std::size_t bytes) {
    return bytes <= kLargestSlabBlock ? movable_.allocate(bytes) : take_pages(bytes);
  }
  void release(char* block, std::size_t bytes) {
    if (bytes <= kLargestSlabBlock) movable_.release(block, bytes);
    else return_pages(block, bytes);
  }

  // The same for a block that HeldBlocks can repoint; see Account.
  char* allocate_held(std::size_t bytes) {
    return bytes <= kLargestSlabBlock ? held_.allocate(bytes) : take_pages(bytes);
  }
  void release_held(char* block, std::size_t bytes) {
    if (bytes <= kLargestSlabBlock) held_.release(block, bytes);
    else return_pages(block, bytes);
  }

  static constexpr std::size_t fixed_block_size(std::size_t bytes) {
    return bytes < kPageSize ? block_size(bytes) : round_up(bytes, kPageSize);
  }
  // A block that stays put. It starts on a cache line if its size is a whole number of them.
  char* allocate_fixed(std::size_t bytes);
  void release_fixed(char* block, std::size_t bytes);

  char* block_at(BlockRef ref) const { return pages_.base() + ref * kBlockAlignment; }
  BlockRef ref_of(const void* block) const {
    return static_cast<BlockRef>(static_cast<const char*>(block) - pages_.base()) / kBlockAlignment;
  }

  // The bytes of all live blocks, each at its real size, and of the heap's own fixed part.
  std::size_t used() const { return used_when_empty() + movable_.used() + held_.used() + other_used_ + outside_; }
  // Memory from elsewhere that grows with the data, and so counts as used.
  std::size_t outside_bytes() const { return outside_; }
  void set_outside_bytes(std::size_t bytes) { outside_ = bytes; }
  static constexpr std::size_t used_when_empty() { return sizeof(Heap); }
  std::size_t bookkeeping_bytes() const {
    return movable_.bookkeeping_bytes() + held_.bookkeeping_bytes() + fixed_.bookkeeping_bytes();
  }

  void flush_caches();

  // On blocks that are larger than a slab's. One that is released no longer counts as used, leased or not.
  Leases& leases() { return leases_; }

  PageHeap& pages() { return pages_; }
  const PageHeap& pages() const { return pages_; }
  Slab& movable() { return movable_; }
  Slab& held() { return held_; }

 private:
  char* take_pages(std::size_t bytes);
  void return_pages(const char* block, std::size_t bytes);

  PageHeap pages_;
  std::size_t other_used_ = 0;
  std::size_t outside_ = 0;
  Slab movable_;
  Slab held_;
  Slab fixed_;
  Leases leases_;
};

}  // namespace winnow
