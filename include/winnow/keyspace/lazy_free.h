#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "winnow/base/scheduler.h"
#include "winnow/keyspace/database.h"

namespace winnow {

// Frees, in steps, what is too big to free at once. Until then it still counts as used.
class LazyFree final : public Job {
 public:
  void add(std::unique_ptr<Database> flushed) { databases_.push_back(std::move(flushed)); }

  std::string_view name() const override { return "lazyfree"; }
  bool pending() const override { return !databases_.empty(); }
  void step() override;

  std::size_t pending_objects() const;
  std::uint64_t freed_objects() const { return freed_objects_; }
  void reset_stats() { freed_objects_ = 0; }

 private:
  std::deque<std::unique_ptr<Database>> databases_;
  std::vector<void*> scratch_;
  std::uint64_t freed_objects_ = 0;
};

}  // namespace winnow
