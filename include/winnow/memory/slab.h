#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "winnow/memory/page_heap.h"
#include "winnow/memory/poison.h"
#include "winnow/memory/size_classes.h"

namespace winnow {

// Knows what points to a slab's blocks, and so can let them move.
class BlockOwner : Pinned {
 public:
  struct Move {
    char* from;
    char* to;
  };

  virtual ~BlockOwner() = default;

  // Each block has been copied already. Redirects every pointer from the old place to the new.
  virtual void blocks_moved(std::span<const Move> moves) = 0;
};

// Small blocks, cut from spans of pages that each serve one size class. A block has no header:
// the caller states its size again when releasing it.
class Slab : Pinned {
 public:
  explicit Slab(PageHeap& pages);

  char* allocate(std::size_t bytes) {
    SizeClass& size_class = classes_[size_class_of(bytes)];
    char* block = size_class.cached > 0 ? size_class.cache[--size_class.cached] : take_block(size_class);
    used_ += size_class.block_size;
    unpoison(block, size_class.block_size);
    return block;
  }

  void release(char* block, std::size_t bytes) {
    SizeClass& size_class = classes_[size_class_of(bytes)];
    used_ -= size_class.block_size;
    poison(block, size_class.block_size);
    if (size_class.cached < size_class.cache.size()) size_class.cache[size_class.cached++] = block;
    else return_block(size_class, block);
  }

  std::size_t used() const { return used_; }
  std::size_t bookkeeping_bytes() const;

  // Puts cached blocks back in their spans, so that spans without a live block are freed.
  void flush_caches();

  // The bytes of the spans that packing every class tightly would free.
  std::size_t reclaimable() const { return reclaimable_; }
  // Empties one span of the class with most to gain, and returns its bytes. Needs reclaimable() > 0.
  std::size_t evacuate_span(BlockOwner& owner);

 private:
  using SpanId = std::uint32_t;
  static constexpr SpanId kNoSpan = 0;
  static constexpr std::uint16_t kNoBlock = 0xffff;

  struct Span {
    PageNumber first_page;
    SpanId previous;
    SpanId next;
    std::uint16_t taken;       // Blocks that are live or cached.
    std::uint16_t carved;      // Blocks ever handed out; the rest of the span is untouched.
    std::uint16_t first_free;  // In units of kBlockAlignment. Each free block holds the next.
  };

  struct alignas(kCacheLine) SizeClass {
    std::uint32_t block_size = 0;
    std::uint32_t cached = 0;
    // An eviction frees a block just before a write wants one. The cache spares both a visit to the span.
    std::array<char*, 4> cache{};
    std::uint32_t span_pages = 0;
    std::uint32_t span_blocks = 0;
    SpanId open = kNoSpan;  // The list of spans that have a free block.
    // Its free blocks come to so many spans, and so many blocks more.
    std::uint32_t spare_spans = 0;
    std::uint32_t spare_blocks = 0;

    std::size_t span_bytes() const { return span_pages * kPageSize; }
    std::size_t reclaimable() const { return spare_spans * span_bytes(); }
  };

  Span& span(SpanId id) const { return reinterpret_cast<Span*>(spans_.base())[id]; }
  SpanId& span_of_page(PageNumber page) const { return reinterpret_cast<SpanId*>(page_spans_.base())[page]; }

  char* take_block(SizeClass& size_class);
  void return_block(SizeClass& size_class, char* block);
  void count_free_blocks(SizeClass& size_class, std::uint32_t added, std::uint32_t removed);
  void flush_cache(SizeClass& size_class);
  void open_span(SizeClass& size_class);
  void free_span(SizeClass& size_class, SpanId id);
  void link(SizeClass& size_class, SpanId id);
  void unlink(SizeClass& size_class, SpanId id);
  SpanId sparse_span(const SizeClass& size_class) const;

  std::array<SizeClass, kSizeClasses> classes_;
  std::size_t used_ = 0;
  std::size_t reclaimable_ = 0;
  PageHeap& pages_;
  Reservation spans_;
  Reservation page_spans_;
  SpanId span_records_ = 1;  // Record 0 stands for no span, and absorbs writes to its links.
  SpanId unused_record_ = kNoSpan;
  PageNumber mapped_pages_ = 0;
};

}  // namespace winnow
