#pragma once

#include <span>
#include <string>
#include <string_view>

#include "winnow/base/pinned.h"
#include "winnow/keyspace/database.h"
#include "winnow/keyspace/events.h"

namespace winnow {

// Hears of every change to data, whether by a command, expiry or eviction.
class ChangeObserver : Pinned {
 public:
  virtual ~ChangeObserver() = default;

  // When a change set is settled, for each event in order.
  virtual void happened(int database, std::string_view key, const Event& event) = 0;
  // Before all of a database's keys are flushed, or swapped with those of `other`.
  virtual void before_replacing(const Database& database, const Database* other) = 0;
};

// Hears at once of what expiry and eviction remove, which no command accounts for.
class RemovalObserver : Pinned {
 public:
  virtual ~RemovalObserver() = default;

  virtual void key_removed(int database, std::string_view key) = 0;
  virtual void fields_removed(int database, std::string_view key, std::span<const std::string> fields) = 0;
};

// A running snapshot, which is shown each entry of its moment before that can change.
//
// It copies most values there and then. A big one it only borrows, to write it out in steps. A borrowed value may pass
// to another key, but until it is written it must be neither edited nor freed.
class Saver : Pinned {
 public:
  virtual ~Saver() = default;

  // Does nothing unless the entry is unsaved.
  virtual void save(const Database& database, Entry& entry) = 0;
  // Its entries reach save() as they are freed.
  virtual void database_flushed(const Database& database) = 0;

  // Works a step towards being done with the entry's value. Returns true if it is, or could be at little cost.
  virtual bool hurry(const Database& database, Entry& entry) = 0;
  // Is done with the value on return, however long that takes.
  virtual void finish(Value value) = 0;

  // Takes over a value that is to be freed, if it has borrowed it. It passes it back when done.
  virtual bool keep(Value value) = 0;
  virtual bool keeps_any() const = 0;
  virtual void write_some_borrowed() = 0;
};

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

// Keeps each entry's Usage on behalf of the eviction policy.
class UsageRecorder : Pinned {
 public:
  virtual ~UsageRecorder() = default;
  virtual Usage created(HashCode hash) = 0;
  virtual Usage accessed(Usage usage, bool has_deadline) = 0;
  virtual Usage modified(Usage usage) = 0;
};

}  // namespace winnow
