#include "winnow/eviction/prefix_counts.h"

#include <algorithm>

namespace winnow {
namespace {

constexpr std::size_t kMostPrefixes = 128;

std::string_view prefix_of(std::string_view key) {
  constexpr std::size_t kLongest = 64;
  return key.substr(0, key.substr(0, kLongest).find(':') + 1);
}

}  // namespace

PrefixCounts::Counts& PrefixCounts::of(std::string_view key) {
  const std::string_view prefix = prefix_of(key);
  if (const auto found = counts_.find(prefix); found != counts_.end()) return found->second;
  return counts_.size() < kMostPrefixes ? counts_[std::string(prefix)] : uncounted_;
}

void PrefixCounts::drop_the_least() {
  if (counts_.size() < kMostPrefixes) return;
  for (std::size_t left = kMostPrefixes / 8; left > 0; --left)
    counts_.erase(std::ranges::min_element(counts_, {}, [](const auto& named) { return named.second.events(); }));
}

// A table's order is as good as random, so its first keys are a fair sample.
PrefixCounts::ByPrefix PrefixCounts::with_sizes(const Keyspace& keyspace, const std::vector<TopKey>& big) const {
  constexpr std::size_t kSampleSize = 2000;
  ByPrefix all = counts_;
  const auto add = [&](const Entry& entry, double weight) {
    Counts& counts = all[std::string(prefix_of(entry.key()))];
    counts.keys += weight;
    counts.bytes += weight * static_cast<double>(entry.heap_bytes());
  };
  // A sample would miss these, or make too much of them.
  std::vector<const void*> listed;
  for (const TopKey& key : big) {
    const Entry* entry = keyspace.database(key.database).find(keyspace.key(key.name));
    listed.push_back(entry);
    add(*entry, 1);
  }
  std::ranges::sort(listed);

  const std::size_t key_count = keyspace.key_count();
  for (const Database* database : keyspace.occupied()) {
    const std::size_t size = database->keys().size();
    const std::size_t wanted = divide_up(size * kSampleSize, key_count);
    std::vector<void*> sample;
    std::uint64_t cursor = 0;
    do cursor = database->keys().scan(cursor, wanted - sample.size(), sample);
    while (cursor != 0 && sample.size() < wanted);
    for (const void* entry : sample) {
      if (!std::ranges::binary_search(listed, entry))
        add(*static_cast<const Entry*>(entry), static_cast<double>(size) / static_cast<double>(sample.size()));
    }
  }
  return all;
}

}  // namespace winnow
