// Taking items off the ends of lists, with or without waiting for them.

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/values/list.h"

namespace winnow {
namespace {

// Forwards is from the left.
List edit_to_pop(WriteKey& key, Direction from) {
  return key.edit<List>({from == Direction::Forwards ? "lpop" : "rpop", 'l'});
}

// Without a count, replies with one item and no array.
Done pop_items(const Call& call, WriteKey& key, Direction from, std::optional<std::size_t> count) {
  Reply reply = call.reply();
  List list = edit_to_pop(key, from);
  const ListView view = list.view();
  const IndexRange range = part_of({0, view.size()}, from, 0, count.value_or(1));
  if (count) reply.array(range.count);
  view.for_each(range, range.count == 1 ? Direction::Forwards : from, [&](std::string_view item) { reply.bulk(item); });
  if (range.count > 0) list.erase(range);
  if (is_journaled(call))
    restate(call, {from == Direction::Forwards ? "LPOP" : "RPOP", key.name(), std::to_string(range.count)});
  return {};
}

template <Direction From>
Status pop(Call& call) {
  if (call.arg_count() > 3) return errors::wrong_arity(call.command().name);
  Args args = call.args_from(2);
  const std::optional<std::size_t> count = args.done() ? std::nullopt : std::optional(take_count(args));
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<WriteKey> key = call.write<List>(call.arg(1));
  if (!key) return key.error();
  if (!key->exists()) return count ? call.reply().null_array() : call.reply().null();
  return pop_items(call, *key, From, count);
}

constexpr Command kLPop{
    .name = "lpop",
    .arity = at_least(2),
    .flags = kQuickWrite,
    .acl = Acl::List,
    .keys = key_at(1, Access::Take),
    .run = pop<Direction::Forwards>,
    .syntax = "key [count]",
    .summary = "Removes and returns the first items of a list.",
};
constexpr Command kRPop =
    kLPop.sibling("rpop", pop<Direction::Backwards>, "Removes and returns the last items of a list.");

Status pop_from_lists(Call& call, Words keys, std::optional<Nanos> deadline, Direction from,
                      std::optional<std::size_t> count) {
  return pop_from_first<List>(call, keys, deadline, [&](WriteKey& key, std::string_view name) {
    call.reply().array(2);
    call.reply().bulk(name);
    return pop_items(call, key, from, count);
  });
}

template <Direction From>
Status blocking_pop(Call& call) {
  Result<Nanos> deadline = parse_timeout(call, call.words().back());
  if (!deadline) return deadline.error();
  return pop_from_lists(call, call.words().subspan(1, call.arg_count() - 2), *deadline, From, std::nullopt);
}

constexpr Command kBLPop{
    .name = "blpop",
    .arity = at_least(3),
    .flags = Flag::Write | Flag::Blocking,
    .acl = Acl::List,
    .keys = KeySpec{Access::Take, 1, -2},
    .run = blocking_pop<Direction::Forwards>,
    .syntax = "key... timeout",
    .summary =
        "LPOP from the first list that has an item, waiting for one up to the timeout in seconds; 0 is for ever.",
};
constexpr Command kBRPop = kBLPop.sibling("brpop", blocking_pop<Direction::Backwards>, "The same with RPOP.");

Status lmpop(Call& call) {
  Result<MultiPop> options = MultiPop::parse(call.args_from(1), "LEFT", "RIGHT");
  if (!options) return options.error();
  return pop_from_lists(call, options->keys, std::nullopt, options->direction, options->count);
}

constexpr Command kLMPop{
    .name = "lmpop",
    .arity = at_least(4),
    .flags = Flag::Write,
    .acl = Acl::List,
    .keys = keys_counted_at(1, Access::Take),
    .run = lmpop,
    .syntax = "numkeys key... (LEFT|RIGHT) [COUNT count]",
    .summary = "Pops items from the first list that has some.",
};

Status blmpop(Call& call) {
  Result<MultiPop> options = MultiPop::parse(call.args_from(2), "LEFT", "RIGHT");
  if (!options) return options.error();
  Result<Nanos> deadline = parse_timeout(call, call.arg(1));
  if (!deadline) return deadline.error();
  return pop_from_lists(call, options->keys, *deadline, options->direction, options->count);
}

constexpr Command kBLMPop{
    .name = "blmpop",
    .arity = at_least(5),
    .flags = Flag::Write | Flag::Blocking,
    .acl = Acl::List,
    .keys = keys_counted_at(2, Access::Take),
    .run = blmpop,
    .syntax = "timeout numkeys key... (LEFT|RIGHT) [COUNT count]",
    .summary = "LMPOP, waiting for an item.",
};

Status move_item(Call& call, Direction from, Direction to, std::optional<std::string_view> timeout) {
  Result<Nanos> deadline = timeout ? parse_timeout(call, *timeout) : kNever;
  if (!deadline) return deadline.error();
  Result<WriteKey> source = call.write<List>(call.arg(1));
  if (!source) return source.error();
  if (!source->exists()) {
    if (!timeout || !call.may_block()) return call.reply().null();
    return block(call, wait_for_keys(call, call.words().subspan(1, 1), Type::List, *deadline));
  }
  Result<WriteKey> destination = call.write<List>(call.arg(2));
  if (!destination) return destination.error();

  // The push comes first, so a list that is moved onto itself is never empty.
  const ListView items = *source->view<List>();
  const std::string item(items.at(from == Direction::Forwards ? 0 : items.size() - 1));
  List target = destination->edit<List>({to == Direction::Forwards ? "lpush" : "rpush", 'l'});
  target.insert(to == Direction::Forwards ? 0 : target.size(), item);

  List origin = edit_to_pop(*source, from);
  const std::size_t newcomers = call.arg(1) == call.arg(2) && from == to ? 1 : 0;
  origin.erase(part_of({0, origin.size()}, from, newcomers, 1));
  const auto end_name = [](Direction end) { return end == Direction::Forwards ? "LEFT" : "RIGHT"; };
  if (timeout) restate(call, {"LMOVE", call.arg(1), call.arg(2), end_name(from), end_name(to)});
  return call.reply().bulk(item);
}

Status lmove(Call& call) {
  Args args = call.args_from(3);
  const auto take_end = [&] { return args.either("LEFT", "RIGHT") ? Direction::Forwards : Direction::Backwards; };
  const Direction from = take_end();
  const Direction to = take_end();
  const std::optional<std::string_view> timeout = args.done() ? std::nullopt : std::optional(args.text());
  if (Status parsed = args.finish(); !parsed) return parsed;
  return move_item(call, from, to, timeout);
}

Status rpoplpush(Call& call) {
  return move_item(call, Direction::Backwards, Direction::Forwards,
                   call.arg_count() > 3 ? std::optional(call.arg(3)) : std::nullopt);
}

constexpr Command move_command(std::string_view name, int words, Flag flags, Status (*run)(Call&),
                               std::string_view syntax, std::string_view summary) {
  return {
      .name = name,
      .arity = exactly(words),
      .flags = kGrowingWrite | flags,
      .acl = Acl::List,
      .keys = {key_at(1, Access::Take), key_at(2, Access::Insert)},
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

constexpr Command kLMove = move_command("lmove", 5, Flag::Brief, lmove, "source destination (LEFT|RIGHT) (LEFT|RIGHT)",
                                        "Moves an item from an end of one list to an end of another.");
constexpr Command kBLMove =
    move_command("blmove", 6, Flag::Blocking, lmove, "source destination (LEFT|RIGHT) (LEFT|RIGHT) timeout",
                 "LMOVE, waiting for an item.");
constexpr Command kRPopLPush =
    move_command("rpoplpush", 3, Flag::Brief, rpoplpush, "source destination", "LMOVE from the right to the left.");
constexpr Command kBRPopLPush = move_command("brpoplpush", 4, Flag::Blocking, rpoplpush, "source destination timeout",
                                             "RPOPLPUSH, waiting for an item.");

}  // namespace

Family list_pop_commands() {
  return {"list", {kLPop, kRPop, kBLPop, kBRPop, kLMPop, kBLMPop, kLMove, kBLMove, kRPopLPush, kBRPopLPush}};
}

}  // namespace winnow
