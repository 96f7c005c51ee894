#include "winnow/keyspace/compactor.h"

#include <algorithm>

namespace winnow {

bool Compactor::has_too_many_holes() const {
  const std::size_t allowance = purging_ ? 0 : 256 * kKiB + heap_.used() / 64;
  return heap_.movable().reclaimable() + heap_.held().reclaimable() > allowance;
}

// While large values are being written, the pages that one has just left are about to be used again.
bool Compactor::has_idle_pages() const {
  return heap_.pages().has_surplus(std::max(earlier_longest_run_, heap_.pages().longest_run()));
}

void Compactor::review() {
  earlier_longest_run_ = purging_ ? 0 : heap_.pages().longest_run();
  heap_.pages().reset_longest_run();
  heap_.flush_caches();
  compacting_ = has_too_many_holes();
  purging_ = purging_ && compacting_;
}

void Compactor::purge() {
  purging_ = true;
  review();
}

bool Compactor::pending() const { return has_idle_pages() || (compacting_ && !keyspace_.lazy_free().holds_entries()); }

void Compactor::step() {
  if (has_idle_pages()) heap_.pages().discard_some();
  else if (has_too_many_holes()) empty_span();
  else compacting_ = purging_ = false;
}

void Compactor::pay_for_new_pages() {
  // What a write leaves unpaid falls to the next writes, and to the slices.
  constexpr std::size_t kMostPerWrite = 32 * kKiB;
  const std::size_t taken = heap_.pages().lifetime_bytes();

  for (std::size_t freed = 0; freed < kMostPerWrite && paid_for_ < taken;) {
    compacting_ = has_too_many_holes();
    if (!compacting_) {
      paid_for_ = taken;
    } else if (keyspace_.lazy_free().holds_entries()) {
      keyspace_.lazy_free().step();
      return;
    } else {
      const std::size_t bytes = empty_span();
      freed += bytes;
      paid_for_ = std::min(taken, paid_for_ + bytes);
    }
  }
}

std::size_t Compactor::empty_span() {
  ++emptied_spans_;
  if (heap_.movable().reclaimable() >= heap_.held().reclaimable()) return heap_.movable().evacuate_span(keyspace_);
  HeldBlocks owner(heap_);
  return heap_.held().evacuate_span(owner);
}

}  // namespace winnow
