#pragma once

#include <bit>
#include <vector>

#include "winnow/values/scored_set.h"

namespace winnow {

// Finds members that lie elsewhere, for the length of one command. It spends memory to be quick.
class MemberIndex {
 public:
  // Ends at the next add().
  struct Place {
    std::size_t slot;
    std::uint32_t hash;
    Scored* item;  // Null if the member is not there.
  };

  MemberIndex(const Hasher& hasher, std::size_t expected)
      : hasher_(hasher), slots_(std::bit_ceil(kSlotsEach * expected + 1)) {
    items_.reserve(expected);
  }

  bool empty() const { return items_.empty(); }

  Place find(std::string_view member) {
    const auto hash = static_cast<std::uint32_t>(hasher_(member));
    const std::size_t slot = probe(hash, [&](const Slot& taken) {
      return taken.hash == hash && same_bytes(items_[taken.number - 1].member, member);
    });
    return {slot, hash, slots_[slot].number == 0 ? nullptr : &items_[slots_[slot].number - 1]};
  }

  void add(const Place& place, const Scored& absent) {
    items_.push_back(absent);
    slots_[place.slot] = {place.hash, static_cast<std::uint32_t>(items_.size())};
    if (kSlotsEach * items_.size() > slots_.size()) grow();
  }

  // In order of arrival. Nothing can be found afterwards.
  std::vector<Scored> take_all() { return std::move(items_); }

 private:
  static constexpr std::size_t kSlotsEach = 3;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = 0;  // From 1; 0 in a free slot.
  };

  template <typename Matches>
  std::size_t probe(std::uint32_t hash, Matches matches) const {
    std::size_t slot = hash & (slots_.size() - 1);
    while (slots_[slot].number != 0 && !matches(slots_[slot])) slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  void grow() {
    for (const Slot& moved : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (moved.number != 0) slots_[probe(moved.hash, [](const Slot& /*taken*/) { return false; })] = moved;
    }
  }

  const Hasher& hasher_;
  std::vector<Slot> slots_;
  std::vector<Scored> items_;
};

}  // namespace winnow
