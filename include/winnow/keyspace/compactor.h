#pragma once

#include "winnow/base/scheduler.h"
#include "winnow/keyspace/keyspace.h"

namespace winnow {

// Keeps resident memory close to used memory. It empties spans while more than a small allowance of the slab
// is holes, and gives idle pages back to the kernel. It moves entries, so it runs only between commands.
class Compactor final : public Job {
 public:
  explicit Compactor(Keyspace& keyspace) : keyspace_(keyspace), heap_(keyspace.heap()) {}

  // Resident memory grows only when pages are taken. If there are holes to spare, the writers that
  // took pages free as many.
  void before_write() {
    if (heap_.pages().lifetime_bytes() != paid_for_) [[unlikely]]
      pay_for_new_pages();
  }

  // Looks for work. Counting the holes takes too long to do at every turn of the loop.
  void review();
  // Ignores the allowance until every hole that can be closed is.
  void purge();

  std::string_view name() const override { return "compaction"; }
  bool pending() const override;
  void step() override;

  bool is_compacting() const { return compacting_; }
  std::uint64_t emptied_spans() const { return emptied_spans_; }
  void reset_stats() { emptied_spans_ = 0; }

 private:
  bool has_too_many_holes() const;
  bool has_idle_pages() const;
  void pay_for_new_pages();
  std::size_t empty_span();

  Keyspace& keyspace_;
  Heap& heap_;
  std::size_t paid_for_ = 0;
  std::size_t earlier_longest_run_ = 0;  // Between the last two reviews.
  bool compacting_ = false;
  bool purging_ = false;
  std::uint64_t emptied_spans_ = 0;
};

}  // namespace winnow
