#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <memory_resource>
#include <string>

#include "winnow/values/look_ahead.h"
#include "winnow/values/member_index.h"
#include "winnow/values/operand.h"

namespace winnow {

enum class SetOperation : std::uint8_t { Intersection, Union, Difference };

inline constexpr std::size_t kAllMembers = std::numeric_limits<std::size_t>::max();

// The intersection, union or difference of sets and sorted sets, which must not change while it lasts.
class Combination : Pinned {
 public:
  enum class Aggregate : std::uint8_t { Sum, Least, Most };
  struct Term {
    Operand operand;
    double weight = 1;
  };

  explicit Combination(const Hasher& hasher) : hasher_(hasher) {}

  // Both call visit(Scored) until it returns false, which for the first is likely to be after `wanted`.
  template <typename Visit>
  void intersect(std::size_t wanted, Visit visit);
  template <typename Visit>
  void subtract(Visit visit);

  // In order. The members last as long as this does.
  std::vector<Scored> sorted_result(SetOperation operation);

  std::vector<Term> terms;
  Aggregate aggregate = Aggregate::Sum;

 private:
  static double zero_if_nan(double score) { return std::isnan(score) ? 0 : score; }
  double combined(double so_far, double score) const {
    if (aggregate == Aggregate::Sum) return zero_if_nan(so_far + score);
    return aggregate == Aggregate::Least ? std::min(so_far, score) : std::max(so_far, score);
  }
  void sort_by_size();
  Scored lasting(const Operand& source, const Scored& item);
  // Adds each member to the index, or its score to the one there.
  void gather(const Term& term, MemberIndex& index);

  // Calls visit(Scored of the first term, its score in the second if it is there) until that returns false.
  template <typename Visit>
  void match_first_two(std::size_t wanted, Visit visit);
  template <typename Visit>
  static void match_ahead(const Operand& first, const Operand& second, Visit visit);

  const Hasher& hasher_;
  std::pmr::monotonic_buffer_resource members_;
};

template <typename Visit>
void Combination::intersect(std::size_t wanted, Visit visit) {
  sort_by_size();
  match_first_two(wanted, [&](Scored item, std::optional<double> score) {
    item.score = zero_if_nan(item.score * terms[0].weight);
    for (std::size_t at = 1; at < terms.size(); ++at) {
      if (at > 1) score = terms[at].operand.score_of(item.member);
      if (!score) return true;
      item.score = combined(item.score, *score * terms[at].weight);
    }
    return visit(item);
  });
}

// Of the terms after the second, one smaller than the first is gone through once; a larger one is asked about each
// member.
template <typename Visit>
void Combination::subtract(Visit visit) {
  MemberIndex unwanted(hasher_, 0);
  std::vector<const Operand*> larger;
  for (std::size_t at = 2; at < terms.size(); ++at) {
    if (terms[at].operand.size() >= terms[0].operand.size()) larger.push_back(&terms[at].operand);
    else gather(terms[at], unwanted);
  }
  match_first_two(kAllMembers, [&](const Scored& item, std::optional<double> in_second) {
    const auto has_it = [&](const Operand* other) { return other->score_of(item.member).has_value(); };
    return in_second || (!unwanted.empty() && unwanted.find(item.member).item != nullptr) ||
           std::ranges::any_of(larger, has_it) || visit(item);
  });
}

template <typename Visit>
void Combination::match_first_two(std::size_t wanted, Visit visit) {
  const Operand& first = terms[0].operand;
  const Operand second = terms.size() > 1 ? terms[1].operand : Operand();
  const std::size_t lookups = std::min(first.size(), wanted);
  if (is_collection(second.value().encoding) && Collection::in(second.value()).bytes() >= kMiB) {
    match_ahead(first, second, visit);
  } else if (lookups >= 32 && 2 * lookups >= second.size() && second.has_lasting_members()) {
    // Stored forms are made to be small. For this many lookups, a quick one pays for its making.
    MemberIndex index(hasher_, second.size());
    gather({second}, index);
    first.visit_while([&](const Scored& item) {
      const Scored* found = index.find(item.member).item;
      return visit(item, found == nullptr ? std::nullopt : std::optional(found->score));
    });
  } else {
    first.visit_while([&](const Scored& item) { return visit(item, second.score_of(item.member)); });
  }
}

// For a second that is not in the CPU's cache. Each member starts a lookup and takes some earlier ones a step further,
// so their misses overlap with one another and with the work.
template <typename Visit>
void Combination::match_ahead(const Operand& first, const Operand& second, Visit visit) {
  constexpr std::size_t kSpacing = 8;
  constexpr std::size_t kRing = 8 * kSpacing;
  std::array<ElementSearch, kRing> searches;
  std::array<double, kRing> scores{};
  std::vector<std::string> copies(first.has_lasting_members() ? 0 : kRing);
  const std::size_t steps = ElementSearch::steps_in(second.value());

  std::size_t begun = 0;
  bool goes_on = true;
  const auto advance = [&](std::size_t now) {
    for (std::size_t step = 1; step < steps; ++step) {
      if (const std::size_t at = now - step * kSpacing; at < begun) searches[at % kRing].take_step(step);
    }
    if (const std::size_t at = now - steps * kSpacing; at < begun) {
      const ElementSearch& search = searches[at % kRing];
      const std::optional<double> score = search.is_in_sorted_set() ? second.score_of(search.element())
                                          : search.finds_record()   ? std::optional(1.0)
                                                                    : std::nullopt;
      goes_on = visit(Scored{search.element(), scores[at % kRing]}, score);
    }
    return goes_on;
  };
  first.visit_while([&](const Scored& item) {
    const std::size_t place = begun % kRing;
    searches[place] = {second.value(), copies.empty() ? item.member : std::string_view(copies[place] = item.member)};
    searches[place].take_step(0);
    scores[place] = item.score;
    return advance(begun++);
  });
  for (std::size_t now = begun; goes_on && now < begun + steps * kSpacing; ++now) advance(now);
}

}  // namespace winnow
