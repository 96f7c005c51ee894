#pragma once

#include "winnow/engine/args.h"
#include "winnow/values/collection.h"
#include "winnow/values/look_ahead.h"
#include "winnow/values/scored_set.h"

namespace winnow {

enum class SetOperation : std::uint8_t { Intersection, Union, Difference };

// Does walk(visit), where visit(Scored) looks its member up in `other` and returns whether to go on. If that is too
// big for the CPU's cache, the members are held back in batches, so that the lookups' misses overlap.
template <typename Walk, typename Visit>
void walk_looking_ahead(Value other, Walk walk, Visit visit) {
  if (!is_collection(other.encoding) || Collection::in(other).bytes() < kMiB) {
    walk(visit);
    return;
  }
  constexpr std::size_t kBatch = 32;
  std::array<std::string, kBatch> copies;
  std::array<Probe, kBatch> probes;
  std::array<double, kBatch> scores{};
  std::size_t count = 0;
  const auto visit_batch = [&] {
    const std::size_t size = std::exchange(count, 0);
    prefetch_elements(std::span(probes).first(size));
    std::size_t at = 0;
    while (at < size && visit(Scored{probes[at].element, scores[at]})) ++at;
    return at == size;
  };
  walk([&](const Scored& item) {
    probes[count] = {other, copies[count] = item.member};
    scores[count] = item.score;
    return ++count < kBatch || visit_batch();
  });
  visit_batch();
}

// The LIMIT option of SINTERCARD and ZINTERCARD, where 0 is none.
inline std::size_t take_intersection_limit(Args& args) {
  std::int64_t limit = 0;
  while (args.accept("LIMIT", 1)) limit = args.integer_at_least(0, {"ERR LIMIT can't be negative"});
  return limit == 0 ? std::numeric_limits<std::size_t>::max() : static_cast<std::size_t>(limit);
}

}  // namespace winnow
