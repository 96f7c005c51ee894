#include "winnow/values/look_ahead.h"

#include "winnow/values/record_map.h"
#include "winnow/values/sorted_set.h"

namespace winnow {
namespace {

struct TableSearch {
  const Collection* collection;
  const ScoredSet* members;  // Null unless it is a sorted set.
  std::string_view element;
  const RunSlot* bucket;
  LeafId leaf;
};

}  // namespace

void prefetch_elements(std::span<const Probe> probes) {
  constexpr std::size_t kMostOfAPayload = 8 * kCacheLine;
  std::array<TableSearch, kMostProbes> storage;
  std::size_t count = 0;
  for (const auto& [value, element] : probes) {
    if (!is_collection(value.encoding)) {
      prefetch_lines(value.payload.substr(0, kMostOfAPayload));
      continue;
    }
    const Collection& collection = Collection::in(value);
    prefetch_lines({reinterpret_cast<const char*>(&collection), sizeof(BigSortedSet)});
    if (value.encoding == Encoding::List || value.encoding == Encoding::Stream || element.data() == nullptr) continue;
    const bool is_sorted = value.encoding == Encoding::SortedSet;
    storage[count++] = {&collection, is_sorted ? &Collection::in<BigSortedSet>(value).members : nullptr, element};
  }

  const std::span searches = std::span(storage).first(count);
  for (TableSearch& search : searches) {
    search.bucket = search.members != nullptr
                        ? &search.members->prefetch_slot(search.element)
                        : &static_cast<const BigRecordMap*>(search.collection)->table.prefetch_slot(search.element);
  }
  for (const TableSearch& search : searches) search.bucket->prefetch_run(search.collection->account);

  for (TableSearch& search : searches) {
    if (search.members == nullptr) continue;
    const std::optional<LeafId> leaf = search.members->likely_leaf(*search.bucket, search.element);
    if (leaf) search.members->order().prefetch_parent_of(search.leaf = *leaf);
    else search.members = nullptr;
  }
  for (const TableSearch& search : searches) {
    if (search.members != nullptr) search.members->order().leaf(search.leaf).prefetch_run(search.collection->account);
  }
}

}  // namespace winnow
