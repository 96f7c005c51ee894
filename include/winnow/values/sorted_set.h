#pragma once

#include "winnow/values/collection.h"
#include "winnow/values/scored_set.h"
#include "winnow/values/sequence.h"

namespace winnow {

class BigSortedSet final : public Collection {
 public:
  explicit BigSortedSet(const ValueContext& context) : Collection(context), members(account, context) {}

  bool discard_some() override { return members.discard_some(); }
  std::string_view encoding_name() const override { return is_within_limits ? "listpack" : "skiplist"; }
  void copy_to(ValueCell& cell) const override;

  ScoredSet members;
};

class SortedSetView : private Sequence {
 public:
  struct Standing {
    std::size_t rank;
    double score;
  };

  explicit SortedSetView(Packed packed = Packed()) : Sequence(packed) {}
  explicit SortedSetView(const ScoredSet& members) : Sequence(members.order()), members_(&members) {}

  using Sequence::size;
  Scored at(std::size_t rank) const { return Scored::in(Sequence::at(rank)); }

  std::optional<double> score_of(std::string_view member) const;
  std::optional<Standing> standing_of(std::string_view member) const;

  // How many members have a lower score or, if `or_equal`, no higher.
  std::size_t count_below(double score, bool or_equal) const;
  // The same by name. It means something only if all scores are equal.
  std::size_t count_below(std::string_view member, bool or_equal) const;

  // Calls visit(Scored) until it returns false.
  template <typename Visit>
  void visit_while(IndexRange range, Direction direction, Visit visit) const {
    Sequence::visit_while(range, direction, [&](const Record& record) { return visit(Scored::in(record)); });
  }
  template <typename Visit>
  void for_each(IndexRange range, Direction direction, Visit visit) const {
    visit_while(range, direction, [&](const Scored& item) {
      visit(item);
      return true;
    });
  }
  template <typename Visit>
  void for_each(Visit visit) const {
    for_each({0, size()}, Direction::Forwards, visit);
  }

  // A packed one comes whole.
  template <typename Visit>
  std::uint64_t scan(std::uint64_t cursor, std::size_t wanted, Visit visit) const {
    if (members_ != nullptr) return members_->scan(cursor, wanted, visit);
    for_each(visit);
    return 0;
  }

 private:
  const ScoredSet* members_ = nullptr;
};

// Edits a sorted set. Members passed in must not be views into it, and no score may be NaN.
class SortedSet {
 public:
  using View = SortedSetView;
  static constexpr Type kType = Type::SortedSet;
  static constexpr Encoding kEmptyEncoding = Encoding::PackedSortedSet;

  static View view(Value value) {
    return value.encoding == Encoding::SortedSet ? View(Collection::in<BigSortedSet>(value).members)
                                                 : View(Packed(value));
  }

  explicit SortedSet(ValueCell& cell) : cell_(cell) {}

  View view() const { return view(cell_.value()); }
  std::size_t size() const { return view().size(); }

  // decide(optional<double>) is told the member's score, if it has one, and returns another or nothing.
  template <typename Decide>
  void update(std::string_view member, Decide decide);
  void insert(const Scored& absent, Placement placement = Placement::Anywhere);
  bool erase(std::string_view member);
  void erase(IndexRange range);

 private:
  ScoredSet* members() const {
    const Value value = cell_.value();
    return value.encoding == Encoding::SortedSet ? &Collection::in<BigSortedSet>(value).members : nullptr;
  }

  ValueCell& cell_;
};

template <typename Decide>
void SortedSet::update(std::string_view member, Decide decide) {
  ScoredSet* big = members();
  const std::optional<ScoredSet::Found> found = big != nullptr ? big->find(member) : std::nullopt;
  const std::optional<double> old = found ? found->score : big != nullptr ? std::nullopt : view().score_of(member);
  const std::optional<double> score = decide(old);
  if (!score || score == old) return;
  if (found) {
    cell_.will_change();
    big->rescore(*found, {member, *score});
    return;
  }
  if (old) erase(member);
  insert({member, *score});
}

}  // namespace winnow
