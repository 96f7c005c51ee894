#pragma once

#include <array>
#include <string>
#include <vector>

#include "winnow/keyspace/keyspace.h"

namespace winnow {

struct TopKey {
  int database = 0;
  std::string name;
  std::uint64_t amount = 0;
};

// Longer names would make the lists' memory unbounded, and part of a name cannot be checked against an ACL.
inline constexpr std::size_t kLongestListedKey = kKiB;

// The keys with the most requests lately. A key has four places to count in. A newcomer wears down the weakest of
// them, so a flood of one-off keys fights among itself and leaves the strong counts alone.
class HotKeys {
 public:
  // Stands for `weight` requests.
  void add(int database, const Key& key, std::uint64_t weight);
  void clear() { *this = {}; }
  // The highest first.
  std::vector<TopKey> all() const;

 private:
  static constexpr std::size_t kSets = 256;
  static constexpr std::size_t kWays = 4;

  struct Counter {
    HashCode id = 0;
    std::uint64_t count = 0;
  };

  std::array<Counter, kSets * kWays> counters_{};
  std::vector<TopKey> names_ = std::vector<TopKey>(kSets * kWays);
  std::size_t added_ = 0;
};

// The largest keys that have been written or come across.
class BigKeys {
 public:
  explicit BigKeys(Keyspace& keyspace) : keyspace_(keyspace) {}

  // An entry must have more rough_bytes() than this to be worth offering.
  std::size_t threshold() const { return threshold_; }
  void offer(int database, const Key& key, const Entry& entry);
  // Catches up with those that have shrunk or gone.
  void review();
  // The largest first, with heap_bytes().
  std::vector<TopKey> all();

 private:
  static constexpr std::size_t kLength = 64;

  const Entry* find(const TopKey& key) const { return keyspace_.database(key.database).find(keyspace_.key(key.name)); }
  void set_threshold();

  Keyspace& keyspace_;
  std::vector<TopKey> keys_;
  std::vector<HashCode> hashes_;
  std::size_t threshold_ = 0;
};

}  // namespace winnow
