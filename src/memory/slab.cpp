#include "winnow/memory/slab.h"

#include <algorithm>
#include <bitset>
#include <vector>

namespace winnow {
namespace {

constexpr std::uint32_t kFewestSpanPages = 4;
constexpr std::uint32_t kMostSpanPages = 32;

// Each class keeps a part-filled span, so spans are the shortest that waste little at their end.
std::uint32_t span_pages_for(std::size_t block_size) {
  const auto wasted_share = [&](std::uint32_t pages) {
    return static_cast<double>(pages * kPageSize % block_size) / static_cast<double>(pages * kPageSize);
  };
  std::uint32_t best = kFewestSpanPages;
  for (std::uint32_t pages = best; pages <= kMostSpanPages && wasted_share(best) > 0.012; ++pages) {
    if (wasted_share(pages) < wasted_share(best)) best = pages;
  }
  return best;
}

std::uint16_t read_link(const char* free_block) {
  unpoison(free_block, kBlockAlignment);
  const auto link = load<std::uint16_t>(free_block);
  poison(free_block, kBlockAlignment);
  return link;
}

void write_link(char* free_block, std::uint16_t link) {
  unpoison(free_block, kBlockAlignment);
  store(free_block, link);
  poison(free_block, kBlockAlignment);
}

}  // namespace

Slab::Slab(PageHeap& pages)
    : pages_(pages),
      spans_((pages.capacity() / kPageSize / kFewestSpanPages + 1) * sizeof(Span)),
      page_spans_(pages.capacity() / kPageSize * sizeof(SpanId)) {
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    SizeClass& size_class = classes_[i];
    size_class.block_size = static_cast<std::uint32_t>(size_of_class(i));
    size_class.span_pages = span_pages_for(size_class.block_size);
    size_class.span_blocks = static_cast<std::uint32_t>(size_class.span_pages * kPageSize / size_class.block_size);
  }
}

std::size_t Slab::bookkeeping_bytes() const { return span_records_ * sizeof(Span) + mapped_pages_ * sizeof(SpanId); }

char* Slab::take_block(SizeClass& size_class) {
  if (size_class.open == kNoSpan) open_span(size_class);
  Span& source = span(size_class.open);
  char* block = pages_.address_of(source.first_page);
  if (source.first_free == kNoBlock) {
    block += std::size_t{source.carved++} * size_class.block_size;
  } else {
    block += source.first_free * kBlockAlignment;
    source.first_free = read_link(block);
  }
  count_free_blocks(size_class, 0, 1);
  if (++source.taken == size_class.span_blocks) unlink(size_class, size_class.open);
  return block;
}

void Slab::return_block(SizeClass& size_class, char* block) {
  const SpanId id = span_of_page(pages_.page_of(block));
  Span& home = span(id);
  write_link(block, home.first_free);
  const auto offset = static_cast<std::size_t>(block - pages_.address_of(home.first_page));
  home.first_free = static_cast<std::uint16_t>(offset / kBlockAlignment);
  count_free_blocks(size_class, 1, 0);
  if (home.taken-- == size_class.span_blocks) link(size_class, id);
  if (home.taken == 0) {
    unlink(size_class, id);
    free_span(size_class, id);
  }
}

// Neither number is more than a span's worth.
inline void Slab::count_free_blocks(SizeClass& size_class, std::uint32_t added, std::uint32_t removed) {
  size_class.spare_blocks += added;
  if (size_class.spare_blocks < removed) {
    --size_class.spare_spans;
    size_class.spare_blocks += size_class.span_blocks;
    reclaimable_ -= size_class.span_bytes();
  }
  size_class.spare_blocks -= removed;
  if (size_class.spare_blocks >= size_class.span_blocks) {
    ++size_class.spare_spans;
    size_class.spare_blocks -= size_class.span_blocks;
    reclaimable_ += size_class.span_bytes();
  }
}

void Slab::flush_cache(SizeClass& size_class) {
  while (size_class.cached > 0) return_block(size_class, size_class.cache[--size_class.cached]);
}

void Slab::flush_caches() {
  for (SizeClass& size_class : classes_) flush_cache(size_class);
}

void Slab::open_span(SizeClass& size_class) {
  const char* start = pages_.allocate(size_class.span_pages);
  poison(start, size_class.span_pages * kPageSize);

  SpanId id = unused_record_;
  if (id == kNoSpan) {
    id = span_records_++;
    spans_.extend_to(span_records_ * sizeof(Span));
  } else {
    unused_record_ = span(id).next;
  }
  const PageNumber first = pages_.page_of(start);
  span(id) = {
      .first_page = first, .previous = kNoSpan, .next = kNoSpan, .taken = 0, .carved = 0, .first_free = kNoBlock};

  mapped_pages_ = std::max(mapped_pages_, first + size_class.span_pages);
  page_spans_.extend_to(mapped_pages_ * sizeof(SpanId));
  std::fill_n(&span_of_page(first), size_class.span_pages, id);

  count_free_blocks(size_class, size_class.span_blocks, 0);
  link(size_class, id);
}

void Slab::free_span(SizeClass& size_class, SpanId id) {
  count_free_blocks(size_class, 0, size_class.span_blocks);
  pages_.release(pages_.address_of(span(id).first_page), size_class.span_pages);
  span(id).next = unused_record_;
  unused_record_ = id;
}

void Slab::link(SizeClass& size_class, SpanId id) {
  span(id).previous = kNoSpan;
  span(id).next = size_class.open;
  span(size_class.open).previous = id;
  size_class.open = id;
}

void Slab::unlink(SizeClass& size_class, SpanId id) {
  const Span& gone = span(id);
  (gone.previous == kNoSpan ? size_class.open : span(gone.previous).next) = gone.next;
  span(gone.next).previous = gone.previous;
}

Slab::SpanId Slab::sparse_span(const SizeClass& size_class) const {
  constexpr int kSpansCompared = 8;
  SpanId best = size_class.open;
  SpanId id = best;
  for (int i = 0; i < kSpansCompared && id != kNoSpan; ++i, id = span(id).next) {
    if (span(id).taken < span(best).taken) best = id;
  }
  return best;
}

// The class has a span's worth of free blocks, so the other spans have room for all that this one holds.
// Even a nearly full span costs no more copying than the bytes that it frees.
std::size_t Slab::evacuate_span(BlockOwner& owner) {
  SizeClass& size_class = *std::ranges::max_element(classes_, {}, &SizeClass::reclaimable);
  const std::size_t span_bytes = size_class.span_bytes();
  flush_cache(size_class);
  if (size_class.reclaimable() == 0) return span_bytes;  // The flush has freed a span.

  const SpanId id = sparse_span(size_class);
  const Span& victim = span(id);
  unlink(size_class, id);
  char* start = pages_.address_of(victim.first_page);

  std::bitset<kMostSpanPages * kPageSize / kBlockAlignment> is_free;
  for (std::uint16_t at = victim.first_free; at != kNoBlock; at = read_link(start + at * kBlockAlignment)) {
    is_free[at] = true;
  }

  std::vector<BlockOwner::Move> moves;
  moves.reserve(victim.taken);
  for (std::size_t i = 0; i < victim.carved; ++i) {
    const std::size_t offset = i * size_class.block_size;
    if (is_free[offset / kBlockAlignment]) continue;
    char* to = take_block(size_class);
    unpoison(to, size_class.block_size);
    std::memcpy(to, start + offset, size_class.block_size);
    moves.push_back({start + offset, to});
  }
  owner.blocks_moved(moves);

  count_free_blocks(size_class, victim.taken, 0);
  free_span(size_class, id);
  return span_bytes;
}

}  // namespace winnow
