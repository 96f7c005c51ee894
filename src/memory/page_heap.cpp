#include "winnow/memory/page_heap.h"

#include <algorithm>
#include <new>

#include "winnow/memory/poison.h"

namespace winnow {

PageHeap::PageHeap(std::size_t capacity) : range_(capacity) {}

char* PageHeap::allocate(std::size_t pages) {
  if (pages > capacity() / kPageSize) throw std::bad_alloc();
  const auto length = static_cast<std::uint32_t>(pages);
  const std::optional<PageRun> warm = warm_.take(length);
  char* start = address_of(warm ? warm->first : take_cold(length).first);
  active_pages_ += pages;
  lifetime_pages_ += pages;
  longest_run_ = std::max(longest_run_, pages);
  unpoison(start, pages * kPageSize);
  return start;
}

void PageHeap::release(const char* start, std::size_t pages) {
  poison(start, pages * kPageSize);
  active_pages_ -= pages;
  warm_.add({page_of(start), static_cast<std::uint32_t>(pages)});
}

void PageHeap::discard_some() { discard_up_to(512 * kKiB / kPageSize); }

PageRun PageHeap::take_cold(std::uint32_t pages) {
  for (std::size_t discarded = 0; discarded < pages && has_surplus();) discarded += discard_up_to(pages - discarded);

  if (const std::optional<PageRun> used_before = cold_.take(pages)) return *used_before;
  range_.extend_to((std::size_t{untouched_} + pages) * kPageSize);
  const PageRun run{untouched_, pages};
  untouched_ += pages;
  return run;
}

std::size_t PageHeap::discard_up_to(std::size_t pages) {
  const PageRun run = warm_.take_highest(static_cast<std::uint32_t>(pages));
  discard_memory(address_of(run.first), run.pages * kPageSize);
  cold_.add(run);
  return run.pages;
}

}  // namespace winnow
