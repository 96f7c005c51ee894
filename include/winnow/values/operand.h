#pragma once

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

  Value value() const { return value_; }
  std::size_t size() const { return sorted_.size() + plain_.size(); }
  std::optional<double> score_of(std::string_view member) const {
    if (plain_.size() == 0) return sorted_.score_of(member);
    return plain_.contains(member) ? std::optional(1.0) : std::nullopt;
  }

  // If not, a member is valid only during its visit.
  bool has_lasting_members() const { return value_.encoding != Encoding::IntegerSet; }
  // Calls visit(Scored) until it returns false.
  template <typename Visit>
  void visit_while(Visit visit) const {
    sorted_.visit_while({0, sorted_.size()}, Direction::Forwards, visit);
    plain_.visit_while([&](std::string_view member) { return visit(Scored{member, 1}); });
  }

 private:
  Value value_;
  // One of the two is empty.
  SortedSetView sorted_;
  SetView plain_;
};

}  // namespace winnow
