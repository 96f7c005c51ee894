#pragma once

#include <cstdint>
#include <string_view>

#include "winnow/keyspace/entry.h"

namespace winnow {

// What was done to a key. The names are those of Redis's keyspace notifications.
enum class Event : std::uint8_t {
  Set,
  SetRange,
  Append,
  IncrBy,
  IncrByFloat,
  Del,
  Expire,
  Persist,
  RenameFrom,
  RenameTo,
  MoveFrom,
  MoveTo,
  CopyTo,
  Expired,
  Evicted,
};

// Hears of every change to data, whether by a command, expiry or eviction.
class ChangeObserver : Pinned {
 public:
  virtual ~ChangeObserver() = default;

  // Before a change set first alters a key. `entry` is null if the key does not exist yet.
  virtual void before_change(int database, std::string_view key, const Entry* entry) = 0;
  // When the change set is settled: once for each key, and then once for each event, both in order.
  virtual void key_changed(int database, std::string_view key) = 0;
  virtual void event_happened(int database, std::string_view key, Event event) = 0;
  // Before all of a database's keys are flushed or swapped away.
  virtual void before_replacing(int database) = 0;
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
