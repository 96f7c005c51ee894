#pragma once

#include <array>
#include <vector>

#include "winnow/base/hash.h"
#include "winnow/keyspace/entry.h"

namespace winnow {

// Few enough keys are simulated for 16 bits to number them.
using SampleSlot = std::uint16_t;
inline constexpr SampleSlot kNoSlot = 0xffff;

struct KeyFacts {
  Millis deadline = kNoDeadline;
  std::uint32_t bytes = 0;
  bool is_protected = false;

  bool has_deadline() const { return deadline != kNoDeadline; }
};

// One key's state in each of the miniature caches.
struct SampledKey {
  static constexpr std::size_t kCaches = 8;

  HashCode id = 0;
  [[no_unique_address]] KeyFacts facts;
  bool awaits_refill = false;
  SampleSlot next = kNoSlot;  // In its chain, or among the free slots.
  std::array<Usage, kCaches> usages{};
  std::array<SampleSlot, kCaches> places = filled_with_no_slot();

  bool is_in(std::size_t cache) const { return places[cache] != kNoSlot; }
  bool is_in_none() const { return places == filled_with_no_slot(); }

 private:
  static constexpr std::array<SampleSlot, kCaches> filled_with_no_slot() {
    std::array<SampleSlot, kCaches> slots{};
    slots.fill(kNoSlot);
    return slots;
  }
};

// The keys of the sample by id, in one array, which takes half the memory of a standard map. They never move.
class SampledKeys {
 public:
  static constexpr std::size_t kChains = 1 << 14;
  static constexpr std::size_t kCapacity = 20'000;

  SampledKeys() { keys_.reserve(kCapacity); }

  std::size_t size() const { return size_; }
  SampledKey& at(SampleSlot slot) { return keys_[slot]; }
  SampleSlot slot_of(const SampledKey& key) const { return static_cast<SampleSlot>(&key - keys_.data()); }
  SampleSlot first_of_chain(std::size_t chain) const { return chains_[chain]; }

  SampledKey* find(HashCode id) {
    for (SampleSlot slot = chains_[id % kChains]; slot != kNoSlot; slot = keys_[slot].next) {
      if (keys_[slot].id == id) return &keys_[slot];
    }
    return nullptr;
  }

  // Null if there is no room.
  SampledKey* add(HashCode id) {
    if (size_ == kCapacity) return nullptr;
    ++size_;
    SampledKey& key = free_ == kNoSlot ? keys_.emplace_back() : keys_[std::exchange(free_, keys_[free_].next)];
    key = {.id = id, .next = std::exchange(chains_[id % kChains], slot_of(key))};
    return &key;
  }

  void erase(SampledKey& key) {
    SampleSlot* link = &chains_[key.id % kChains];
    while (*link != slot_of(key)) link = &keys_[*link].next;
    *link = std::exchange(key.next, std::exchange(free_, slot_of(key)));
    --size_;
  }

 private:
  std::vector<SampledKey> keys_;
  std::vector<SampleSlot> chains_ = std::vector<SampleSlot>(kChains, kNoSlot);
  SampleSlot free_ = kNoSlot;
  std::size_t size_ = 0;
};

}  // namespace winnow
