// Intersections, unions and differences of sets.

#include "winnow/commands/set_algebra.h"

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"

namespace winnow {
namespace {

Status read_sets(const Call& call, Words names, Combination& sets) {
  sets.terms.reserve(names.size());
  for (const std::string_view name : names) {
    const Entry* entry = call.read(call.key(name));
    if (entry != nullptr && entry->type() != Type::Set) return errors::kWrongType;
    sets.terms.push_back({entry == nullptr ? Operand() : Operand(entry->value())});
  }
  return {};
}

// Calls visit(member) for each of the result. One of a union comes once for each set that has it.
template <SetOperation Operation, typename Visit>
void for_each_member(Combination& sets, Visit visit) {
  const auto each = [&](const Scored& item) {
    visit(item.member);
    return true;
  };
  if constexpr (Operation == SetOperation::Intersection) sets.intersect(kAllMembers, each);
  else if constexpr (Operation == SetOperation::Difference) sets.subtract(each);
  else
    for (const Combination::Term& term : sets.terms) term.operand.visit_while(each);
}

// Returns its size.
template <SetOperation Operation>
std::size_t build_set(Combination& sets, DetachedValue& result) {
  Set set = result.edit<Set>();
  for_each_member<Operation>(sets, [&](std::string_view member) { set.add(member); });
  return set.size();
}

template <SetOperation Operation>
Status reply_combined_sets(Call& call) {
  Combination sets(call.keyspace().context().hasher);
  if (Status read = read_sets(call, call.words().subspan(1), sets); !read) return read;
  Reply reply = call.reply();
  const auto write_members = [&] {
    std::size_t count = 0;
    const auto write = [&](std::string_view member) {
      reply.bulk(member);
      ++count;
    };
    if constexpr (Operation == SetOperation::Union) {
      // As in Redis, a small union of integers then comes in order.
      DetachedValue result(call.keyspace().context());
      build_set<Operation>(sets, result);
      Set::view(result.value()).for_each(write);
      call.keyspace().lazy_free().release(result.value());
      result.disown();
    } else {
      for_each_member<Operation>(sets, write);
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
  Combination sets(call.keyspace().context().hasher);
  if (Status read = read_sets(call, call.words().subspan(2), sets); !read) return read;
  DetachedValue result(call.keyspace().context());
  const std::size_t size = build_set<Operation>(sets, result);
  return store_result(call, call.arg(1), result, size, {call.command().name, 's'});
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
  Combination sets(call.keyspace().context().hasher);
  if (Status read = read_sets(call, names, sets); !read) return read;
  std::size_t count = 0;
  sets.intersect(limit, [&](const Scored& /*item*/) { return ++count < limit; });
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
