#pragma once

#include <vector>

#include "winnow/base/scheduler.h"
#include "winnow/eviction/usage_tracker.h"
#include "winnow/keyspace/keyspace.h"

namespace winnow {

// Walks over all keys every few hours and converts the stamps of idle ones before they wrap.
class UsageAging final : public Job {
 public:
  UsageAging(Keyspace& keyspace, const UsageTracker& usage)
      : keyspace_(keyspace), usage_(usage), next_walk_(keyspace.time().now() + UsageTracker::kAgeAfter) {}

  std::string_view name() const override { return "aging"; }
  bool pending() const override { return keyspace_.time().now() >= next_walk_; }
  void step() override;

 private:
  Keyspace& keyspace_;
  const UsageTracker& usage_;
  Millis next_walk_;
  int database_ = 0;
  std::uint64_t cursor_ = 0;
  std::vector<void*> entries_;
};

}  // namespace winnow
