#pragma once

#include "winnow/base/bytes.h"
#include "winnow/memory/free_runs.h"
#include "winnow/memory/reservation.h"

namespace winnow {

inline constexpr std::size_t kPageSize = 4 * kKiB;

// Hands out runs of pages from one range of addresses.
//
// A freed run stays resident ("warm") for the next allocation, which saves the page faults. Warm
// pages beyond a small allowance go back to the kernel: in steps through discard_some(), and at
// once in exchange whenever an allocation has to take cold ones. So resident memory never grows
// while much of it lies idle.
class PageHeap : Pinned {
 public:
  explicit PageHeap(std::size_t capacity);

  char* allocate(std::size_t pages);
  void release(const char* start, std::size_t pages);

  bool has_surplus(std::size_t more_allowed = 0) const { return warm_.pages() > warm_allowance() + more_allowed; }
  void discard_some();

  char* base() const { return range_.base(); }
  PageNumber page_of(const void* address) const {
    return static_cast<PageNumber>(static_cast<std::size_t>(static_cast<const char*>(address) - base()) / kPageSize);
  }
  char* address_of(PageNumber page) const { return base() + page * kPageSize; }

  std::size_t capacity() const { return range_.size(); }
  std::size_t active_bytes() const { return active_pages_ * kPageSize; }
  std::size_t warm_bytes() const { return warm_.pages() * kPageSize; }
  // Every byte that was ever handed out, freed or not.
  std::size_t lifetime_bytes() const { return lifetime_pages_ * kPageSize; }
  // The most pages of any allocation since the last reset.
  std::size_t longest_run() const { return longest_run_; }
  void reset_longest_run() { longest_run_ = 0; }

 private:
  std::size_t warm_allowance() const { return 256 * kKiB / kPageSize + active_pages_ / 128; }
  PageRun take_cold(std::uint32_t pages);
  std::size_t discard_up_to(std::size_t pages);

  Reservation range_;
  FreeRuns warm_;
  FreeRuns cold_;
  PageNumber untouched_ = 0;  // No page from here on was ever used.
  std::size_t active_pages_ = 0;
  std::size_t lifetime_pages_ = 0;
  std::size_t longest_run_ = 0;
};

}  // namespace winnow
