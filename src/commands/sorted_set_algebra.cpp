// Intersections, unions and differences of sorted sets.

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/commands/scores.h"
#include "winnow/commands/set_algebra.h"

namespace winnow {
namespace {

// Takes the number of keys and the keys.
void take_terms(const Call& call, Args& args, Combination& combination) {
  const std::int64_t count = args.integer();
  if (count < 1) args.fail(fail("ERR at least 1 input key is needed for '{}' command", call.command().name));
  for (const std::string_view name : args.take(static_cast<std::size_t>(count))) {
    const Entry* entry = call.read(call.key(name));
    const bool is_set = entry != nullptr && (entry->type() == Type::SortedSet || entry->type() == Type::Set);
    args.require(entry == nullptr || is_set, errors::kWrongType);
    combination.terms.push_back({is_set ? Operand(entry->value()) : Operand()});
  }
}

bool accept_scoring(Args& args, SetOperation operation, Combination& combination) {
  using enum Combination::Aggregate;
  if (operation == SetOperation::Difference) return false;
  if (args.accept("WEIGHTS", combination.terms.size())) {
    for (Combination::Term& term : combination.terms) term.weight = args.real({"ERR weight value is not a float"});
  } else if (args.accept("AGGREGATE", 1)) {
    combination.aggregate = args.accept("SUM") ? Sum : args.either("MIN", "MAX") ? Least : Most;
  } else {
    return false;
  }
  return true;
}

template <SetOperation Operation>
Status reply_combination(Call& call) {
  Combination combination(call.keyspace().context().hasher);
  Args args = call.args_from(1);
  take_terms(call, args, combination);
  bool with_scores = false;
  while (!args.done()) {
    if (args.accept("WITHSCORES")) with_scores = true;
    else args.require(accept_scoring(args, Operation, combination), errors::kSyntax);
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  const std::vector<Scored> items = combination.sorted_result(Operation);
  std::ranges::for_each(items, ScoredWriter(call.reply(), with_scores, items.size()));
  return {};
}

template <SetOperation Operation>
Status store_combination(Call& call) {
  Combination combination(call.keyspace().context().hasher);
  Args args = call.args_from(2);
  take_terms(call, args, combination);
  while (accept_scoring(args, Operation, combination)) {
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  DetachedValue result(call.keyspace().context());
  SortedSet set = result.edit<SortedSet>();
  for (const Scored& item : combination.sorted_result(Operation)) set.insert(item, Placement::Last);
  return store_result(call, call.arg(1), result, set.size(), {call.command().name, 'z'});
}

Status zintercard(Call& call) {
  Combination combination(call.keyspace().context().hasher);
  Args args = call.args_from(1);
  take_terms(call, args, combination);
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
