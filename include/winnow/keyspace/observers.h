#pragma once

#include <span>
#include <string>
#include <string_view>

#include "winnow/base/pinned.h"
#include "winnow/keyspace/entry.h"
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

// Keeps each entry's Usage on behalf of the eviction policy.
class UsageRecorder : Pinned {
 public:
  virtual ~UsageRecorder() = default;
  virtual Usage created() = 0;
  virtual Usage accessed(Usage usage) = 0;
  virtual Usage modified(Usage usage) = 0;
};

}  // namespace winnow
