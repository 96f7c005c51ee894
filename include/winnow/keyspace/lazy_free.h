#pragma once

#include <deque>
#include <memory>

#include "winnow/base/scheduler.h"
#include "winnow/keyspace/database.h"
#include "winnow/keyspace/saver.h"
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

  // Null unless a snapshot is running.
  Saver* saver() const { return saver_; }
  void set_saver(Saver* saver) { saver_ = saver; }

  std::string_view name() const override { return "lazyfree"; }
  bool pending() const override { return !databases_.empty() || !collections_.empty() || is_kept_waiting(); }
  void step() override;
  bool removes_data() const override { return saver_ != nullptr; }

  // The entries of a flushed database cannot be found, so no entry may move.
  bool holds_entries() const { return !databases_.empty(); }

  std::size_t pending_objects() const;
  std::uint64_t freed_objects() const { return freed_objects_; }
  void reset_stats() { freed_objects_ = 0; }

 private:
  bool is_kept_waiting() const { return saver_ != nullptr && saver_->keeps_any(); }
  void dismantle_some(Database& database);

  Heap& heap_;
  Saver* saver_ = nullptr;
  std::deque<std::unique_ptr<Database>> databases_;
  std::deque<Collection*> collections_;
  std::vector<void*> scratch_;
  std::uint64_t freed_objects_ = 0;
};

}  // namespace winnow
