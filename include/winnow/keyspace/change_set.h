#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "winnow/keyspace/keyspace.h"

namespace winnow {

// The changes of one command, or of one round of expiry or eviction. Every change to data is recorded in
// one, and settle() then tells the observers. With no observer, recording is a count and a branch.
class ChangeSet : Pinned {
 public:
  explicit ChangeSet(Keyspace& keyspace) : keyspace_(keyspace) {}

  Keyspace& keyspace() const { return keyspace_; }

  // Null if the key is missing. An overdue key is removed here, which is why reads need a change set too.
  Entry* find_live(Database& database, const Key& key) {
    Entry* entry = database.find(key);
    if (entry == nullptr || !entry->is_due(keyspace_.time().now())) [[likely]]
      return entry;
    expire(database, *entry, key.hash);
    return nullptr;
  }

  void expire(Database& database, Entry& entry, HashCode hash);
  void evict(Database& database, Entry& entry, HashCode hash);
  void flush(int database);
  void swap(int first, int second);

  void settle() {
    if (!records_.empty()) [[unlikely]]
      notify_observers();
  }

 private:
  friend class WriteKey;

  struct ChangedKey {
    int database;
    std::string name;
    HashCode hash;

    bool operator==(const ChangedKey&) const = default;
    struct Hashing {
      std::size_t operator()(const ChangedKey& key) const noexcept { return key.hash; }
    };
  };

  struct Record {
    const ChangedKey* key;
    Event event;
    bool first_of_key;
  };

  void record(const Database& database, const Key& key, const Entry* entry, Event event) {
    ++keyspace_.change_count_;
    if (!keyspace_.observers_.empty()) [[unlikely]]
      record_for_observers(database, key, entry, event);
  }
  void record_for_observers(const Database& database, const Key& key, const Entry* entry, Event event);
  void notify_observers();
  void announce_replacing(int database);

  Keyspace& keyspace_;
  std::vector<Record> records_;
  std::unordered_set<ChangedKey, ChangedKey::Hashing> changed_keys_;
};

}  // namespace winnow
