#include "winnow/engine/memory_report.h"

#include "winnow/base/process.h"
#include "winnow/engine/engine.h"

namespace winnow {

MemoryReport MemoryReport::of(Engine& engine) {
  const Heap& heap = engine.cache.heap;
  std::size_t tables = heap.outside_bytes();
  for (const Database* database : engine.cache.keyspace.occupied()) {
    tables += database->table_bytes();
  }
  const std::size_t active = Heap::used_when_empty() + heap.pages().active_bytes() + heap.outside_bytes();
  return {
      .used = heap.used(),
      .peak = std::max(engine.stats.peak_memory, heap.used()),
      .fixed = Heap::used_when_empty(),
      .tables = tables,
      .active = active,
      .held = active + heap.pages().warm_bytes() + heap.bookkeeping_bytes(),
      .clients = engine.clients.all().size() * sizeof(Client) + engine.budget.total(),
      .resident = resident_memory(),
  };
}

}  // namespace winnow
