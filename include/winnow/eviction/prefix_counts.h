#pragma once

#include <map>
#include <string>

#include "winnow/eviction/top_keys.h"

namespace winnow {

// Estimates for the keys that start alike: up to and with their first colon. Keys without one have the prefix "".
class PrefixCounts {
 public:
  struct Counts {
    std::uint64_t hits = 0;
    std::uint64_t misses = 0;
    std::uint64_t evictions = 0;
    double keys = 0;
    double bytes = 0;

    std::uint64_t events() const { return hits + misses + evictions; }
  };
  using ByPrefix = std::map<std::string, Counts, std::less<>>;

  // A new prefix gets no counts of its own while the table is full.
  Counts& of(std::string_view key);
  // Call now and then, to make room in a full table.
  void drop_the_least();
  void clear() { counts_.clear(); }

  // Adds keys and bytes, from `big` and a sample of the others.
  ByPrefix with_sizes(const Keyspace& keyspace, const std::vector<TopKey>& big) const;

 private:
  ByPrefix counts_;
  Counts uncounted_;
};

}  // namespace winnow
