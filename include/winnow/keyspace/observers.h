#pragma once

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

// Keeps each entry's Usage on behalf of the eviction policy.
class UsageRecorder : Pinned {
 public:
  virtual ~UsageRecorder() = default;
  virtual Usage created() = 0;
  virtual Usage accessed(Usage usage) = 0;
  virtual Usage modified(Usage usage) = 0;
};

}  // namespace winnow
