// Adding to lists, reading them and changing them in the middle.

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/values/list.h"

namespace winnow {
namespace {

template <Direction From, bool Creates>
Status push(Call& call) {
  Result<WriteKey> key = call.write<List>(call.arg(1));
  if (!key) return key.error();
  if (!Creates && !key->exists()) return call.reply().integer(0);

  List list = key->edit<List>({From == Direction::Forwards ? "lpush" : "rpush", 'l'});
  std::size_t size = list.size();
  for (const std::string_view item : call.args_from(2)) {
    list.insert(From == Direction::Forwards ? 0 : size, item);
    ++size;
  }
  return call.reply().integer(size);
}

constexpr Command kLPush{
    .name = "lpush",
    .arity = at_least(3),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::List,
    .keys = key_at(1, Access::Insert),
    .run = push<Direction::Forwards, true>,
    .syntax = "key element...",
    .summary = "Adds items to the front of a list.",
};
constexpr Command kRPush =
    kLPush.sibling("rpush", push<Direction::Backwards, true>, "Adds items to the end of a list.");
constexpr Command kLPushX =
    kLPush.sibling("lpushx", push<Direction::Forwards, false>, "LPUSH, only if the list exists.");
constexpr Command kRPushX =
    kLPush.sibling("rpushx", push<Direction::Backwards, false>, "RPUSH, only if the list exists.");

constexpr Command kLLen{
    .name = "llen",
    .arity = exactly(2),
    .flags = kQuickRead,
    .acl = Acl::List,
    .keys = key_at(1, Access::Inspect),
    .run = reply_size<List>,
    .syntax = "key",
    .summary = "Counts a list's items.",
};

// Nothing if it is past either end.
std::optional<std::size_t> place_in_list(std::int64_t index, std::size_t size) {
  const std::size_t place = static_cast<std::size_t>(index) + (index < 0 ? size : 0);
  return place < size ? std::optional(place) : std::nullopt;
}

Status lindex(Call& call) {
  Result<ListView> list = call.view<List>(call.arg(1));
  if (!list) return list.error();
  if (list->size() == 0) return call.reply().null();
  const std::optional<std::int64_t> index = parse_integer(call.arg(2));
  if (!index) return errors::kNotInteger;
  const std::optional<std::size_t> place = place_in_list(*index, list->size());
  return place ? call.reply().bulk(list->at(*place)) : call.reply().null();
}

constexpr Command kLIndex{
    .name = "lindex",
    .arity = exactly(3),
    .flags = Flag::ReadOnly | Flag::Brief,
    .acl = Acl::List,
    .keys = key_at(1, Access::Read),
    .run = lindex,
    .syntax = "key index",
    .summary = "Returns a list's item at an index. Negative counts from the end.",
};

Status lset(Call& call) {
  Result<WriteKey> key = call.write<List>(call.arg(1));
  if (!key) return key.error();
  if (!key->exists()) return errors::kNoSuchKey;
  const std::optional<std::int64_t> index = parse_integer(call.arg(2));
  if (!index) return errors::kNotInteger;

  List list = key->edit<List>({"lset", 'l'});
  const std::optional<std::size_t> place = place_in_list(*index, list.size());
  if (!place) return ErrorText{"ERR index out of range"};
  list.replace(*place, call.arg(3));
  return call.reply().ok();
}

constexpr Command kLSet{
    .name = "lset",
    .arity = exactly(4),
    .flags = kGrowingWrite | Flag::Brief,
    .acl = Acl::List,
    .keys = key_at(1, Access::Update),
    .run = lset,
    .syntax = "key index element",
    .summary = "Replaces a list's item at an index.",
};

Status lrange(Call& call) {
  Args args = call.args_from(2);
  const std::int64_t start = args.integer();
  const std::int64_t stop = args.integer();
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<ListView> list = call.view<List>(call.arg(1));
  if (!list) return list.error();

  const IndexRange range = index_range(start, stop, list->size());
  Reply reply = call.reply();
  reply.array(range.count);
  list->for_each(range, Direction::Forwards, [&](std::string_view item) { reply.bulk(item); });
  return {};
}

constexpr Command kLRange{
    .name = "lrange",
    .arity = exactly(4),
    .flags = Flag::ReadOnly | Flag::Brief,
    .acl = Acl::List,
    .keys = key_at(1, Access::Read),
    .run = lrange,
    .syntax = "key start stop",
    .summary = "Returns a list's items between two indexes, both included.",
};

Status ltrim(Call& call) {
  Args args = call.args_from(2);
  const std::int64_t start = args.integer();
  const std::int64_t stop = args.integer();
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<WriteKey> key = call.write<List>(call.arg(1));
  if (!key) return key.error();
  if (!key->exists()) return call.reply().ok();

  List list = key->edit<List>({"ltrim", 'l'});
  const IndexRange kept = index_range(start, stop, list.size());
  list.erase({kept.end(), list.size() - kept.end()});
  list.erase({0, kept.first});
  return call.reply().ok();
}

constexpr Command kLTrim{
    .name = "ltrim",
    .arity = exactly(4),
    .flags = Flag::Write,
    .acl = Acl::List,
    .keys = key_at(1, Access::Trim),
    .run = ltrim,
    .syntax = "key start stop",
    .summary = "Keeps only a list's items between two indexes.",
};

struct ItemSearch {
  Direction direction = Direction::Forwards;
  std::size_t skipped = 0;  // Matches to pass over first.
  std::size_t most_found = std::numeric_limits<std::size_t>::max();
  std::size_t most_compared = std::numeric_limits<std::size_t>::max();

  // The indexes of the matches, in the order in which they were met.
  std::vector<std::size_t> run(const ListView& list, std::string_view wanted) const {
    std::vector<std::size_t> found;
    std::size_t compared = 0;
    std::size_t matches = 0;
    list.visit_while(part_of({0, list.size()}, direction, 0, most_compared), direction, [&](std::string_view item) {
      if (same_bytes(item, wanted) && ++matches > skipped) {
        found.push_back(direction == Direction::Forwards ? compared : list.size() - 1 - compared);
      }
      ++compared;
      return found.size() < most_found;
    });
    return found;
  }
};

Status linsert(Call& call) {
  Args args(call.words().subspan(2, 1));
  const bool goes_before = args.either("BEFORE", "AFTER");
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<WriteKey> key = call.write<List>(call.arg(1));
  if (!key) return key.error();
  if (!key->exists()) return call.reply().integer(0);

  List list = key->edit<List>({"linsert", 'l'});
  const std::vector<std::size_t> pivot = ItemSearch{.most_found = 1}.run(list.view(), call.arg(3));
  if (pivot.empty()) return call.reply().integer(-1);
  list.insert(pivot[0] + (goes_before ? 0 : 1), call.arg(4));
  return call.reply().integer(list.size());
}

constexpr Command kLInsert{
    .name = "linsert",
    .arity = exactly(5),
    .flags = kGrowingWrite,
    .acl = Acl::List,
    .keys = key_at(1, Access::Insert),
    .run = linsert,
    .syntax = "key (BEFORE|AFTER) pivot element",
    .summary = "Adds an item beside the first that equals the pivot.",
};

constexpr std::int64_t kLargestCount = std::numeric_limits<std::int64_t>::max();

Status lrem(Call& call) {
  Args args(call.words().subspan(2, 1));
  const std::int64_t count = args.integer_between(-kLargestCount, kLargestCount);
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<WriteKey> key = call.write<List>(call.arg(1));
  if (!key) return key.error();

  ItemSearch search{count < 0 ? Direction::Backwards : Direction::Forwards};
  if (count != 0) search.most_found = static_cast<std::size_t>(std::abs(count));
  List list = key->edit<List>({"lrem", 'l'});
  std::vector<std::size_t> found = search.run(list.view(), call.arg(3));
  if (count >= 0) std::ranges::reverse(found);
  for (const std::size_t index : found) list.erase({index, 1});
  return call.reply().integer(found.size());
}

constexpr Command kLRem{
    .name = "lrem",
    .arity = exactly(4),
    .flags = Flag::Write,
    .acl = Acl::List,
    .keys = key_at(1, Access::Trim),
    .run = lrem,
    .syntax = "key count element",
    .summary = "Removes items that equal the element: that many, from the end if negative, or all for 0.",
};

Status lpos(Call& call) {
  const auto limit = [](std::int64_t given) { return static_cast<std::size_t>(given == 0 ? kLargestCount : given); };
  ItemSearch search{.most_found = 1};
  bool has_count = false;
  Args args = call.args_from(3);
  while (!args.done()) {
    if (args.accept("RANK", 1)) {
      const std::int64_t rank = args.integer_between(-kLargestCount, kLargestCount);
      args.require(rank != 0, {"ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or "
                               "use negative to start from the end of the list"});
      search.direction = rank < 0 ? Direction::Backwards : Direction::Forwards;
      search.skipped = static_cast<std::size_t>(std::abs(rank) - 1);
    } else if (args.accept("COUNT", 1)) {
      search.most_found = limit(args.integer_at_least(0, {"ERR COUNT can't be negative"}));
      has_count = true;
    } else if (args.accept("MAXLEN", 1)) {
      search.most_compared = limit(args.integer_at_least(0, {"ERR MAXLEN can't be negative"}));
    } else {
      args.fail(errors::kSyntax);
    }
  }
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<ListView> list = call.view<List>(call.arg(1));
  if (!list) return list.error();

  const std::vector<std::size_t> found = search.run(*list, call.arg(2));
  Reply reply = call.reply();
  if (has_count) reply.array(found.size());
  else if (found.empty()) reply.null();
  for (const std::size_t index : found) reply.integer(index);
  return {};
}

constexpr Command kLPos{
    .name = "lpos",
    .arity = at_least(3),
    .flags = Flag::ReadOnly,
    .acl = Acl::List,
    .keys = key_at(1, Access::Read),
    .run = lpos,
    .syntax = "key element [RANK rank] [COUNT count] [MAXLEN length]",
    .summary = "Returns the indexes of items that equal the element.",
};

}  // namespace

Family list_commands() {
  return {"list", {kLPush, kRPush, kLPushX, kRPushX, kLLen, kLIndex, kLSet, kLRange, kLTrim, kLInsert, kLRem, kLPos}};
}

}  // namespace winnow
