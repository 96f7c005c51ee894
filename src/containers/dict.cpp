#include "winnow/containers/dict.h"

#include <algorithm>

namespace winnow {

Dict::Dict(Heap& heap, const ItemTraits& traits, Deadlines deadlines, std::uint64_t seed)
    : salt_(seed | 1), tracks_deadlines_(deadlines == Deadlines::Tracked), heap_(heap), traits_(traits) {}

Dict::~Dict() { clear(); }

bool Dict::replace(HashCode hash, const void* item, const void* replacement) {
  const Location found = locate(hash, item);
  if (found.bucket == nullptr) return false;
  found.bucket->set_ref(found.slot, heap_.ref_of(replacement));
  return true;
}

void Dict::insert(HashCode hash, const void* item) {
  const Placement placement = placement_of(hash, item);
  while (true) {
    const std::size_t leader = leader_of(index_of(placement.position));
    const Segment& segment = directory_[leader];
    // Past seven eighths, overflows get long. The stand-in segment of an empty dict counts as full.
    if (segment.size < segment.slots() * 7 / 8) [[likely]]
      break;
    grow(leader);
  }
  place(placement);
  ++size_;
}

void Dict::erase(HashCode hash, const void* item) {
  const Position position = position_of(hash);
  const std::size_t leader = leader_of(index_of(position));
  Segment& segment = directory_[leader];

  const Location found = locate(hash, item);
  found.bucket->vacate(found.slot);
  for (std::size_t at = segment.home_of(position); &segment.buckets[at] != found.bucket; at = segment.after(at)) {
    segment.buckets[at].remove_passed(Bucket::tag_of(hash));
  }

  --segment.size;
  if (--size_ == 0) clear();
  else if (segment.is_sparse()) shrink(leader);
}

Dict::Placement Dict::placement_of(HashCode hash, const void* item) const {
  return {position_of(hash), heap_.ref_of(item), tracks_deadlines_ ? traits_.deadline_of(item) : 0,
          Bucket::tag_of(hash)};
}

void Dict::place(const Placement& placement) {
  const std::size_t leader = leader_of(index_of(placement.position));
  Segment& segment = directory_[leader];
  std::size_t at = segment.home_of(placement.position);
  SlotSet vacant = segment.buckets[at].vacant();
  while (vacant.empty()) {
    segment.buckets[at].add_passed(placement.tag);
    at = segment.after(at);
    vacant = segment.buckets[at].vacant();
  }
  segment.buckets[at].fill(*vacant, placement.tag, placement.ref);
  ++segment.size;
  if (tracks_deadlines_) lower_bounds(leader, at, placement.deadline);
}

// Drawing a slot rather than a bucket keeps items in thinly filled buckets from being favoured.
void* Dict::random_item(Random& random) const {
  while (true) {
    const Bucket& bucket = sample_bucket(random.next());
    const std::uint64_t drawn = random.below(Bucket::kSlots);
    for (const unsigned slot : bucket.occupied()) {
      if (slot == drawn) return heap_.block_at(bucket.ref(slot));
    }
  }
}

// Returns the items whose positions lie between the cursor and the end of some later bucket of the same
// segment. Those may have overflowed past that bucket, and others into the range, so each position is checked.
std::uint64_t Dict::scan(std::uint64_t cursor, std::size_t wanted, std::vector<void*>& items) const {
  const Position from = cursor << (64 - kCursorBits);
  const Segment& segment = directory_[index_of(from)];
  const std::size_t first = segment.home_of(from);

  std::size_t end = first;
  for (std::size_t seen = 0; end < segment.bucket_count && (seen < wanted || end == first); ++end) {
    seen += segment.buckets[end].occupied().size();
  }
  const Position segment_start = from & ~(~Position{0} >> segment.depth);
  const std::uint64_t end_fraction = divide_up(end << kFractionBits, segment.bucket_count);
  // Wraps to 0 at the end of the last segment.
  const Position until = segment_start + (end_fraction << (64 - kFractionBits - segment.depth));

  for (std::size_t at = first; at < end; ++at) prefetch_items_in(segment.buckets[at]);
  for (std::size_t at = first, visited = 1; visited <= segment.bucket_count; at = segment.after(at), ++visited) {
    for_each_in(segment.buckets[at], [&](void* item) {
      const Position position = position_of(traits_.hash_of(item));
      if (position >= from && position <= until - 1) items.push_back(item);
    });
    if (first + visited >= end && !segment.buckets[at].any_passed()) break;
  }
  return until >> (64 - kCursorBits);
}

bool Dict::drain_some(std::vector<void*>& items) {
  constexpr std::size_t kBucketsAtOnce = 16;
  if (bucket_count_ == 0) return false;

  const Segment& segment = directory_[drained_index_];
  const std::size_t end = std::min<std::size_t>(drained_buckets_ + kBucketsAtOnce, segment.bucket_count);
  for (; drained_buckets_ < end; ++drained_buckets_) {
    for_each_in(segment.buckets[drained_buckets_], [&](void* item) {
      prefetch(item);
      items.push_back(item);
      --size_;
    });
  }
  return end < segment.bucket_count || discard_some();
}

bool Dict::discard_some() {
  if (bucket_count_ == 0) return false;
  const Segment& segment = directory_[drained_index_];
  release(segment);
  drained_index_ += width_of(segment);
  drained_buckets_ = 0;
  return bucket_count_ > 0;
}

}  // namespace winnow
