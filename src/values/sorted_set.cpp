#include "winnow/values/sorted_set.h"

namespace winnow {
namespace {

BigSortedSet& big_copy_of(const SortedSetView& view, ValueCell& cell) {
  auto& big = Collection::make<BigSortedSet>(cell.context());
  view.for_each([&](const Scored& item) { big.members.insert(item, Placement::Last); });
  big.place_in(cell, Encoding::SortedSet);
  return big;
}

}  // namespace

void BigSortedSet::copy_to(ValueCell& cell) const {
  big_copy_of(SortedSetView(members), cell).is_within_limits = is_within_limits;
}

std::optional<double> SortedSetView::score_of(std::string_view member) const {
  if (members_ != nullptr) {
    const std::optional<ScoredSet::Found> found = members_->find(member);
    return found ? std::optional(found->score) : std::nullopt;
  }
  const Run::Iterator at = packed().run().find(member);
  return at == packed().run().end() ? std::nullopt : std::optional(Scored::in(*at).score);
}

std::optional<SortedSetView::Standing> SortedSetView::standing_of(std::string_view member) const {
  if (members_ != nullptr) {
    const std::optional<ScoredSet::Found> found = members_->find(member);
    return found ? std::optional(Standing{members_->rank_of(*found, member), found->score}) : std::nullopt;
  }
  Run::Iterator at = packed().run().begin();
  for (std::size_t rank = 0; rank < size(); ++rank, ++at) {
    if (at.is_named(member)) return Standing{rank, Scored::in(*at).score};
  }
  return std::nullopt;
}

std::size_t SortedSetView::count_below(double score, bool or_equal) const {
  const SortPrefix prefix{Scored{{}, score}.prefix().major + (or_equal ? 1 : 0), 0};
  return count_before(prefix, [&](const Record& record) {
    const double other = Scored::in(record).score;
    return or_equal ? other <= score : other < score;
  });
}

std::size_t SortedSetView::count_below(std::string_view member, bool or_equal) const {
  if (size() == 0) return 0;
  return count_before(Scored{member, at(0).score}.prefix(),
                      [&](const Record& record) { return or_equal ? record.first <= member : record.first < member; });
}

void SortedSet::insert(const Scored& absent, Placement placement) {
  cell_.will_change();
  const ValueSettings& settings = cell_.context().settings;
  const Value value = cell_.value();
  const bool is_within_limits =
      std::cmp_less(size(), settings.sorted_set_entries) && absent.member.size() <= settings.sorted_set_value;

  if (value.encoding != Encoding::SortedSet && is_within_limits && Packed::has_room(value, absent.record())) {
    const Packed packed(value);
    Run::Iterator at = placement == Placement::Last ? packed.run().end() : packed.run().begin();
    while (at != packed.run().end() && Scored::in(*at) < absent) ++at;
    // As in Redis's packed form, -0 becomes 0.
    packed.insert(cell_, at, Scored{absent.member, absent.score + 0.0}.record());
    return;
  }
  auto& big = value.encoding == Encoding::SortedSet ? Collection::in<BigSortedSet>(value) : big_copy_of(view(), cell_);
  big.is_within_limits &= is_within_limits;
  big.members.insert(absent, placement);
}

bool SortedSet::erase(std::string_view member) {
  if (ScoredSet* big = members()) {
    if (!big->find(member)) return false;
    cell_.will_change();
    return big->erase(member);
  }
  const Packed packed(cell_.value());
  const Run::Iterator at = packed.run().find(member);
  if (at == packed.run().end()) return false;
  packed.erase(cell_, at, 1);
  return true;
}

void SortedSet::erase(IndexRange range) {
  if (range.count == 0) return;
  if (ScoredSet* big = members()) {
    cell_.will_change();
    big->erase(range.first, range.count);
  } else {
    const Packed packed(cell_.value());
    packed.erase(cell_, packed.at(range.first), range.count);
  }
}

}  // namespace winnow
