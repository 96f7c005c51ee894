#pragma once

#include "winnow/base/scheduler.h"
#include "winnow/eviction/victim_picker.h"
#include "winnow/keyspace/compactor.h"
#include "winnow/keyspace/expiry_cycle.h"

namespace winnow {

enum class Room : std::uint8_t {
  Ready,
  Later,  // Making room takes more than a slice. Ask again after serving others.
  OutOfMemory,
};

// Holds used memory to `maxmemory`. Each write makes room for itself; as a Job, the evictor pays off any
// larger debt, such as the one after the limit is lowered, and keeps the headroom free.
class Evictor final : public Job {
 public:
  Evictor(const EvictionSettings& settings, Keyspace& keyspace, UsageTracker& usage, ExpiryCycle& expiry,
          Compactor& compactor, Random& random);

  // Runs before each write, which may add `incoming` bytes.
  Room free_memory_if_needed(std::size_t incoming) {
    expiry_.before_write();
    compactor_.before_write();
    return heap_.used() + incoming + reserved_ <= limit_ ? Room::Ready : make_room(incoming);
  }

  // For a script, which does not know what it will add, and during which nothing is evicted. Returns false if
  // memory is over the limit for good.
  bool catch_up();
  bool is_stuck() const { return heap_.used() > limit_ && !can_evict() && !keyspace_.lazy_free().pending(); }
  bool could_ever_fit(std::size_t incoming) const {
    return incoming <= limit_ - std::min(limit_, Heap::used_when_empty());
  }

  void settings_changed();
  void tick();

  std::string_view name() const override { return "eviction"; }
  bool pending() const override { return heap_.used() > resting_level_ && can_evict(); }
  void step() override;
  bool removes_data() const override { return true; }

  // Why a write was last refused; empty if none has been.
  std::string_view refusal_cause() const { return refusal_cause_; }
  std::uint64_t refusals() const { return refusals_; }
  void reset_stats();

 private:
  bool can_evict() const { return settings_.maxmemory != 0 && !keyspace_.is_frozen() && picker_.may_have_victims(); }
  // What writes have added above the limit without making room for it, since room was last made.
  std::size_t overshoot() const { return heap_.used() - std::min(heap_.used(), std::max(limit_, last_used_)); }
  Room make_room(std::size_t incoming);
  Room free_down_to(std::size_t target);
  bool free_something();
  Room refuse(std::string_view cause);

  const EvictionSettings& settings_;
  Keyspace& keyspace_;
  Heap& heap_;
  UsageTracker& usage_;
  ExpiryCycle& expiry_;
  Compactor& compactor_;
  std::size_t limit_ = 0;
  std::size_t resting_level_ = 0;  // The limit without the headroom.
  std::size_t last_used_ = 0;
  std::size_t reserved_ = 0;  // Room made for a write that is waiting, which other writes must not take.
  ChangeSet changes_;
  VictimPicker picker_;
  std::string_view refusal_cause_;
  std::uint64_t refusals_ = 0;
  Nanos next_complaint_ = 0;
};

}  // namespace winnow
