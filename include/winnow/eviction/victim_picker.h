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
//
// Once most samples turn out to be protected, it indexes the keys that are not, and samples only those.
class VictimPicker : Pinned {
 public:
  VictimPicker(const EvictionSettings& settings, Keyspace& keyspace, UsageTracker& usage, Random& random)
      : settings_(settings), keyspace_(keyspace), usage_(usage), random_(random) {}

  bool may_have_victims() const {
    if (settings_.policy.ranking == Ranking::None) return false;
    for (const Database* database : keyspace_.occupied()) {
      if (!table_of(*database).empty() || (database->subset() != nullptr && !database->subset()->is_complete()))
        return true;
    }
    return false;
  }
  // Needs may_have_victims(). Returns nothing if it has only come nearer to finding one, or to knowing that none is
  // left.
  std::optional<Victim> pick();
  bool has_found_protected_keys() const { return is_indexing_; }

  void settings_changed();
  // Call now and then.
  void drop_index_if_needless();

 private:
  // The entry may have been freed or moved since; it is looked up before it is used.
  struct Candidate {
    Rank rank;
    Entry* entry;
    HashCode hash;
    int database;
    Usage usage;
  };

  struct KeyCounts {
    std::size_t of_policy = 0;
    std::size_t sampled = 0;  // Fewer where there is an index.
  };

  struct Stop {
    int database = 0;
    std::uint64_t point = 0;
  };

  const Dict& policy_table_of(const Database& database) const {
    return settings_.policy.needs_deadline ? database.expires() : database.keys();
  }
  const Dict& table_of(const Database& database) const {
    return database.subset() != nullptr ? database.subset()->entries() : policy_table_of(database);
  }
  const Dict& table_at(const Stop& stop) const { return table_of(keyspace_.database(stop.database)); }

  KeyCounts count_keys() const;
  bool advance_index();
  void drop_index();
  void begin_eviction();
  int choose_database();
  void sample_next_bucket();
  void offer(Entry& entry, const Database& database);
  std::optional<Victim> take_best();

  const EvictionSettings& settings_;
  Keyspace& keyspace_;
  UsageTracker& usage_;
  Random& random_;
  CandidatePool<Candidate> pool_;
  std::array<Stop, 4> stops_{};  // The hand's next stops, nearest first.
  int samples_owed_ = 0;
  // Rises with each protected sample, and falls faster with each other one.
  int protected_score_ = 0;
  bool is_indexing_ = false;
  EvictionSettings indexed_under_;
};

}  // namespace winnow
