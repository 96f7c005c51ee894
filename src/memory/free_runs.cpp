#include "winnow/memory/free_runs.h"

#include <algorithm>

namespace winnow {

void FreeRuns::add(PageRun run) {
  if (const auto next = by_place_.find(run.first + run.pages); next != by_place_.end()) {
    run.pages += next->second;
    erase({next->first, next->second});
  }
  if (const auto next = by_place_.lower_bound(run.first); next != by_place_.begin()) {
    const auto [first, pages] = *std::prev(next);
    if (first + pages == run.first) {
      run = {first, pages + run.pages};
      erase({first, pages});
    }
  }
  insert(run);
}

std::optional<PageRun> FreeRuns::take(std::uint32_t pages) {
  const auto fit = by_length_.lower_bound({pages, 0});
  if (fit == by_length_.end()) return std::nullopt;
  const auto [length, first] = *fit;
  erase({first, length});
  if (length > pages) insert({first + pages, length - pages});
  return PageRun{first, pages};
}

PageRun FreeRuns::take_highest(std::uint32_t pages) {
  const auto [first, length] = *by_place_.rbegin();
  const std::uint32_t taken = std::min(pages, length);
  erase({first, length});
  if (length > taken) insert({first, length - taken});
  return {first + length - taken, taken};
}

void FreeRuns::insert(PageRun run) {
  by_place_.emplace(run.first, run.pages);
  by_length_.emplace(run.pages, run.first);
  pages_ += run.pages;
}

void FreeRuns::erase(PageRun run) {
  by_place_.erase(run.first);
  by_length_.erase({run.pages, run.first});
  pages_ -= run.pages;
}

}  // namespace winnow
