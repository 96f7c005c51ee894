// Intersections, unions and differences of sets.

#include "winnow/commands/set_algebra.h"

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/values/set.h"

namespace winnow {
namespace {

struct StoredSet : SetView {
  explicit StoredSet(Value own) : SetView(own), value(own) {}
  Value value;
};
using Sets = std::vector<StoredSet>;

Result<Sets> read_sets(const Call& call, Words names) {
  Sets sets;
  for (const std::string_view name : names) {
    const Entry* entry = call.read(call.key(name));
    if (entry != nullptr && entry->type() != Type::Set) return errors::kWrongType;
    sets.emplace_back(entry == nullptr ? Value() : entry->value());
  }
  return sets;
}

// Calls visit(member) for each of the first set, until it returns false. It is to be looked up in the second.
template <typename Visit>
void walk_first(const Sets& sets, Visit visit) {
  const auto walk = [&](auto take) {
    sets[0].visit_while([&](std::string_view member) { return take(Scored{member}); });
  };
  walk_looking_ahead(sets.size() > 1 ? sets[1].value : Value(), walk,
                     [&](const Scored& item) { return visit(item.member); });
}

// Calls visit(member) for each that all sets have, until it returns false.
template <typename Visit>
void intersect(Sets& sets, Visit visit) {
  std::ranges::sort(sets, {}, &SetView::size);
  walk_first(sets, [&](std::string_view member) {
    const auto has_it = [&](const SetView& other) { return other.contains(member); };
    return !std::all_of(sets.begin() + 1, sets.end(), has_it) || visit(member);
  });
}

void subtract(const Sets& sets, Set& result) {
  std::size_t other_members = 0;
  for (const SetView& other : std::span(sets).subspan(1)) other_members += other.size();
  // With many small sets to take away, asking each about every member would be quadratic.
  if (other_members < sets[0].size() * (sets.size() / 4)) {
    sets[0].for_each([&](std::string_view member) { result.add(member); });
    for (const SetView& other : std::span(sets).subspan(1))
      other.for_each([&](std::string_view member) { result.erase(member); });
    return;
  }
  walk_first(sets, [&](std::string_view member) {
    const auto has_it = [&](const SetView& other) { return other.contains(member); };
    return std::any_of(sets.begin() + 1, sets.end(), has_it) || result.add(member);
  });
}

void combine_sets(SetOperation operation, Sets& sets, Set result) {
  if (operation == SetOperation::Intersection) {
    intersect(sets, [&](std::string_view member) { return result.add(member); });
  } else if (operation == SetOperation::Difference) {
    subtract(sets, result);
  } else {
    for (const SetView& set : sets) set.for_each([&](std::string_view member) { result.add(member); });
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
      intersect(*sets, write);
    } else {
      DetachedValue result(call.keyspace().context());
      combine_sets(Operation, *sets, result.edit<Set>());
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
  combine_sets(Operation, *sets, set);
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
  intersect(*sets, [&](std::string_view /*member*/) { return ++count < limit; });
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
