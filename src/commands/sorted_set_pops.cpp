// Taking members off the ends of sorted sets, with or without waiting for them.

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/commands/scores.h"

namespace winnow {
namespace {

// start(count) writes what comes before the members, and returns what writes each.
template <typename Start>
Done pop_members(const Call& call, WriteKey& key, Direction from, std::size_t count, Start start) {
  SortedSet set = key.edit<SortedSet>({from == Direction::Forwards ? "zpopmin" : "zpopmax", 'z'});
  const SortedSetView view = set.view();
  const IndexRange range = part_of({0, view.size()}, from, 0, count);
  view.for_each(range, from, start(range.count));
  set.erase(range);
  if (is_journaled(call))
    restate(call, {from == Direction::Forwards ? "ZPOPMIN" : "ZPOPMAX", key.name(), std::to_string(range.count)});
  return {};
}

auto member_and_score(Reply reply) {
  return [=](const Scored& item) mutable { reply.field(item.member).real(item.score); };
}

template <Direction From>
Status zpop(Call& call) {
  if (call.arg_count() > 3) return errors::kSyntax;
  Args args = call.args_from(2);
  const bool has_count = !args.done();
  const std::size_t count = has_count ? take_count(args) : 1;
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<WriteKey> key = call.write<SortedSet>(call.arg(1));
  if (!key) return key.error();

  Reply reply = call.reply();
  if (has_count)
    return pop_members(call, *key, From, count, [&](std::size_t taken) { return ScoredWriter(reply, true, taken); });
  return pop_members(call, *key, From, 1, [&](std::size_t taken) {
    reply.array(2 * taken);
    return member_and_score(reply);
  });
}

constexpr Command kZPopMin{
    .name = "zpopmin",
    .arity = at_least(2),
    .flags = kQuickWrite,
    .acl = Acl::SortedSet,
    .keys = key_at(1, Access::Take),
    .run = zpop<Direction::Forwards>,
    .syntax = "key [count]",
    .summary = "Removes and returns the members with the lowest scores.",
};
constexpr Command kZPopMax =
    kZPopMin.sibling("zpopmax", zpop<Direction::Backwards>, "Removes and returns the members with the highest scores.");

template <Direction From>
Status bzpop(Call& call) {
  Result<Nanos> deadline = parse_timeout(call, call.words().back());
  if (!deadline) return deadline.error();
  const Words keys = call.words().subspan(1, call.arg_count() - 2);
  return pop_from_first<SortedSet>(call, keys, *deadline, [&](WriteKey& key, std::string_view name) {
    call.reply().array(3);
    return pop_members(call, key, From, 1,
                       [&](std::size_t /*one*/) { return member_and_score(call.reply().field(name)); });
  });
}

constexpr Command kBZPopMin{
    .name = "bzpopmin",
    .arity = at_least(3),
    .flags = kQuickWrite | Flag::Blocking,
    .acl = Acl::SortedSet,
    .keys = KeySpec{Access::Take, 1, -2},
    .run = bzpop<Direction::Forwards>,
    .syntax = "key... timeout",
    .summary = "ZPOPMIN from the first sorted set that has a member, waiting for one.",
};
constexpr Command kBZPopMax = kBZPopMin.sibling("bzpopmax", bzpop<Direction::Backwards>, "The same with ZPOPMAX.");

template <bool Blocks>
Status zmpop(Call& call) {
  Result<MultiPop> options = MultiPop::parse(call.args_from(Blocks ? 2 : 1), "MIN", "MAX");
  if (!options) return options.error();
  Result<Nanos> deadline = Blocks ? parse_timeout(call, call.arg(1)) : kNever;
  if (!deadline) return deadline.error();

  Reply reply = call.reply();
  const auto pop = [&](WriteKey& key, std::string_view name) {
    reply.array(2);
    return pop_members(call, key, options->direction, options->count, [&](std::size_t taken) {
      reply.field(name).array(taken);
      return [&](const Scored& item) {
        reply.array(2);
        member_and_score(reply)(item);
      };
    });
  };
  return pop_from_first<SortedSet>(call, options->keys, Blocks ? std::optional(*deadline) : std::nullopt, pop);
}

constexpr Command kZMPop{
    .name = "zmpop",
    .arity = at_least(4),
    .flags = Flag::Write,
    .acl = Acl::SortedSet,
    .keys = keys_counted_at(1, Access::Take),
    .run = zmpop<false>,
    .syntax = "numkeys key... (MIN|MAX) [COUNT count]",
    .summary = "Pops members from the first sorted set that has some.",
};

constexpr Command kBZMPop{
    .name = "bzmpop",
    .arity = at_least(5),
    .flags = Flag::Write | Flag::Blocking,
    .acl = Acl::SortedSet,
    .keys = keys_counted_at(2, Access::Take),
    .run = zmpop<true>,
    .syntax = "timeout numkeys key... (MIN|MAX) [COUNT count]",
    .summary = "ZMPOP, waiting for a member.",
};

}  // namespace

Family sorted_set_pop_commands() { return {"sorted-set", {kZPopMin, kZPopMax, kBZPopMin, kBZPopMax, kZMPop, kBZMPop}}; }

}  // namespace winnow
