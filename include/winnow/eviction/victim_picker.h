#pragma once

#include <array>
#include <optional>

#include "winnow/eviction/usage_tracker.h"
#include "winnow/keyspace/keyspace.h"

namespace winnow {

struct Victim {
  Database* database;
  Entry* entry;
  HashCode hash;
};

// Chooses keys to evict: it samples `maxmemory-samples` keys for each and takes the lowest-ranked of a
// pool that keeps the best candidates seen so far, from all databases.
//
// Samples come a bucket at a time from a hand that strides over the table by the golden ratio. That reaches
// every part of the table equally, so evictions spread evenly, and it is known in advance, so the buckets
// and their entries are prefetched.
class VictimPicker : Pinned {
 public:
  VictimPicker(const EvictionSettings& settings, Keyspace& keyspace, const UsageTracker& usage, Random& random)
      : settings_(settings), keyspace_(keyspace), usage_(usage), random_(random) {}

  bool has_victims() const {
    if (settings_.policy.ranking == Ranking::None) return false;
    for (const Database* database : keyspace_.occupied()) {
      if (!table_of(*database).empty()) return true;
    }
    return false;
  }

  // Needs has_victims().
  Victim pick();

  // Ranks under one policy mean nothing under another.
  void forget_candidates() { pool_size_ = 0; }

 private:
  using Rank = std::int64_t;  // The lowest goes first.

  // The entry may have been freed or moved since; it is looked up before it is used.
  struct Candidate {
    Rank rank;
    Entry* entry;
    HashCode hash;
    int database;
  };

  struct Stop {
    int database = 0;
    std::uint64_t point = 0;
  };

  const Dict& table_of(const Database& database) const {
    return settings_.policy.needs_deadline ? database.expires() : database.keys();
  }
  const Dict& table_at(const Stop& stop) const { return table_of(keyspace_.database(stop.database)); }

  Rank rank_of(const Entry& entry);
  int choose_database();
  void sample_next_bucket();
  void offer(Entry& entry, const Database& database);
  std::optional<Victim> take_best();

  const EvictionSettings& settings_;
  Keyspace& keyspace_;
  const UsageTracker& usage_;
  Random& random_;

  std::array<Candidate, 16> pool_{};  // From the highest rank to the lowest.
  std::size_t pool_size_ = 0;
  std::array<Stop, 4> stops_{};  // The hand's next stops, nearest first.
  int samples_owed_ = 0;
};

}  // namespace winnow
