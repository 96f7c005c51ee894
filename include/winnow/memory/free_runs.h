#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace winnow {

using PageNumber = std::uint32_t;

struct PageRun {
  PageNumber first = 0;
  std::uint32_t pages = 0;
};

// A set of free pages in which neighbours are always joined.
class FreeRuns {
 public:
  void add(PageRun run);

  // Cuts `pages` from the shortest run that has them, the lowest among equals.
  std::optional<PageRun> take(std::uint32_t pages);
  // Cuts up to `pages` from the end of the highest run. The set must not be empty.
  PageRun take_highest(std::uint32_t pages);

  std::size_t pages() const { return pages_; }

 private:
  void insert(PageRun run);
  void erase(PageRun run);

  std::map<PageNumber, std::uint32_t> by_place_;
  std::set<std::pair<std::uint32_t, PageNumber>> by_length_;
  std::size_t pages_ = 0;
};

}  // namespace winnow
