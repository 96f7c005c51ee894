#pragma once

#include <string>
#include <vector>

#include "winnow/keyspace/keyspace.h"

namespace winnow {

// The changes of one command, or of one round of expiry or eviction. Every change to data is recorded in
// one, and settle() then tells the observer. With no observer, recording is a count and a branch.
class ChangeSet : Pinned {
 public:
  explicit ChangeSet(Keyspace& keyspace) : keyspace_(keyspace) {}

  Keyspace& keyspace() const { return keyspace_; }

  // Null if the key is missing. An overdue key or field is removed here, which is why reads need a change set too.
  // While the keyspace is frozen it is only hidden, unless it is in the way of a write.
  Entry* find_live(Database& database, const Key& key, bool is_for_write = false) {
    Entry* entry = database.find(key);
    const Millis now = keyspace_.time().now();
    if (entry == nullptr || !(entry->is_due(now) || database.has_fields_due(now))) [[likely]]
      return entry;
    return without_the_overdue(database, *entry, key, is_for_write);
  }

  void expire(Database& database, Entry& entry, HashCode hash);
  // Does a step's worth towards removing a hash's overdue fields. Returns whether there may be more.
  bool expire_some_fields(Database& database, const Key& key);
  void evict(Database& database, Entry& entry, HashCode hash);
  void flush(int database);
  void swap(int first, int second);
  // For those that no WriteKey makes, such as of a function library.
  void count_other_changes(std::uint64_t count) { keyspace_.change_count_ += count; }

  // For an event that changes nothing.
  void remark(const Database& database, const Key& key, const Event& event) {
    if (keyspace_.observer_ != nullptr) [[unlikely]]
      keep_for_observer(database, key, event);
  }

  void settle() {
    if (!records_.empty()) [[unlikely]]
      notify_observer();
  }

 private:
  friend class WriteKey;

  struct Noted {
    Event event;
    int database;
    std::size_t name_size;
  };

  void record(const Database& database, const Key& key, const Event& event) {
    ++keyspace_.change_count_;
    remark(database, key, event);
  }
  void remove_unasked(Database& database, Entry& entry, HashCode hash, const Event& event);
  Entry* without_the_overdue(Database& database, Entry& entry, const Key& key, bool is_for_write);
  void keep_for_observer(const Database& database, const Key& key, const Event& event);
  void notify_observer();

  Keyspace& keyspace_;
  std::vector<Noted> records_;
  std::string names_;  // Of the records' keys, end to end.
};

}  // namespace winnow
