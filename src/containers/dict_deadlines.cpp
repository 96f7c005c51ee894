// How a Dict finds its due items without looking at the others.

#include <algorithm>

#include "winnow/containers/dict.h"

namespace winnow {

void Dict::lower_bounds(std::size_t leader, std::size_t bucket, Millis deadline) {
  Millis& bound = directory_[leader].bounds()[bucket];
  bound = std::min(bound, deadline);
  earliest_.lower(leader, deadline);
}

void Dict::deadline_advanced(HashCode hash, const void* item, Millis deadline) {
  const std::size_t leader = leader_of(index_of(position_of(hash)));
  lower_bounds(leader, static_cast<std::size_t>(locate(hash, item).bucket - directory_[leader].buckets), deadline);
}

void Dict::collect_due(Millis now, std::vector<void*>& items) {
  constexpr std::size_t kBucketsAtOnce = 16;
  const std::size_t leader = earliest_.min_leaf();
  const Segment& segment = directory_[leader];
  Millis* bounds = segment.bounds();

  std::array<std::size_t, kBucketsAtOnce> chosen{};
  std::size_t count = 0;
  for (std::size_t at = 0; at < segment.bucket_count && count < chosen.size(); ++at) {
    if (bounds[at] >= now) continue;
    prefetch(&segment.buckets[at]);
    chosen[count++] = at;
  }
  const std::span due_buckets(chosen.data(), count);

  for (const std::size_t at : due_buckets) prefetch_items_in(segment.buckets[at]);
  for (const std::size_t at : due_buckets) {
    bounds[at] = MinTree::kNone;
    for_each_in(segment.buckets[at], [&](void* item) {
      const Millis deadline = traits_.deadline_of(item);
      if (deadline < now) items.push_back(item);
      else bounds[at] = std::min(bounds[at], deadline);
    });
  }
  earliest_.set(leader, std::ranges::min(std::span(bounds, segment.bucket_count)));
}

}  // namespace winnow
