#pragma once

#include <array>
#include <string>

#include "winnow/values/look_ahead.h"
#include "winnow/values/member_index.h"
#include "winnow/values/set.h"
#include "winnow/values/sorted_set.h"

namespace winnow {

// A set or a sorted set as one side of an intersection, union or difference. A plain set's scores are all 1.
class Operand {
 public:
  Operand() = default;
  explicit Operand(Value value) : value_(value) {
    if (type_of(value.encoding) == Type::SortedSet) sorted_ = SortedSet::view(value);
    else plain_ = Set::view(value);
  }

  std::size_t size() const { return sorted_.size() + plain_.size(); }

  std::optional<double> score_of(std::string_view member) const {
    if (plain_.size() == 0) return sorted_.score_of(member);
    return plain_.contains(member) ? std::optional(1.0) : std::nullopt;
  }
  bool contains(std::string_view member) const { return score_of(member).has_value(); }

  // Calls visit(Scored) until it returns false. An integer set's members are valid only during the call.
  template <typename Visit>
  void visit_while(Visit visit) const {
    sorted_.visit_while({0, sorted_.size()}, Direction::Forwards, visit);
    plain_.visit_while([&](std::string_view member) { return visit(Scored{member, 1}); });
  }

  // The same for visit(Scored, the member's score in `other` if it is there). The caller may stop after `wanted`.
  template <typename Visit>
  void match_with(const Operand& other, const Hasher& hasher, std::size_t wanted, Visit visit) const {
    const bool is_cached = !is_collection(other.value_.encoding) || Collection::in(other.value_).bytes() < kMiB;
    const std::size_t lookups = std::min(size(), wanted);
    if (!is_cached) match_in_batches(other, visit);
    else if (lookups >= 32 && 2 * lookups >= other.size() && other.value_.encoding != Encoding::IntegerSet)
      match_by_index(other, hasher, visit);
    else visit_while([&](const Scored& item) { return visit(item, other.score_of(item.member)); });
  }

  double weight = 1;

 private:
  // Stored forms are made to be small. For this many lookups, a quick one pays for its making.
  template <typename Visit>
  void match_by_index(const Operand& other, const Hasher& hasher, Visit visit) const {
    MemberIndex index(hasher, other.size());
    other.visit_while([&](const Scored& item) {
      index.add(index.find(item.member), item);
      return true;
    });
    visit_while([&](const Scored& item) {
      const Scored* found = index.find(item.member).item;
      return visit(item, found == nullptr ? std::nullopt : std::optional(found->score));
    });
  }

  // The lookups' cache misses overlap.
  template <typename Visit>
  void match_in_batches(const Operand& other, Visit visit) const {
    constexpr std::size_t kBatch = 32;
    const bool needs_copies = value_.encoding == Encoding::IntegerSet;
    std::array<std::string, kBatch> copies;
    std::array<Probe, kBatch> probes;
    std::array<double, kBatch> scores{};
    std::size_t count = 0;
    const auto visit_batch = [&] {
      const std::size_t size = std::exchange(count, 0);
      prefetch_elements(std::span(probes).first(size));
      std::size_t at = 0;
      while (at < size && visit(Scored{probes[at].element, scores[at]}, other.score_of(probes[at].element))) ++at;
      return at == size;
    };
    visit_while([&](const Scored& item) {
      probes[count] = {other.value_, needs_copies ? std::string_view(copies[count] = item.member) : item.member};
      scores[count] = item.score;
      return ++count < kBatch || visit_batch();
    });
    visit_batch();
  }

  Value value_;
  // One of the two is empty.
  SortedSetView sorted_;
  SetView plain_;
};

}  // namespace winnow
