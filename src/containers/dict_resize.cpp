// How a Dict's segments and directory grow and shrink.

#include <algorithm>
#include <cmath>
#include <memory>

#include "winnow/containers/dict.h"

namespace winnow {
namespace {

// Large sizes are whole pages, so a freed segment leaves no hole that would need compacting. A growing
// table cycles through the last two: from three pages to four, and then to two segments of three.
constexpr std::size_t kSegmentSizes[] = {128,       256,           512,           1024,         2048,
                                         kPageSize, 2 * kPageSize, 3 * kPageSize, 4 * kPageSize};
constexpr std::size_t kLargestSegment = 4 * kPageSize;

// A rebuilt segment starts at most this full, which leaves room to grow without being ready to shrink.
constexpr bool starts_roomy(std::size_t items, std::size_t buckets) {
  return items * 10 <= buckets * Bucket::kSlots * 7;
}

// How many of `items` to size the `index`th segment of a depth for. Its share follows from undoing Dict::warp().
// It has no need of room to grow, so it may end up fuller than one that is rebuilt.
std::size_t reserved_share(std::size_t items, std::size_t index, unsigned depth) {
  const auto share_before = [&](std::size_t at) { return std::sqrt(1 + 3 * std::ldexp(at, -static_cast<int>(depth))); };
  return static_cast<std::size_t>(static_cast<double>(items) * (share_before(index + 1) - share_before(index)) * 0.85);
}

}  // namespace

// Lets lookups in an empty dict take the usual path. It is never written.
Dict::Segment* Dict::empty_directory() {
  static Bucket bucket;
  static Segment segment{.buckets = &bucket, .bucket_count = 1, .size = Bucket::kSlots};
  return &segment;
}

std::size_t Dict::buckets_in(std::size_t bytes) const {
  return bytes / (sizeof(Bucket) + (tracks_deadlines_ ? sizeof(Millis) : 0));
}

std::size_t Dict::bytes_for(std::size_t items, unsigned depth) const {
  for (const std::size_t bytes : kSegmentSizes) {
    if ((depth == 0 || bytes >= kPageSize) && starts_roomy(items, buckets_in(bytes))) return bytes;
  }
  return kLargestSegment;
}

void Dict::reserve(std::size_t items) {
  if (bucket_count_ > 0 || items == 0) return;
  unsigned depth = 0;
  while (!starts_roomy(reserved_share(items, 0, depth), buckets_in(kLargestSegment))) ++depth;
  resize_directory(depth);
  reserve_from(0, 0, items);
}

void Dict::reserve_from(std::size_t leader, unsigned depth, std::size_t all_items) {
  const std::size_t width = std::size_t{1} << (depth_ - depth);
  const std::size_t items = reserved_share(all_items, leader / width, depth);
  if (width == 1 || starts_roomy(items, buckets_in(kLargestSegment))) {
    install(leader, depth, items);
  } else {
    for (const std::size_t half : {leader, leader + width / 2}) reserve_from(half, depth + 1, all_items);
  }
}

void Dict::shrink_to_fit() {
  if (empty()) {
    clear();
    return;
  }
  Position position = 0;
  do {
    if (const std::size_t leader = leader_of(index_of(position)); directory_[leader].is_sparse()) shrink(leader);
    position = (position | ~Position{0} >> directory_[index_of(position)].depth) + 1;
  } while (position != 0);
}

void Dict::grow(std::size_t leader) {
  if (empty()) {
    resize_directory(0);
    install(0, 0, 0);
    return;
  }

  const Segment old = directory_[leader];
  const bool splits = old.bytes == kLargestSegment;
  if (splits && old.depth == depth_) {
    resize_directory(depth_ + 1);
    leader *= 2;
  }

  std::vector<Placement> items;
  take_out(leader, items);
  if (splits) {
    const std::size_t sibling = leader + width_of(old) / 2;
    const auto in_sibling = static_cast<std::size_t>(
        std::ranges::count_if(items, [&](const Placement& item) { return index_of(item.position) >= sibling; }));
    install(leader, old.depth + 1U, items.size() - in_sibling);
    install(sibling, old.depth + 1U, in_sibling);
  } else {
    install(leader, old.depth, items.size());
  }
  for (const Placement& item : items) place(item);
}

// Joins the segment with its siblings for as long as they fit together, or else gives it fewer buckets.
void Dict::shrink(std::size_t leader) {
  std::size_t size = directory_[leader].size;
  std::size_t width = width_of(directory_[leader]);
  unsigned depth = directory_[leader].depth;
  for (; depth > 0; --depth, leader &= ~width, width *= 2) {
    const Segment& sibling = directory_[leader ^ width];
    if (sibling.depth != depth || !starts_roomy(size + sibling.size, buckets_in(3 * kPageSize))) break;
    size += sibling.size;
  }
  if (depth == directory_[leader].depth && bytes_for(size, depth) >= directory_[leader].bytes) return;

  std::vector<Placement> items;
  for (std::size_t at = leader; at < leader + width; at += width_of(directory_[at])) take_out(at, items);
  install(leader, depth, size);
  for (const Placement& item : items) place(item);

  unsigned deepest = depth_;
  while (segments_at_depth_[deepest] == 0) --deepest;
  // One spare level keeps a table at a boundary from copying its directory back and forth.
  if (deepest + 1 < depth_) resize_directory(deepest);
}

void Dict::clear() {
  while (discard_some()) {
  }
  drained_index_ = 0;
  directory_storage_ = {};
  earliest_ = {};
  directory_ = empty_directory();
  depth_ = 0;
  // Keys that come back in the order in which they were scanned must not meet that order again.
  salt_ = Random(salt_).next() | 1;
}

// Appends the segment's items and frees it. Its slots in the directory are stale until install().
void Dict::take_out(std::size_t leader, std::vector<Placement>& items) {
  constexpr std::size_t kBucketsAhead = 3;
  const Segment& segment = directory_[leader];
  items.reserve(items.size() + segment.size);
  for (std::size_t at = 0; at < segment.bucket_count; ++at) {
    if (at + kBucketsAhead < segment.bucket_count) prefetch_items_in(segment.buckets[at + kBucketsAhead]);
    for_each_in(segment.buckets[at], [&](void* item) { items.push_back(placement_of(traits_.hash_of(item), item)); });
  }
  release(segment);
  if (tracks_deadlines_) earliest_.set(leader, MinTree::kNone);
}

void Dict::release(const Segment& segment) {
  heap_.release_fixed(reinterpret_cast<char*>(segment.buckets), segment.bytes);
  bucket_count_ -= segment.bucket_count;
  segment_bytes_ -= segment.bytes;
  --segments_at_depth_[segment.depth];
}

// Puts an empty segment, sized for `items`, in the directory.
void Dict::install(std::size_t leader, unsigned depth, std::size_t items) {
  const std::size_t bytes = bytes_for(items, depth);
  const Segment segment{.buckets = reinterpret_cast<Bucket*>(heap_.allocate_fixed(bytes)),
                        .bucket_count = static_cast<std::uint16_t>(buckets_in(bytes)),
                        .bytes = static_cast<std::uint16_t>(bytes),
                        .depth = static_cast<std::uint8_t>(depth)};
  std::uninitialized_fill_n(segment.buckets, segment.bucket_count, Bucket{});
  if (tracks_deadlines_) std::uninitialized_fill_n(segment.bounds(), segment.bucket_count, MinTree::kNone);

  std::fill_n(directory_ + leader, width_of(segment), segment);
  bucket_count_ += segment.bucket_count;
  segment_bytes_ += bytes;
  ++segments_at_depth_[depth];
}

void Dict::resize_directory(unsigned depth) {
  const std::size_t slots = std::size_t{1} << depth;
  HeapArray<Segment> directory(heap_, slots, Segment{});
  MinTree earliest = tracks_deadlines_ ? MinTree(heap_, slots) : MinTree();

  for (std::size_t from = 0, to = 0; from < directory_storage_.size(); from += width_of(directory_[from])) {
    const std::size_t width = std::size_t{1} << (depth - directory_[from].depth);
    std::fill_n(directory.data() + to, width, directory_[from]);
    if (tracks_deadlines_) earliest.lower(to, earliest_.at(from));
    to += width;
  }

  directory_storage_ = std::move(directory);
  earliest_ = std::move(earliest);
  directory_ = directory_storage_.data();
  depth_ = depth;
}

}  // namespace winnow
