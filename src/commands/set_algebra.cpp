// Intersections, unions and differences of sets.

#include "winnow/commands/set_algebra.h"

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/values/operand.h"

namespace winnow {
namespace {

using Sets = std::vector<Operand>;

Result<Sets> read_sets(const Call& call, Words names) {
  Sets sets;
  for (const std::string_view name : names) {
    const Entry* entry = call.read(call.key(name));
    if (entry != nullptr && entry->type() != Type::Set) return errors::kWrongType;
    sets.push_back(entry == nullptr ? Operand() : Operand(entry->value()));
  }
  return sets;
}

// Calls visit(member) for each of the first set that all the others have, or that all lack, until it returns false.
template <typename Visit>
void filter_first(const Call& call, const Sets& sets, bool is_in_others, std::size_t wanted, Visit visit) {
  if (sets.size() == 1) return sets[0].visit_while([&](const Scored& item) { return visit(item.member); });
  sets[0].match_with(
      sets[1], call.keyspace().context().hasher, wanted, [&](const Scored& item, std::optional<double> in_second) {
        const auto agrees = [&](const Operand& other) { return other.contains(item.member) == is_in_others; };
        return in_second.has_value() != is_in_others || !std::all_of(sets.begin() + 2, sets.end(), agrees) ||
               visit(item.member);
      });
}

template <typename Visit>
void intersect(const Call& call, Sets& sets, std::size_t wanted, Visit visit) {
  std::ranges::sort(sets, {}, &Operand::size);
  filter_first(call, sets, true, wanted, visit);
}

void add_all(const Operand& set, Set& result) {
  set.visit_while([&](const Scored& item) {
    result.add(item.member);
    return true;
  });
}

void subtract(const Call& call, const Sets& sets, Set& result) {
  std::size_t other_members = 0;
  for (const Operand& other : std::span(sets).subspan(1)) other_members += other.size();
  // With many small sets to take away, asking each about every member would be quadratic.
  if (other_members >= sets[0].size() * (sets.size() / 4))
    return filter_first(call, sets, false, kAllMembers, [&](std::string_view member) { return result.add(member); });
  add_all(sets[0], result);
  for (const Operand& other : std::span(sets).subspan(1))
    other.visit_while([&](const Scored& item) { return !result.erase(item.member) || result.size() > 0; });
}

void combine_sets(const Call& call, SetOperation operation, Sets& sets, Set result) {
  if (operation == SetOperation::Intersection) {
    intersect(call, sets, kAllMembers, [&](std::string_view member) { return result.add(member); });
  } else if (operation == SetOperation::Difference) {
    subtract(call, sets, result);
  } else {
    for (const Operand& set : sets) add_all(set, result);
  }
}

template <SetOperation Operation>
Status reply_combined_sets(Call& call) {
  Result<Sets> sets = read_sets(call, call.words().subspan(1));
  if (!sets) return sets.error();
  Reply reply = call.reply();
  const auto write_members = [&] {
    std::size_t count = 0;
    const auto write = [&](std::string_view member) {
      reply.bulk(member);
      return ++count > 0;
    };
    if (Operation == SetOperation::Intersection) {
      intersect(call, *sets, kAllMembers, write);
    } else {
      DetachedValue result(call.keyspace().context());
      combine_sets(call, Operation, *sets, result.edit<Set>());
      Set::view(result.value()).for_each(write);
      call.keyspace().lazy_free().release(result.value());
      result.disown();
    }
    return count;
  };
  return reply.counted(write_members, [&](std::size_t count) { reply.set(count); });
}

constexpr Command kSInter{
    .name = "sinter",
    .arity = at_least(2),
    .flags = Flag::ReadOnly,
    .acl = Acl::Set,
    .keys = keys_from(1, Access::Read),
    .run = reply_combined_sets<SetOperation::Intersection>,
    .syntax = "key...",
    .summary = "Returns the members that all the sets have.",
};
constexpr Command kSUnion = kSInter.sibling("sunion", reply_combined_sets<SetOperation::Union>,
                                            "Returns the members that any of the sets has.");
constexpr Command kSDiff = kSInter.sibling("sdiff", reply_combined_sets<SetOperation::Difference>,
                                           "Returns the members that only the first set has.");

template <SetOperation Operation>
Status store_combined_sets(Call& call) {
  Result<Sets> sets = read_sets(call, call.words().subspan(2));
  if (!sets) return sets.error();
  DetachedValue result(call.keyspace().context());
  const Set set = result.edit<Set>();
  combine_sets(call, Operation, *sets, set);
  return store_result(call, call.arg(1), result, set.size(), {call.command().name, 's'});
}

constexpr Command kSInterStore{
    .name = "sinterstore",
    .arity = at_least(3),
    .flags = kGrowingWrite,
    .acl = Acl::Set,
    .keys = {key_at(1, Access::Overwrite), keys_from(2, Access::Read)},
    .run = store_combined_sets<SetOperation::Intersection>,
    .syntax = "destination key...",
    .summary = "Stores the result of SINTER.",
};
constexpr Command kSUnionStore =
    kSInterStore.sibling("sunionstore", store_combined_sets<SetOperation::Union>, "Stores the result of SUNION.");
constexpr Command kSDiffStore =
    kSInterStore.sibling("sdiffstore", store_combined_sets<SetOperation::Difference>, "Stores the result of SDIFF.");

Status sintercard(Call& call) {
  Args args = call.args_from(1);
  const auto key_count = static_cast<std::size_t>(args.integer_at_least(1, {"ERR numkeys should be greater than 0"}));
  const Words names = args.take(key_count, {"ERR Number of keys can't be greater than number of args"});
  const std::size_t limit = take_intersection_limit(args);
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<Sets> sets = read_sets(call, names);
  if (!sets) return sets.error();

  std::size_t count = 0;
  intersect(call, *sets, limit, [&](std::string_view /*member*/) { return ++count < limit; });
  return call.reply().integer(count);
}

constexpr Command kSInterCard{
    .name = "sintercard",
    .arity = at_least(3),
    .flags = Flag::ReadOnly,
    .acl = Acl::Set,
    .keys = keys_counted_at(1, Access::Read),
    .run = sintercard,
    .syntax = "numkeys key... [LIMIT limit]",
    .summary = "Counts the members that all the sets have.",
};

}  // namespace

Family set_algebra_commands() {
  return {"set", {kSInter, kSUnion, kSDiff, kSInterStore, kSUnionStore, kSDiffStore, kSInterCard}};
}

}  // namespace winnow
