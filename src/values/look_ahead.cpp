#include "winnow/values/look_ahead.h"

namespace winnow {

void ElementSearch::prefetch_parent() {
  const std::optional<LeafId> leaf = members_->likely_leaf(*bucket_, element());
  if (leaf) members_->order().prefetch_parent_of(leaf_ = *leaf);
  else bucket_ = nullptr;
}

void ElementSearch::prefetch_leaf() const {
  if (bucket_ != nullptr) members_->order().leaf(leaf_).prefetch_run(collection_->account);
}

void prefetch_elements(std::span<const Probe> probes) {
  constexpr std::size_t kMostOfAPayload = 8 * kCacheLine;
  std::array<ElementSearch, kMostProbes> searches;
  std::size_t count = 0;
  for (const auto& [value, element] : probes) {
    if (!is_collection(value.encoding)) {
      prefetch_lines(value.payload.substr(0, kMostOfAPayload));
      continue;
    }
    prefetch_lines({reinterpret_cast<const char*>(&Collection::in(value)), sizeof(BigSortedSet)});
    if (value.encoding != Encoding::List && value.encoding != Encoding::Stream && element.data() != nullptr)
      searches[count++] = {value, element};
  }
  for (std::size_t step = 0; step < ElementSearch::kMostSteps; ++step) {
    for (ElementSearch& search : std::span(searches).first(count)) search.take_step(step);
  }
}

}  // namespace winnow
