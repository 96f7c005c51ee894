#pragma once

#include "winnow/keyspace/database.h"

namespace winnow {

// Is shown the part of the traffic that passes a TrafficFilter, and every expiry and eviction.
class TrafficObserver : Pinned {
 public:
  virtual ~TrafficObserver() = default;

  // In both, the entry is null if the key is missing. Then written() cannot rely on the key's name.
  virtual void looked_up(const Database& database, const Key& key, const Entry* entry, bool is_read) = 0;
  virtual void written(const Database& database, const Key& key, const Entry* entry) = 0;
  virtual void expiring(const Database& database, HashCode hash) = 0;
  virtual void evicting(const Database& database, const Entry& entry, HashCode hash) = 0;
  virtual void flushed() = 0;
};

// Keeps what statistics cost most requests to a count and two branches. The observer sets it.
struct TrafficFilter {
  bool samples(HashCode hash) const { return (hash & unsampled_bits) == 0; }

  void note_lookup(const Database& database, const Key& key, const Entry* entry, bool is_read) {
    if (--countdown == 0 || samples(key.hash)) [[unlikely]]
      observer->looked_up(database, key, entry, is_read);
  }
  void note_write(const Database& database, const Key& key, const Entry* entry) const {
    if (samples(key.hash) || (entry != nullptr && entry->rough_bytes() > big_bytes)) [[unlikely]]
      observer->written(database, key, entry);
  }

  TrafficObserver* observer = nullptr;
  HashCode unsampled_bits = 0;
  std::uint64_t countdown = 1;  // Of lookups.
  std::size_t big_bytes = 0;
};

}  // namespace winnow
