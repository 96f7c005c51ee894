#pragma once

#include <cassert>
#include <memory>

#include "winnow/memory/heap.h"

namespace winnow {

// Points to a held block with its low 40 bits. The rest is for the holder's own use.
using Slot = std::uint64_t;

// The heap as one big value sees it: all that the value takes is added up here.
//
// A held block is one that compaction may move. It starts with the address of a slot in fixed memory, and that
// slot or one soon after it is the only thing that points to the block. So any container's blocks can be moved
// without knowing the container.
class Account : Pinned {
 public:
  explicit Account(Heap& heap) : heap_(heap) {}

  Heap& heap() const { return heap_; }
  std::size_t bytes() const { return bytes_; }

  char* allocate_fixed(std::size_t bytes) {
    bytes_ += Heap::fixed_block_size(bytes);
    return heap_.allocate_fixed(bytes);
  }
  void release_fixed(void* block, std::size_t bytes) {
    bytes_ -= Heap::fixed_block_size(bytes);
    heap_.release_fixed(static_cast<char*>(block), bytes);
  }
  template <typename T, typename... Arguments>
  T* make(Arguments&&... arguments) {
    return std::construct_at(reinterpret_cast<T*>(allocate_fixed(sizeof(T))), std::forward<Arguments>(arguments)...);
  }
  template <typename T>
  void destroy(T* object) {
    std::destroy_at(object);
    release_fixed(object, sizeof(T));
  }

  // Sizes and addresses are those of the contents. The caller stores the result in a slot.
  BlockRef allocate_held(std::size_t bytes, const Slot* holder) {
    bytes_ += held_size(bytes);
    const BlockRef ref = heap_.ref_of(heap_.allocate_held(held_size(bytes)));
    set_holder(ref, holder);
    return ref;
  }
  void release_held(Slot slot, std::size_t bytes) {
    bytes_ -= held_size(bytes);
    heap_.release_held(block_of(heap_, slot), held_size(bytes));
  }
  void set_holder(Slot slot, const Slot* holder) const {
    const BlockRef ref = heap_.ref_of(holder);
    assert(ref < heap_.pages().capacity() / kBlockAlignment && "a container must lie in the heap of its blocks");
    std::memcpy(block_of(heap_, slot), &ref, kHeaderSize);
  }
  char* contents(Slot slot) const { return contents(heap_, slot); }
  static char* contents(const Heap& heap, Slot slot) { return block_of(heap, slot) + kHeaderSize; }

  // Blocks that are edited come in coarser steps than the slab's, so that not every edit moves them.
  static constexpr std::size_t held_size(std::size_t bytes) {
    bytes += kHeaderSize;
    return Heap::block_size(bytes <= 256 ? bytes : round_up(bytes, 32));
  }

 private:
  friend class HeldBlocks;
  static constexpr std::size_t kHeaderSize = kBlockRefBits / 8;

  static char* block_of(const Heap& heap, Slot slot) { return heap.block_at(slot & kBlockRefMask); }

  Heap& heap_;
  std::size_t bytes_ = 0;
};

// Repoints the slots of held blocks that have moved.
class HeldBlocks final : public BlockOwner {
 public:
  explicit HeldBlocks(const Heap& heap) : heap_(heap) {}
  void blocks_moved(std::span<const Move> moves) override;

 private:
  const Heap& heap_;
};

}  // namespace winnow
