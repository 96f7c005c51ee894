// Commands on one set, and SMOVE.

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/values/set.h"

namespace winnow {
namespace {

constexpr Event kSAddEvent{"sadd", 's'};
constexpr Event kSRemEvent{"srem", 's'};

Status sadd(Call& call) {
  Result<WriteKey> key = call.write<Set>(call.arg(1));
  if (!key) return key.error();
  Set set = key->edit<Set>(kSAddEvent);
  const Words members = call.words().subspan(2);
  std::size_t added = 0;
  for_each_element(call, members, 1, [&](std::size_t at) { added += set.add(members[at]) ? 1U : 0U; });
  return call.reply().integer(added);
}

constexpr Command kSAdd{
    .name = "sadd",
    .arity = at_least(3),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::Set,
    .keys = key_at(1, Access::Insert),
    .element = 2,
    .run = sadd,
    .syntax = "key member...",
    .summary = "Adds members to a set, and counts the new ones.",
};

Status srem(Call& call) { return erase_elements<Set>(call, kSRemEvent); }

constexpr Command kSRem{
    .name = "srem",
    .arity = at_least(3),
    .flags = kQuickWrite,
    .acl = Acl::Set,
    .keys = key_at(1, Access::Trim),
    .element = 2,
    .run = srem,
    .syntax = "key member...",
    .summary = "Removes members from a set.",
};

constexpr Command kSCard{
    .name = "scard",
    .arity = exactly(2),
    .flags = kQuickRead,
    .acl = Acl::Set,
    .keys = key_at(1, Access::Inspect),
    .run = reply_size<Set>,
    .syntax = "key",
    .summary = "Counts a set's members.",
};

Status sismember(Call& call) {
  Result<SetView> set = call.view<Set>(call.arg(1));
  return set ? call.reply().boolean(set->contains(call.arg(2))) : set.error();
}

constexpr Command kSIsMember{
    .name = "sismember",
    .arity = exactly(3),
    .flags = kQuickRead,
    .acl = Acl::Set,
    .keys = key_at(1, Access::Inspect),
    .element = 2,
    .run = sismember,
    .syntax = "key member",
    .summary = "Says whether a set has a member.",
};

Status smismember(Call& call) {
  Result<SetView> set = call.view<Set>(call.arg(1));
  if (!set) return set.error();
  const Words members = call.words().subspan(2);
  Reply reply = call.reply();
  reply.array(members.size());
  for_each_element(call, members, 1, [&](std::size_t at) { reply.boolean(set->contains(members[at])); });
  return {};
}

constexpr Command kSMIsMember{
    .name = "smismember",
    .arity = at_least(3),
    .flags = kQuickRead,
    .acl = Acl::Set,
    .keys = key_at(1, Access::Read),
    .element = 2,
    .run = smismember,
    .syntax = "key member...",
    .summary = "Says for each member whether a set has it.",
};

Done write_set(Reply reply, const SetView& set) {
  reply.set(set.size());
  set.for_each([&](std::string_view member) { reply.bulk(member); });
  return {};
}

Status smembers(Call& call) {
  Result<SetView> set = call.view<Set>(call.arg(1));
  return set ? write_set(call.reply(), *set) : set.error();
}

constexpr Command kSMembers{
    .name = "smembers",
    .arity = exactly(2),
    .flags = Flag::ReadOnly | Flag::Brief,
    .acl = Acl::Set,
    .keys = key_at(1, Access::Read),
    .run = smembers,
    .syntax = "key",
    .summary = "Returns all members of a set.",
};

Status smove(Call& call) {
  const Entry* source = call.find(call.key(call.arg(1)));
  if (source == nullptr) return call.reply().integer(0);
  const Entry* destination = call.find(call.key(call.arg(2)));
  if (source->type() != Type::Set || (destination != nullptr && destination->type() != Type::Set))
    return errors::kWrongType;
  if (source == destination) return call.reply().boolean(Set::view(source->value()).contains(call.arg(3)));

  const bool was_member = call.write(call.key(call.arg(1))).edit<Set>(kSRemEvent).erase(call.arg(3));
  if (was_member) call.write(call.key(call.arg(2))).edit<Set>(kSAddEvent).add(call.arg(3));
  return call.reply().boolean(was_member);
}

constexpr Command kSMove{
    .name = "smove",
    .arity = exactly(4),
    .flags = kQuickWrite,
    .acl = Acl::Set,
    .keys = {key_at(1, Access::Take), key_at(2, Access::Insert)},
    .element = 3,
    .run = smove,
    .syntax = "source destination member",
    .summary = "Moves a member from one set to another.",
};

Status spop(Call& call) {
  if (call.arg_count() > 3) return errors::kSyntax;
  Args args = call.args_from(2);
  const bool has_count = !args.done();
  std::size_t count = has_count ? take_count(args) : 1;
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<WriteKey> key = call.write<Set>(call.arg(1));
  if (!key) return key.error();

  Set set = key->edit<Set>({"spop", 's'});
  count = std::min(count, set.size());
  Reply reply = call.reply();
  if (has_count) reply.set(count);
  else if (count == 0) reply.null();
  std::vector<std::string> popped;
  for (; count > 0; --count) {
    std::string member = set.view().random(call.engine().cache.random);
    reply.bulk(member);
    set.erase(member);
    if (is_journaled(call)) popped.push_back(std::move(member));
  }
  restate_for_each(call, {"SREM", key->name()}, popped);
  return {};
}

constexpr Command kSPop{
    .name = "spop",
    .arity = at_least(2),
    .flags = kQuickWrite,
    .acl = Acl::Set,
    .keys = key_at(1, Access::Take),
    .run = spop,
    .syntax = "key [count]",
    .summary = "Removes and returns random members.",
};

Status srandmember(Call& call) {
  if (call.arg_count() > 3) return errors::kSyntax;
  Result<Sample> sample = call.arg_count() > 2 ? Sample::parse(call.args_from(2), {}) : Sample();
  if (!sample) return sample.error();
  Result<SetView> set = call.view<Set>(call.arg(1));
  if (!set) return set.error();

  Reply reply = call.reply();
  const auto draw = [&] { return set->random(call.engine().cache.random); };
  if (call.arg_count() == 2) return set->size() == 0 ? reply.null() : reply.bulk(draw());
  reply.array(sample->size_from(set->size()));
  return sample->take(
      call, set->size(), draw, [&](auto visit) { set->for_each(visit); }, std::identity(),
      [&](std::string_view member) { reply.bulk(member); });
}

constexpr Command kSRandMember{
    .name = "srandmember",
    .arity = at_least(2),
    .flags = Flag::ReadOnly | Flag::Brief,
    .acl = Acl::Set,
    .keys = key_at(1, Access::Read),
    .run = srandmember,
    .syntax = "key [count]",
    .summary = "Returns random members. With a negative count they may repeat.",
};

}  // namespace

Family set_commands() {
  return {"set", {kSAdd, kSRem, kSCard, kSIsMember, kSMIsMember, kSMembers, kSMove, kSPop, kSRandMember}};
}

}  // namespace winnow
