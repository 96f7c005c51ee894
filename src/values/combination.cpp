#include "winnow/values/combination.h"

#include <algorithm>

namespace winnow {

void Combination::sort_by_size() {
  const auto size_of = [](const Term& term) { return term.operand.size(); };
  if (!std::ranges::is_sorted(terms, {}, size_of)) std::ranges::stable_sort(terms, {}, size_of);
}

Scored Combination::lasting(const Operand& source, const Scored& item) {
  if (source.has_lasting_members()) return item;
  char* copy = static_cast<char*>(members_.allocate(item.member.size(), 1));
  return {{copy, item.member.copy(copy, item.member.size())}, item.score};
}

void Combination::gather(const Term& term, MemberIndex& index) {
  term.operand.visit_while([&](Scored item) {
    item.score = zero_if_nan(item.score * term.weight);
    const MemberIndex::Place place = index.find(item.member);
    if (place.item != nullptr) place.item->score = combined(place.item->score, item.score);
    else index.add(place, lasting(term.operand, item));
    return true;
  });
}

std::vector<Scored> Combination::sorted_result(SetOperation operation) {
  std::vector<Scored> items;
  const auto keep = [&](const Scored& item) {
    items.push_back(lasting(terms[0].operand, item));
    return true;
  };
  if (operation == SetOperation::Intersection) {
    intersect(kAllMembers, keep);
  } else if (operation == SetOperation::Difference) {
    subtract(keep);
  } else {
    sort_by_size();
    MemberIndex index(hasher_, terms.back().operand.size());
    for (const Term& term : terms) gather(term, index);
    items = index.take_all();
  }
  if (!std::is_sorted(items.begin(), items.end())) std::sort(items.begin(), items.end());
  return items;
}

}  // namespace winnow
