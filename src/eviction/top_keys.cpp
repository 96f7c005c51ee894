#include "winnow/eviction/top_keys.h"

#include <algorithm>

namespace winnow {
namespace {

std::vector<TopKey> highest_first(std::vector<TopKey> keys) {
  std::ranges::sort(
      keys, [](const TopKey& a, const TopKey& b) { return std::tie(b.amount, a.name) < std::tie(a.amount, b.name); });
  return keys;
}

}  // namespace

void HotKeys::add(int database, const Key& key, std::uint64_t weight) {
  // Counts fade with traffic and not with time, so that quiet hours change nothing.
  constexpr std::size_t kHalfLife = 1 << 21;
  if (key.name.size() > kLongestListedKey) return;
  if (++added_ % kHalfLife == 0) {
    for (Counter& counter : counters_) counter.count /= 2;
  }

  const HashCode id = key.hash + static_cast<HashCode>(database);
  const std::span set = std::span(counters_).subspan(id % kSets * kWays, kWays);
  if (const auto own = std::ranges::find(set, id, &Counter::id); own != set.end()) {
    own->count += weight;
    return;
  }
  Counter& weakest = *std::ranges::min_element(set, {}, &Counter::count);
  if (weakest.count > weight) {
    weakest.count -= weight;
    return;
  }
  weakest = {id, weight};
  TopKey& name = names_[static_cast<std::size_t>(&weakest - counters_.data())];
  name.database = database;
  name.name = key.name;
}

std::vector<TopKey> HotKeys::all() const {
  std::vector<TopKey> keys;
  for (std::size_t at = 0; at < counters_.size(); ++at) {
    if (counters_[at].count > 0) keys.push_back({names_[at].database, names_[at].name, counters_[at].count});
  }
  return highest_first(std::move(keys));
}

void BigKeys::offer(int database, const Key& key, const Entry& entry) {
  const std::size_t bytes = entry.rough_bytes();
  if (bytes <= threshold_ || key.name.size() > kLongestListedKey) return;
  for (std::size_t at = 0; at < hashes_.size(); ++at) {
    if (hashes_[at] != key.hash || keys_[at].database != database) continue;
    keys_[at].amount = bytes;
    return;
  }
  if (keys_.size() < kLength) {
    keys_.emplace_back();
    hashes_.emplace_back();
  }
  const auto smallest = std::ranges::min_element(keys_, {}, &TopKey::amount);
  if (bytes > smallest->amount) {
    *smallest = {database, std::string(key.name), bytes};
    hashes_[static_cast<std::size_t>(smallest - keys_.begin())] = key.hash;
  }
  set_threshold();
}

void BigKeys::set_threshold() {
  threshold_ = keys_.size() < kLength ? 0 : std::ranges::min_element(keys_, {}, &TopKey::amount)->amount;
}

void BigKeys::review() {
  std::erase_if(keys_, [&](const TopKey& key) { return find(key) == nullptr; });
  hashes_.clear();
  for (TopKey& key : keys_) {
    key.amount = find(key)->rough_bytes();
    hashes_.push_back(keyspace_.key(key.name).hash);
  }
  set_threshold();
}

std::vector<TopKey> BigKeys::all() {
  review();
  std::vector<TopKey> keys = keys_;
  std::erase_if(keys, [&](const TopKey& key) { return find(key)->is_due(keyspace_.time().now()); });
  for (TopKey& key : keys) key.amount = find(key)->heap_bytes();
  return highest_first(std::move(keys));
}

}  // namespace winnow
