#pragma once

#include <cstddef>

namespace winnow {

class Engine;

// Where the process's memory is, in bytes. INFO and MEMORY both report from this.
struct MemoryReport {
  std::size_t used;  // What maxmemory limits: `fixed`, `tables` and the keys with their values.
  std::size_t peak;
  std::size_t fixed;
  std::size_t tables;
  std::size_t active;  // The pages that hold what is used, holes included.
  std::size_t held;    // Those, the idle pages not yet given back, and the heap's own records.
  std::size_t clients;
  std::size_t resident;  // The whole process, as the kernel counts it.

  static MemoryReport of(Engine& engine);

  std::size_t overhead() const { return fixed + tables; }
  std::size_t dataset() const { return used - overhead(); }
};

inline double ratio(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

inline std::ptrdiff_t excess(std::size_t over, std::size_t under) { return static_cast<std::ptrdiff_t>(over - under); }

}  // namespace winnow
