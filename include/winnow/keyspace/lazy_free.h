#pragma once

#include <deque>
#include <memory>

#include "winnow/base/scheduler.h"
#include "winnow/keyspace/database.h"
#include "winnow/values/collection.h"

namespace winnow {

// Frees, in steps, what is too big to free at once. Until then it still counts as used.
class LazyFree final : public Job {
 public:
  explicit LazyFree(Heap& heap) : heap_(heap) {}
  ~LazyFree() override;

  void add(std::unique_ptr<Database> flushed) { databases_.push_back(std::move(flushed)); }
  // Frees what the value owns, at once if that is little.
  void release(Value value);

  std::string_view name() const override { return "lazyfree"; }
  bool pending() const override { return !databases_.empty() || !collections_.empty(); }
  void step() override;

  // The entries of a flushed database cannot be found, so no entry may move.
  bool holds_entries() const { return !databases_.empty(); }

  std::size_t pending_objects() const;
  std::uint64_t freed_objects() const { return freed_objects_; }
  void reset_stats() { freed_objects_ = 0; }

 private:
  void dismantle_some(Database& database);

  Heap& heap_;
  std::deque<std::unique_ptr<Database>> databases_;
  std::deque<Collection*> collections_;
  std::vector<void*> scratch_;
  std::uint64_t freed_objects_ = 0;
};

}  // namespace winnow
