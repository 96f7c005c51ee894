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

// Keeps each entry's Usage on behalf of the eviction policy.
class UsageRecorder : Pinned {
 public:
  virtual ~UsageRecorder() = default;
  virtual Usage created(HashCode hash) = 0;
  virtual Usage accessed(Usage usage, bool has_deadline) = 0;
  virtual Usage modified(Usage usage) = 0;
};

}  // namespace winnow
