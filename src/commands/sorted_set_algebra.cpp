// Intersections, unions and differences of sorted sets.

#include <cmath>
#include <memory_resource>

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/commands/scores.h"
#include "winnow/commands/set_algebra.h"
#include "winnow/values/operand.h"

namespace winnow {
namespace {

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
      const Entry* entry = call_.read(call_.key(name));
      const bool is_set = entry != nullptr && (entry->type() == Type::SortedSet || entry->type() == Type::Set);
      args.require(entry == nullptr || is_set, errors::kWrongType);
      operands_.push_back(is_set ? Operand(entry->value()) : Operand());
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
  void intersect(std::size_t wanted, Visit visit) {
    std::ranges::stable_sort(operands_, {}, &Operand::size);
    match_first(wanted, [&](Scored item, std::optional<double> score) {
      item.score = zero_if_nan(item.score * operands_[0].weight);
      for (std::size_t at = 1; at < operands_.size(); ++at) {
        if (at > 1) score = operands_[at].score_of(item.member);
        if (!score) return true;
        item.score = combined(item.score, *score * operands_[at].weight);
      }
      return visit(item);
    });
  }

  // In order. The members are copies that last as long as this does.
  std::vector<Scored> result() {
    if (operation_ == SetOperation::Intersection)
      intersect(kAllMembers, [&](const Scored& item) { return keep(item); });
    else if (operation_ == SetOperation::Union) unite();
    else subtract();
    if (!std::is_sorted(kept_.begin(), kept_.end())) std::sort(kept_.begin(), kept_.end());
    return std::move(kept_);
  }

 private:
  template <typename Visit>
  void match_first(std::size_t wanted, Visit visit) const {
    operands_[0].match_with(operands_.size() > 1 ? operands_[1] : Operand(), hasher(), wanted, visit);
  }

  double combined(double so_far, double score) const {
    if (aggregate_ == Aggregate::Sum) return zero_if_nan(so_far + score);
    return aggregate_ == Aggregate::Least ? std::min(so_far, score) : std::max(so_far, score);
  }

  Scored copy_of(const Scored& item) {
    char* copy = static_cast<char*>(members_.allocate(item.member.size() + 1, 1));
    return {{copy, item.member.copy(copy, item.member.size())}, item.score};
  }
  bool keep(const Scored& item) {
    kept_.push_back(copy_of(item));
    return true;
  }

  // Adds each member to the index, or its score to the one there.
  void gather(const Operand& operand, MemberIndex& index) {
    operand.visit_while([&](Scored item) {
      item.score = zero_if_nan(item.score * operand.weight);
      const MemberIndex::Place place = index.find(item.member);
      if (place.item != nullptr) place.item->score = combined(place.item->score, item.score);
      else index.add(place, copy_of(item));
      return true;
    });
  }

  void unite() {
    std::ranges::stable_sort(operands_, {}, &Operand::size);
    MemberIndex index(hasher(), operands_.back().size());
    for (const Operand& operand : operands_) gather(operand, index);
    kept_ = index.take_all();
  }

  // Of the operands after the second, one smaller than the first is gone through once; a larger one is asked about each
  // member.
  void subtract() {
    MemberIndex unwanted(hasher(), 0);
    std::vector<const Operand*> larger;
    for (std::size_t at = 2; at < operands_.size(); ++at) {
      if (operands_[at].size() >= operands_[0].size()) larger.push_back(&operands_[at]);
      else gather(operands_[at], unwanted);
    }
    match_first(kAllMembers, [&](const Scored& item, std::optional<double> in_second) {
      const auto has_it = [&](const Operand* other) { return other->contains(item.member); };
      return in_second || unwanted.find(item.member).item != nullptr || std::ranges::any_of(larger, has_it) ||
             keep(item);
    });
  }

  const Hasher& hasher() const { return call_.keyspace().context().hasher; }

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
  combination.intersect(limit, [&](const Scored& /*item*/) { return ++count < limit; });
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
