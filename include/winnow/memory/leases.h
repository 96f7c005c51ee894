#pragma once

#include <memory>
#include <unordered_map>

#include "winnow/memory/page_heap.h"

namespace winnow {

// Keeps runs of pages readable for those who are still sending from them, whatever becomes of their owner.
// The owner may release a leased run, but not change it.
class Leases : Pinned {
  struct Ending {
    Leases* leases;
    void operator()(const char* run) const { leases->end(run); }
  };

 public:
  // It must not outlive the heap.
  using Lease = std::unique_ptr<const char, Ending>;

  explicit Leases(PageHeap& pages) : pages_(pages) {}

  // `run` is the start of one.
  Lease take(const char* run);
  bool covers(const char* run) const { return leased_.contains(run); }
  // Now, or when its last lease ends.
  void release(const char* run, std::size_t pages);

 private:
  struct Record {
    std::size_t holders = 0;
    std::size_t released_pages = 0;
  };

  void end(const char* run);

  PageHeap& pages_;
  std::unordered_map<const char*, Record> leased_;
};

}  // namespace winnow
