#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "winnow/base/clock.h"

namespace winnow {

// How long the loop works on one thing before it looks at its clients again.
inline constexpr Nanos kSliceLength = 200 * kMicrosecond;

// Work too long to do at once, cut into steps of some tens of microseconds.
class Job : Pinned {
 public:
  virtual ~Job() = default;

  virtual std::string_view name() const = 0;
  virtual bool pending() const = 0;
  // Called only while pending(), and only between top-level commands.
  virtual void step() = 0;
  // Such a job gives the snapshot and the journal more to write.
  virtual bool removes_data() const { return false; }
};

// Gives slices to the pending jobs in turn.
class Scheduler {
 public:
  struct Record {
    Job* job = nullptr;
    std::int64_t slices = 0;
    Nanos total = 0;
    Nanos longest = 0;
  };

  explicit Scheduler(const Clock& clock) : clock_(clock) {}

  void add(Job& job) { records_.push_back({.job = &job}); }

  struct Slice {
    std::string_view job;
    Nanos duration;
  };

  // Returns nothing if no job was pending.
  std::optional<Slice> run_slice(bool may_remove_data = true);

  const std::vector<Record>& records() const { return records_; }
  void reset_records();

 private:
  const Clock& clock_;
  std::vector<Record> records_;
  std::size_t next_ = 0;
};

}  // namespace winnow
