// Intersections, unions and differences of sorted sets. A plain set counts as one whose scores are all 1.

#include <cmath>
#include <memory_resource>

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/commands/scores.h"
#include "winnow/commands/set_algebra.h"
#include "winnow/values/set.h"

namespace winnow {
namespace {

// One of the two views is empty.
struct Operand {
  SortedSetView sorted;
  SetView plain;
  Value value;
  double weight = 1;

  std::size_t size() const { return sorted.size() + plain.size(); }

  std::optional<double> score_of(std::string_view member) const {
    if (plain.size() == 0) return sorted.score_of(member);
    return plain.contains(member) ? std::optional(1.0) : std::nullopt;
  }

  // Calls visit(Scored), with a member that is valid only during the call, until it returns false.
  template <typename Visit>
  void visit_while(Visit visit) const {
    sorted.visit_while({0, sorted.size()}, Direction::Forwards, visit);
    plain.visit_while([&](std::string_view member) { return visit(Scored{member, 1}); });
  }
};

double zero_if_nan(double score) { return std::isnan(score) ? 0 : score; }

class Combination {
 public:
  enum class Aggregate : std::uint8_t { Sum, Least, Most };

  Combination(const Call& call, SetOperation operation) : call_(call), operation_(operation) {}

  // Takes the number of keys and the keys.
  void take_operands(Args& args) {
    const std::int64_t count = args.integer();
    if (count < 1) args.fail(fail("ERR at least 1 input key is needed for '{}' command", call_.command().name));
    for (const std::string_view name : args.take(static_cast<std::size_t>(count))) {
      Operand& operand = operands_.emplace_back();
      const Entry* entry = call_.read(call_.key(name));
      if (entry == nullptr) continue;
      operand.value = entry->value();
      if (entry->type() == Type::SortedSet) operand.sorted = SortedSet::view(entry->value());
      else if (entry->type() == Type::Set) operand.plain = Set::view(entry->value());
      else args.fail(errors::kWrongType);
    }
  }

  bool accept_option(Args& args) {
    if (operation_ == SetOperation::Difference) return false;
    if (args.accept("WEIGHTS", operands_.size())) {
      for (Operand& operand : operands_) operand.weight = args.real({"ERR weight value is not a float"});
    } else if (args.accept("AGGREGATE", 1)) {
      aggregate_ = args.accept("SUM") ? Aggregate::Sum : args.either("MIN", "MAX") ? Aggregate::Least : Aggregate::Most;
    } else {
      return false;
    }
    return true;
  }

  // Calls visit(Scored) for each member that all operands have, until it returns false.
  template <typename Visit>
  void intersect(Visit visit) {
    std::ranges::stable_sort(operands_, {}, &Operand::size);
    walk_first([&](Scored item) {
      item.score = zero_if_nan(item.score * operands_[0].weight);
      for (const Operand& other : std::span(operands_).subspan(1)) {
        const std::optional<double> score = other.score_of(item.member);
        if (!score) return true;
        item.score = combined(item.score, *score * other.weight);
      }
      return visit(item);
    });
  }

  // In order. The members are copies that last as long as this does.
  std::vector<Scored> result() {
    if (operation_ == SetOperation::Intersection) intersect([&](const Scored& item) { return keep(item); });
    else if (operation_ == SetOperation::Union) unite();
    else subtract();
    std::sort(kept_.begin(), kept_.end());
    return std::move(kept_);
  }

 private:
  template <typename Visit>
  void walk_first(Visit visit) const {
    const auto walk = [&](auto take) { operands_[0].visit_while(take); };
    walk_looking_ahead(operands_.size() > 1 ? operands_[1].value : Value(), walk, visit);
  }

  double combined(double so_far, double score) const {
    if (aggregate_ == Aggregate::Sum) return zero_if_nan(so_far + score);
    return aggregate_ == Aggregate::Least ? std::min(so_far, score) : std::max(so_far, score);
  }

  bool keep(const Scored& item) {
    char* copy = static_cast<char*>(members_.allocate(item.member.size() + 1, 1));
    kept_.push_back({{copy, item.member.copy(copy, item.member.size())}, item.score});
    return true;
  }

  void unite() {
    std::ranges::stable_sort(operands_, {}, &Operand::size);
    std::pmr::unordered_map<std::string_view, std::size_t, NameHash> places(operands_.back().size(), name_hash(), {},
                                                                            &members_);
    for (const Operand& operand : operands_) {
      operand.visit_while([&](Scored item) {
        item.score = zero_if_nan(item.score * operand.weight);
        if (const auto place = places.find(item.member); place != places.end()) {
          kept_[place->second].score = combined(kept_[place->second].score, item.score);
        } else {
          keep(item);
          places.emplace(kept_.back().member, kept_.size() - 1);
        }
        return true;
      });
    }
  }

  // An operand smaller than the first is gone through once; a larger one is asked about each member.
  void subtract() {
    NameMap<bool> unwanted(*name_hash().hasher);
    std::vector<const Operand*> larger;
    for (const Operand& other : std::span(operands_).subspan(1)) {
      if (other.size() >= operands_[0].size()) larger.push_back(&other);
      else other.visit_while([&](const Scored& item) { return unwanted.get_or_add(item.member) = true; });
    }
    walk_first([&](const Scored& item) {
      const auto has_it = [&](const Operand* other) { return other->score_of(item.member).has_value(); };
      return unwanted.get(item.member) != nullptr || std::ranges::any_of(larger, has_it) || keep(item);
    });
  }

  NameHash name_hash() const { return {&call_.keyspace().context().hasher}; }

  const Call& call_;
  SetOperation operation_;
  Aggregate aggregate_ = Aggregate::Sum;
  std::vector<Operand> operands_;
  std::vector<Scored> kept_;
  std::pmr::monotonic_buffer_resource members_;
};

template <SetOperation Operation>
Status reply_combination(Call& call) {
  Combination combination(call, Operation);
  Args args = call.args_from(1);
  combination.take_operands(args);
  bool with_scores = false;
  while (!args.done()) {
    if (args.accept("WITHSCORES")) with_scores = true;
    else args.require(combination.accept_option(args), errors::kSyntax);
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  const std::vector<Scored> items = combination.result();
  std::ranges::for_each(items, ScoredWriter(call.reply(), with_scores, items.size()));
  return {};
}

template <SetOperation Operation>
Status store_combination(Call& call) {
  Combination combination(call, Operation);
  Args args = call.args_from(2);
  combination.take_operands(args);
  while (combination.accept_option(args)) {
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  DetachedValue result(call.keyspace().context());
  SortedSet set = result.edit<SortedSet>();
  for (const Scored& item : combination.result()) set.insert(item, Placement::Last);
  return store_result(call, call.arg(1), result, set.size(), {call.command().name, 'z'});
}

Status zintercard(Call& call) {
  Combination combination(call, SetOperation::Intersection);
  Args args = call.args_from(1);
  combination.take_operands(args);
  const std::size_t limit = take_intersection_limit(args);
  if (Status parsed = args.finish(); !parsed) return parsed;

  std::size_t count = 0;
  combination.intersect([&](const Scored& /*item*/) { return ++count < limit; });
  return call.reply().integer(count);
}

constexpr Command combining_read(std::string_view name, Status (*run)(Call&), std::string_view syntax,
                                 std::string_view summary) {
  return {
      .name = name,
      .arity = at_least(3),
      .flags = Flag::ReadOnly,
      .acl = Acl::SortedSet,
      .keys = keys_counted_at(1, Access::Read),
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

constexpr Command combining_write(std::string_view name, Status (*run)(Call&), std::string_view syntax,
                                  std::string_view summary) {
  return {
      .name = name,
      .arity = at_least(4),
      .flags = kGrowingWrite,
      .acl = Acl::SortedSet,
      .keys = {key_at(1, Access::Overwrite), keys_counted_at(2, Access::Read)},
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

constexpr Command kZInter =
    combining_read("zinter", reply_combination<SetOperation::Intersection>,
                   "numkeys key... [WEIGHTS (weight...)] [AGGREGATE (SUM|MIN|MAX)] [WITHSCORES]",
                   "Returns the members that all the sets have, with combined scores.");
constexpr Command kZUnion = kZInter.sibling("zunion", reply_combination<SetOperation::Union>,
                                            "Returns the members that any of the sets has, with combined scores.");
constexpr Command kZDiff =
    combining_read("zdiff", reply_combination<SetOperation::Difference>, "numkeys key... [WITHSCORES]",
                   "Returns the members that only the first set has.");
constexpr Command kZInterCard = combining_read("zintercard", zintercard, "numkeys key... [LIMIT limit]",
                                               "Counts the members that all the sets have.");
constexpr Command kZInterStore = combining_write(
    "zinterstore", store_combination<SetOperation::Intersection>,
    "destination numkeys key... [WEIGHTS (weight...)] [AGGREGATE (SUM|MIN|MAX)]", "Stores the result of ZINTER.");
constexpr Command kZUnionStore =
    kZInterStore.sibling("zunionstore", store_combination<SetOperation::Union>, "Stores the result of ZUNION.");
constexpr Command kZDiffStore = combining_write("zdiffstore", store_combination<SetOperation::Difference>,
                                                "destination numkeys key...", "Stores the result of ZDIFF.");

}  // namespace

Family sorted_set_algebra_commands() {
  return {"sorted-set", {kZInter, kZUnion, kZDiff, kZInterCard, kZInterStore, kZUnionStore, kZDiffStore}};
}

}  // namespace winnow
