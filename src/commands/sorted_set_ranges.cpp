// Reading, counting, storing and removing ranges of sorted sets.

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/commands/scores.h"

namespace winnow {
namespace {

enum class By : std::uint8_t { Rank, Score, Name };

// One end of a range. It lies between members, so what matters is how many are below it.
struct Bound {
  enum class Kind : std::uint8_t { Rank, Score, Name, Lowest, Highest };

  Kind kind = Kind::Rank;
  bool is_exclusive = false;
  std::int64_t rank = 0;
  double score = 0;
  std::string_view name;

  static Result<Bound> parse(By by, std::string_view text) {
    if (by == By::Rank) {
      const std::optional<std::int64_t> rank = parse_integer(text);
      return rank ? Result<Bound>({.rank = *rank}) : errors::kNotInteger;
    }
    const bool is_exclusive = text.starts_with('(');
    if (by == By::Score) {
      const std::optional<double> score = parse_double_leniently(text.substr(is_exclusive ? 1 : 0));
      if (!score) return ErrorText{"ERR min or max is not a float"};
      return Bound{.kind = Kind::Score, .is_exclusive = is_exclusive, .score = *score};
    }
    if (text == "-" || text == "+") return Bound{text == "-" ? Kind::Lowest : Kind::Highest};
    if (!is_exclusive && !text.starts_with('[')) return ErrorText{"ERR min or max not valid string range item"};
    return Bound{.kind = Kind::Name, .is_exclusive = is_exclusive, .name = text.substr(1)};
  }

  std::size_t count_below(const SortedSetView& set, bool or_equal) const {
    if (kind == Kind::Score) return set.count_below(score, or_equal);
    if (kind == Kind::Name) return set.count_below(name, or_equal);
    return kind == Kind::Lowest ? 0 : set.size();
  }
};

struct MemberRange {
  Bound low;
  Bound high;

  static Result<MemberRange> parse(By by, std::string_view low, std::string_view high) {
    Result<Bound> first = Bound::parse(by, low);
    if (!first) return first.error();
    Result<Bound> second = Bound::parse(by, high);
    if (!second) return second.error();
    return MemberRange{*first, *second};
  }

  // Ranks count in the given direction.
  IndexRange in(const SortedSetView& set, Direction direction = Direction::Forwards) const {
    if (low.kind == Bound::Kind::Rank) {
      const IndexRange counted = index_range(low.rank, high.rank, set.size());
      return part_of({0, set.size()}, direction, counted.first, counted.count);
    }
    const std::size_t first = low.count_below(set, low.is_exclusive);
    return {first, std::max(first, high.count_below(set, !high.is_exclusive)) - first};
  }
};

struct RangeQuery {
  std::optional<By> by;
  std::optional<Direction> direction;
  bool with_scores = false;
  std::int64_t offset = 0;
  std::int64_t limit = -1;
  MemberRange range;

  // What the command's name has not settled is left to the options.
  Status parse(Words words, bool stores) {
    Args args(words.subspan(2));
    while (!args.done()) {
      if (!stores && args.accept("WITHSCORES")) {
        with_scores = true;
      } else if (args.accept("LIMIT", 2)) {
        offset = args.integer();
        limit = args.integer();
      } else if (!direction && args.accept("REV")) {
        direction = Direction::Backwards;
      } else if (!by && args.accept("BYLEX")) {
        by = By::Name;
      } else if (!by && args.accept("BYSCORE")) {
        by = By::Score;
      } else {
        args.fail(errors::kSyntax);
      }
    }
    by = by.value_or(By::Rank);
    direction = direction.value_or(Direction::Forwards);
    args.require(limit == -1 || by != By::Rank,
                 {"ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX"});
    args.require(!with_scores || by != By::Name,
                 {"ERR syntax error, WITHSCORES not supported in combination with BYLEX"});
    if (Status parsed = args.finish(); !parsed) return parsed;

    const bool starts_high = direction == Direction::Backwards && by != By::Rank;
    Result<MemberRange> parsed = MemberRange::parse(*by, words[starts_high ? 1 : 0], words[starts_high ? 0 : 1]);
    if (!parsed) return parsed.error();
    range = *parsed;
    return {};
  }

  // Without a sign, a negative offset skips everything and a negative limit is none, as in Redis.
  IndexRange in(const SortedSetView& set) const {
    return part_of(range.in(set, *direction), *direction, by == By::Rank ? 0 : static_cast<std::size_t>(offset),
                   static_cast<std::size_t>(limit));
  }
};

Status reply_range(Call& call, RangeQuery query) {
  if (Status parsed = query.parse(call.words().subspan(2), false); !parsed) return parsed;
  Result<SortedSetView> set = call.view<SortedSet>(call.arg(1));
  if (!set) return set.error();
  const IndexRange range = query.in(*set);
  set->for_each(range, *query.direction, ScoredWriter(call.reply(), query.with_scores, range.count));
  return {};
}

Status zrange(Call& call) { return reply_range(call, {}); }

template <By Kind, Direction Order>
Status fixed_range(Call& call) {
  return reply_range(call, {Kind, Order});
}

constexpr Command range_read(std::string_view name, Status (*run)(Call&), std::string_view syntax,
                             std::string_view summary) {
  return {
      .name = name,
      .arity = at_least(4),
      .flags = Flag::ReadOnly | Flag::Brief,
      .acl = Acl::SortedSet,
      .keys = key_at(1, Access::Read),
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

constexpr Command kZRange =
    range_read("zrange", zrange, "key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count] [WITHSCORES]",
               "Returns the members between two ranks, scores or names.");
constexpr Command kZRevRange = range_read("zrevrange", fixed_range<By::Rank, Direction::Backwards>,
                                          "key start stop [WITHSCORES]", "ZRANGE with REV.");
constexpr Command kZRangeByScore = range_read("zrangebyscore", fixed_range<By::Score, Direction::Forwards>,
                                              "key min max [WITHSCORES] [LIMIT offset count]", "ZRANGE with BYSCORE.");
constexpr Command kZRevRangeByScore =
    range_read("zrevrangebyscore", fixed_range<By::Score, Direction::Backwards>,
               "key max min [WITHSCORES] [LIMIT offset count]", "ZRANGE with BYSCORE and REV.");
constexpr Command kZRangeByLex = range_read("zrangebylex", fixed_range<By::Name, Direction::Forwards>,
                                            "key min max [LIMIT offset count]", "ZRANGE with BYLEX.");
constexpr Command kZRevRangeByLex = range_read("zrevrangebylex", fixed_range<By::Name, Direction::Backwards>,
                                               "key max min [LIMIT offset count]", "ZRANGE with BYLEX and REV.");

// Among unequal scores, what lies between two names depends on how the set is stored.
void restate_by_rank(const Call& call, std::vector<std::string_view> words, IndexRange range) {
  const std::string first = std::to_string(range.count == 0 ? 1 : range.first);
  const std::string last = std::to_string(range.count == 0 ? 0 : range.end() - 1);
  words.insert(words.end(), {first, last});
  restate(call, words);
}

Status zrangestore(Call& call) {
  RangeQuery query;
  if (Status parsed = query.parse(call.words().subspan(3), true); !parsed) return parsed;
  Result<SortedSetView> source = call.view<SortedSet>(call.arg(2));
  if (!source) return source.error();

  DetachedValue result(call.keyspace().context());
  SortedSet copy = result.edit<SortedSet>();
  const IndexRange range = query.in(*source);
  source->for_each(range, Direction::Forwards, [&](const Scored& item) { copy.insert(item, Placement::Last); });
  Status stored = store_result(call, call.arg(1), result, copy.size(), {"zrangestore", 'z'});
  if (query.by == By::Name) restate_by_rank(call, {"ZRANGESTORE", call.arg(1), call.arg(2)}, range);
  return stored;
}

constexpr Command kZRangeStore{
    .name = "zrangestore",
    .arity = at_least(5),
    .flags = kGrowingWrite,
    .acl = Acl::SortedSet,
    .keys = {key_at(1, Access::Overwrite), key_at(2, Access::Read)},
    .run = zrangestore,
    .syntax = "destination source min max [BYSCORE|BYLEX] [REV] [LIMIT offset count]",
    .summary = "Stores the result of ZRANGE.",
};

template <By Kind>
Status count_range(Call& call) {
  Result<MemberRange> range = MemberRange::parse(Kind, call.arg(2), call.arg(3));
  if (!range) return range.error();
  Result<SortedSetView> set = call.view<SortedSet>(call.arg(1));
  return set ? call.reply().integer(range->in(*set).count) : set.error();
}

constexpr Command kZCount{
    .name = "zcount",
    .arity = exactly(4),
    .flags = kQuickRead,
    .acl = Acl::SortedSet,
    .keys = key_at(1, Access::Read),
    .run = count_range<By::Score>,
    .syntax = "key min max",
    .summary = "Counts the members between two scores.",
};
constexpr Command kZLexCount =
    kZCount.sibling("zlexcount", count_range<By::Name>, "Counts the members between two names.");

template <By Kind>
Status remove_range(Call& call) {
  Result<MemberRange> range = MemberRange::parse(Kind, call.arg(2), call.arg(3));
  if (!range) return range.error();
  Result<WriteKey> key = call.write<SortedSet>(call.arg(1));
  if (!key) return key.error();
  SortedSet set = key->edit<SortedSet>({call.command().name, 'z'});
  const IndexRange doomed = range->in(set.view());
  set.erase(doomed);
  if (Kind == By::Name) restate_by_rank(call, {"ZREMRANGEBYRANK", call.arg(1)}, doomed);
  return call.reply().integer(doomed.count);
}

constexpr Command kZRemRangeByScore{
    .name = "zremrangebyscore",
    .arity = exactly(4),
    .flags = Flag::Write,
    .acl = Acl::SortedSet,
    .keys = key_at(1, Access::Trim),
    .run = remove_range<By::Score>,
    .syntax = "key min max",
    .summary = "Removes the members between two scores.",
};
constexpr Command kZRemRangeByRank =
    kZRemRangeByScore.sibling("zremrangebyrank", remove_range<By::Rank>, "Removes the members between two ranks.")
        .with_syntax("key start stop");
constexpr Command kZRemRangeByLex =
    kZRemRangeByScore.sibling("zremrangebylex", remove_range<By::Name>, "Removes the members between two names.");

}  // namespace

Family sorted_set_range_commands() {
  return {"sorted-set",
          {kZRange, kZRevRange, kZRangeByScore, kZRevRangeByScore, kZRangeByLex, kZRevRangeByLex, kZRangeStore, kZCount,
           kZLexCount, kZRemRangeByScore, kZRemRangeByRank, kZRemRangeByLex}};
}

}  // namespace winnow
