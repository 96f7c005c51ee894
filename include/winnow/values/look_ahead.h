#pragma once

#include <span>

#include "winnow/values/record_map.h"
#include "winnow/values/sorted_set.h"

namespace winnow {

// The cache misses of looking for an element in a big hash, set or sorted set, as steps that each ask for the memory
// that the next will read. It changes nothing, and any change to the value ends it.
class ElementSearch {
 public:
  static constexpr std::size_t kMostSteps = 4;
  static std::size_t steps_in(Value value) { return value.encoding == Encoding::SortedSet ? kMostSteps : 2; }

  ElementSearch() = default;
  ElementSearch(Value value, std::string_view element)
      : collection_(&Collection::in(value)),
        members_(value.encoding == Encoding::SortedSet ? &Collection::in<BigSortedSet>(value).members : nullptr),
        element_(element.data()),
        element_size_(element.size()) {}

  // In order, from 0. Those past the last do nothing.
  void take_step(std::size_t step) {
    if (step == 0) {
      bucket_ = is_in_sorted_set() ? &members_->prefetch_slot(element())
                                   : &static_cast<const BigRecordMap*>(collection_)->table.prefetch_slot(element());
    } else if (step == 1) {
      bucket_->prefetch_run(collection_->account);
    } else if (is_in_sorted_set()) {
      step == 2 ? prefetch_parent() : prefetch_leaf();
    }
  }

  std::string_view element() const { return {element_, element_size_}; }
  bool is_in_sorted_set() const { return members_ != nullptr; }
  // For a hash or a set, after the first step.
  bool finds_record() const {
    const Run run = bucket_->run(collection_->account);
    return run.find(element()) != run.end();
  }

 private:
  void prefetch_parent();
  void prefetch_leaf() const;

  // Left unset, since arrays of these are made for each batch.
  const Collection* collection_;
  const ScoredSet* members_;
  const char* element_;
  std::size_t element_size_;
  const RunSlot* bucket_;  // Null once it is known not to lead to the member.
  LeafId leaf_;
};

// A field or member that is about to be looked up in a value of any type.
struct Probe {
  Value value;
  std::string_view element;
};

inline constexpr std::size_t kMostProbes = 64;

// Takes each of the lookups' cache misses for all of them at once, so that the misses overlap. It changes nothing.
void prefetch_elements(std::span<const Probe> probes);

}  // namespace winnow
