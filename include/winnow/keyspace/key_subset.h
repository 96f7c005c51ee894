#pragma once

#include <functional>

#include "winnow/containers/dict.h"
#include "winnow/keyspace/entry.h"

namespace winnow {

// An index of those of a database's entries that pass a test. The database keeps it in step with changes, and a walk
// adds the entries that were there before.
class KeySubset : Pinned {
 public:
  // It may depend on the key and on whether there is a deadline.
  using Test = std::function<bool(const Entry&)>;

  KeySubset(Heap& heap, const ItemTraits& traits, const Dict& all, Test test, std::uint64_t seed)
      : entries_(heap, traits, Dict::Deadlines::Ignored, seed), traits_(traits), all_(all), test_(std::move(test)) {}

  const Dict& entries() const { return entries_; }
  bool is_complete() const { return is_complete_; }

  void walk_some() {
    constexpr std::size_t kKeysPerStep = 128;
    std::vector<void*> found;
    cursor_ = all_.scan(cursor_, kKeysPerStep, found);
    is_complete_ = cursor_ == 0;
    for (const void* entry : found) add(*static_cast<const Entry*>(entry), traits_.hash_of(entry));
  }

  void add(const Entry& entry, HashCode hash) {
    if (test_(entry) && !entries_.contains(hash, &entry)) entries_.insert(hash, &entry);
  }
  void remove(const void* entry, HashCode hash) {
    if (entries_.contains(hash, entry)) entries_.erase(hash, entry);
  }
  void follow_move(HashCode hash, const void* from, const void* to) { entries_.replace(hash, from, to); }

 private:
  Dict entries_;
  const ItemTraits& traits_;
  const Dict& all_;
  Test test_;
  std::uint64_t cursor_ = 0;
  bool is_complete_ = false;
};

}  // namespace winnow
