#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "winnow/base/clock.h"
#include "winnow/base/hash.h"
#include "winnow/containers/bucket.h"
#include "winnow/containers/min_tree.h"
#include "winnow/memory/heap_array.h"

namespace winnow {

// What a Dict has to ask about its items.
class ItemTraits : Pinned {
 public:
  virtual ~ItemTraits() = default;

  virtual HashCode hash_of(const void* item) const = 0;
  // Asked only by a dict that tracks deadlines.
  virtual Millis deadline_of(const void* item) const = 0;
};

// A hash set of heap blocks, which it does not own.
//
// Each hash maps to a position. The position's top bits choose a segment through the directory, and the
// next ones a bucket in it; a full bucket overflows into the next. A segment holds at most 16 KiB and is
// rebuilt alone when it gets too full or too empty, so no operation touches more than about 2,000 items,
// and the table's memory follows its contents closely. Buckets are in order of position at every size,
// which makes a position a cursor that survives any resizing.
//
// Only insert() and erase() move items between buckets.
class Dict : Pinned {
 public:
  using Position = std::uint64_t;
  enum class Deadlines : std::uint8_t { Ignored, Tracked };

  Dict(Heap& heap, const ItemTraits& traits, Deadlines deadlines, std::uint64_t seed);
  ~Dict();

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t bucket_count() const { return bucket_count_; }
  std::size_t bytes() const { return segment_bytes_ + directory_storage_.bytes() + earliest_.bytes(); }

  template <typename Predicate>
  void* find(HashCode hash, Predicate is_wanted) const {
    const Location found = search(hash, [&](BlockRef ref) { return is_wanted(heap_.block_at(ref)); });
    return found.bucket == nullptr ? nullptr : heap_.block_at(found.bucket->ref(found.slot));
  }

  // These compare addresses and read no item, so `item` may be one that was freed or moved.
  bool contains(HashCode hash, const void* item) const { return locate(hash, item).bucket != nullptr; }
  bool replace(HashCode hash, const void* item, const void* replacement);

  // The item must be absent.
  void insert(HashCode hash, const void* item);
  // The item must be present.
  void erase(HashCode hash, const void* item);

  // Gives a dict that holds nothing yet the room for so many items, which spares all rebuilding as they arrive.
  // Until shrink_to_fit(), it may be too sparse to sample.
  void reserve(std::size_t items);
  void shrink_to_fit();

  void prefetch_bucket(HashCode hash) const {
    const Bucket* home = &bucket_at(position_of(hash));
    prefetch(home);
    prefetch(home + 1);
  }
  // The item that a lookup would compare first, or null. It reads only buckets.
  void* likely_item(HashCode hash) const {
    return find(hash, [](const void* /*item*/) { return true; });
  }

  // Sampling. Evenly spread values of `point` reach all buckets about equally often.
  const Bucket& sample_bucket(std::uint64_t point) const { return bucket_at(warp(point)); }
  template <typename Visit>
  void for_each_in(const Bucket& bucket, Visit visit) const {
    for (const unsigned slot : bucket.occupied()) visit(static_cast<void*>(heap_.block_at(bucket.ref(slot))));
  }
  // With the start of each one's key, which may be in the next line.
  void prefetch_items_in(const Bucket& bucket) const {
    for_each_in(bucket, [](const void* item) {
      prefetch(item);
      prefetch(static_cast<const char*>(item) + kCacheLine / 2 - kBlockAlignment);
    });
  }
  // The dict must not be empty.
  void* random_item(Random& random) const;

  // Appends about `wanted` items and returns the next cursor, which is below 2^52, or 0 at the end. From 0 to 0,
  // each item that was present throughout comes exactly once.
  std::uint64_t scan(std::uint64_t cursor, std::size_t wanted, std::vector<void*>& items) const;

  // Dismantles the dict a few buckets at a time, appending their items. After the first call nothing else
  // may be used but size() and bytes(). Returns false when all is gone.
  bool drain_some(std::vector<void*>& items);
  // The same, a segment at a time, for when the items are not wanted.
  bool discard_some();

  // With Deadlines::Tracked, each bucket and each segment keeps a time before which none of its items is due.
  // Removing an item or postponing its deadline leaves those bounds early; collect_due() corrects them.
  Millis earliest_deadline_bound() const { return earliest_.min(); }
  // Call after moving an item's deadline to an earlier time.
  void deadline_advanced(HashCode hash, const void* item, Millis deadline);
  // Appends some of the items whose deadline is before `now`; the caller must erase them all.
  // Repeat while earliest_deadline_bound() is before `now`.
  void collect_due(Millis now, std::vector<void*>& items);

 private:
  static constexpr unsigned kFractionBits = 16;  // Of a position, used to choose the bucket within a segment.
  static constexpr unsigned kCursorBits = 52;
  static constexpr unsigned kMaxDepth = kCursorBits - kFractionBits;

  // A segment of depth d holds the positions that share their top d bits. It fills as many slots of
  // the directory as that takes; the first is its leader.
  struct Segment {
    Bucket* buckets = nullptr;  // Followed by a deadline bound for each, if those are tracked.
    std::uint16_t bucket_count = 0;
    std::uint16_t bytes = 0;
    std::uint16_t size = 0;  // Kept in the leader only.
    std::uint8_t depth = 0;

    std::size_t home_of(Position position) const {
      return ((position << depth >> (64 - kFractionBits)) * bucket_count) >> kFractionBits;
    }
    std::size_t after(std::size_t bucket) const { return bucket + 1 == bucket_count ? 0 : bucket + 1; }
    bool is_sparse() const { return size < slots() / 3; }
    std::size_t slots() const { return std::size_t{bucket_count} * Bucket::kSlots; }
    Millis* bounds() const { return reinterpret_cast<Millis*>(buckets + bucket_count); }
  };

  struct Location {
    Bucket* bucket = nullptr;
    unsigned slot = 0;
  };

  struct Placement {
    Position position;
    BlockRef ref;
    Millis deadline;
    Bucket::Tag tag;
  };

  // Makes low positions twice as dense as high ones. With even density all segments would fill at the same
  // moment, and the table would grow in waves; this way its size per item is the same at any count.
  static Position warp(std::uint64_t even) { return even - multiply_high(even, ~even) / 3; }
  // The salt gives each dict its own order. Otherwise, keys taken from one in order would pile up in the other.
  Position position_of(HashCode hash) const { return warp(hash * salt_); }
  std::size_t index_of(Position position) const { return position >> 1 >> (63 - depth_); }
  std::size_t width_of(const Segment& segment) const { return std::size_t{1} << (depth_ - segment.depth); }
  std::size_t leader_of(std::size_t index) const { return index & ~(width_of(directory_[index]) - 1); }

  const Bucket& bucket_at(Position position) const {
    const Segment& segment = directory_[index_of(position)];
    return segment.buckets[segment.home_of(position)];
  }

  template <typename Predicate>
  Location search(HashCode hash, Predicate is_wanted) const {
    const Position position = position_of(hash);
    const Segment& segment = directory_[index_of(position)];
    const Bucket::Tag tag = Bucket::tag_of(hash);
    const std::size_t home = segment.home_of(position);
    std::size_t at = home;
    do {
      Bucket& bucket = segment.buckets[at];
      for (const unsigned slot : bucket.matching(tag)) {
        if (is_wanted(bucket.ref(slot))) [[likely]]
          return {&bucket, slot};
      }
      if (!bucket.may_have_passed(tag)) break;
      at = segment.after(at);
    } while (at != home);
    return {};
  }

  Location locate(HashCode hash, const void* item) const {
    return search(hash, [wanted = heap_.ref_of(item)](BlockRef ref) { return ref == wanted; });
  }

  Placement placement_of(HashCode hash, const void* item) const;
  void place(const Placement& placement);
  void lower_bounds(std::size_t leader, std::size_t bucket, Millis deadline);

  // In dict_resize.cpp.
  static Segment* empty_directory();
  void reserve_from(std::size_t leader, unsigned depth, std::size_t all_items);
  void grow(std::size_t leader);
  void shrink(std::size_t leader);
  void clear();
  void take_out(std::size_t leader, std::vector<Placement>& items);
  void release(const Segment& segment);
  void install(std::size_t leader, unsigned depth, std::size_t items);
  std::size_t buckets_in(std::size_t bytes) const;
  std::size_t bytes_for(std::size_t items, unsigned depth) const;
  void resize_directory(unsigned depth);

  Segment* directory_ = empty_directory();
  std::uint64_t salt_;
  unsigned depth_ = 0;
  bool tracks_deadlines_;
  Heap& heap_;
  const ItemTraits& traits_;
  std::size_t size_ = 0;
  std::size_t bucket_count_ = 0;
  std::size_t segment_bytes_ = 0;
  MinTree earliest_;  // A leaf for each slot of the directory; only leaders use theirs.
  HeapArray<Segment> directory_storage_;
  std::array<std::uint32_t, kMaxDepth + 1> segments_at_depth_{};
  std::size_t drained_index_ = 0;
  std::size_t drained_buckets_ = 0;
};

}  // namespace winnow
