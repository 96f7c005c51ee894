// Commands on single members of sorted sets.

#include <fmt/format.h>

#include <cmath>

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/commands/scores.h"

namespace winnow {

Status add_scored(Call& call, const AddOptions& options, Words members, std::size_t step,
                  std::span<const double> scores) {
  Result<WriteKey> key = call.write<SortedSet>(call.arg(1));
  if (!key) return key.error();
  SortedSet set = key->edit<SortedSet>({options.increments ? "zincr" : "zadd", 'z'});

  std::size_t counted = 0;
  std::optional<double> last_score;
  for_each_element(call, members, step, [&](std::size_t at) {
    set.update(members[at], [&](std::optional<double> old) -> std::optional<double> {
      if (old ? options.only_new : options.only_existing) return std::nullopt;
      const double score = options.increments && old ? *old + scores[at / step] : scores[at / step];
      if (old && ((options.only_higher && score <= *old) || (options.only_lower && score >= *old))) return std::nullopt;
      last_score = score;
      counted += !old || (options.counts_changed && score != *old) ? 1U : 0U;
      return std::isnan(score) ? std::nullopt : last_score;
    });
  });

  if (!options.increments) return call.reply().integer(counted);
  if (last_score && std::isnan(*last_score)) return ErrorText{"ERR resulting score is not a number (NaN)"};
  return call.reply().real_or_null(last_score);
}

namespace {

Status add_with_options(Call& call, AddOptions options) {
  Args args = call.args_from(2);
  // Options are words, and a score rarely is.
  while (!args.done() && !args.rest()[0].empty() && args.rest()[0][0] > '9') {
    if (args.accept("NX")) options.only_new = true;
    else if (args.accept("XX")) options.only_existing = true;
    else if (args.accept("GT")) options.only_higher = true;
    else if (args.accept("LT")) options.only_lower = true;
    else if (args.accept("CH")) options.counts_changed = true;
    else if (args.accept("INCR")) options.increments = true;
    else break;
  }
  const Words pairs = args.rest();
  if (pairs.empty() || pairs.size() % 2 != 0) return errors::kSyntax;
  if (options.only_new && options.only_existing)
    return ErrorText{"ERR XX and NX options at the same time are not compatible"};
  if (options.only_new + options.only_higher + options.only_lower > 1) {
    return ErrorText{"ERR GT, LT, and/or NX options at the same time are not compatible"};
  }
  if (options.increments && pairs.size() > 2)
    return ErrorText{"ERR INCR option supports a single increment-element pair"};

  fmt::basic_memory_buffer<double, 32> scores;
  for (std::size_t at = 0; at < pairs.size(); at += 2) {
    const std::optional<double> score = parse_double(pairs[at]);
    if (!score) return errors::kNotFloat;
    scores.push_back(*score);
  }
  return add_scored(call, options, pairs.subspan(1), 2, {scores.data(), scores.size()});
}

Status zadd(Call& call) { return add_with_options(call, {}); }

constexpr Command kZAdd{
    .name = "zadd",
    .arity = at_least(4),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::SortedSet,
    .keys = key_at(1, Access::Update),
    .element = -1,
    .run = zadd,
    .syntax = "key [NX|XX] [GT|LT] [CH] [INCR] (score member)...",
    .summary = "Adds members to a sorted set, or changes their scores.",
};

Status zincrby(Call& call) { return add_with_options(call, {.increments = true}); }

constexpr Command kZIncrBy{
    .name = "zincrby",
    .arity = exactly(4),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::SortedSet,
    .keys = key_at(1, Access::Modify),
    .element = 3,
    .run = zincrby,
    .syntax = "key amount member",
    .summary = "Adds to a member's score.",
};

Status zrem(Call& call) { return erase_elements<SortedSet>(call, {"zrem", 'z'}); }

constexpr Command kZRem{
    .name = "zrem",
    .arity = at_least(3),
    .flags = kQuickWrite,
    .acl = Acl::SortedSet,
    .keys = key_at(1, Access::Trim),
    .element = 2,
    .run = zrem,
    .syntax = "key member...",
    .summary = "Removes members from a sorted set.",
};

constexpr Command kZCard{
    .name = "zcard",
    .arity = exactly(2),
    .flags = kQuickRead,
    .acl = Acl::SortedSet,
    .keys = key_at(1, Access::Inspect),
    .run = reply_size<SortedSet>,
    .syntax = "key",
    .summary = "Counts a sorted set's members.",
};

constexpr Command member_read(std::string_view name, Arity arity, Status (*run)(Call&), std::string_view syntax,
                              std::string_view summary) {
  return {
      .name = name,
      .arity = arity,
      .flags = kQuickRead,
      .acl = Acl::SortedSet,
      .keys = key_at(1, Access::Read),
      .element = 2,
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

Status zscore(Call& call) {
  Result<SortedSetView> set = call.view<SortedSet>(call.arg(1));
  return set ? call.reply().real_or_null(set->score_of(call.arg(2))) : set.error();
}

constexpr Command kZScore = member_read("zscore", exactly(3), zscore, "key member", "Returns a member's score.");

Status zmscore(Call& call) {
  Result<SortedSetView> set = call.view<SortedSet>(call.arg(1));
  if (!set) return set.error();
  const Words members = call.words().subspan(2);
  Reply reply = call.reply();
  reply.array(members.size());
  for_each_element(call, members, 1, [&](std::size_t at) { reply.real_or_null(set->score_of(members[at])); });
  return {};
}

constexpr Command kZMScore =
    member_read("zmscore", at_least(3), zmscore, "key member...", "Returns the scores of several members.");

template <Direction From>
Status zrank(Call& call) {
  if (call.arg_count() > 4) return errors::wrong_arity(call.command().name);
  Args args = call.args_from(3);
  const bool with_score = args.accept("WITHSCORE");
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<SortedSetView> set = call.view<SortedSet>(call.arg(1));
  if (!set) return set.error();

  Reply reply = call.reply();
  const std::optional<SortedSetView::Standing> standing = set->standing_of(call.arg(2));
  if (!standing) return with_score ? reply.null_array() : reply.null();
  if (with_score) reply.array(2);
  reply.integer(From == Direction::Forwards ? standing->rank : set->size() - 1 - standing->rank);
  return with_score ? reply.real(standing->score) : Done();
}

constexpr Command kZRank = member_read("zrank", at_least(3), zrank<Direction::Forwards>, "key member [WITHSCORE]",
                                       "Returns a member's place, counted from the lowest score.");
constexpr Command kZRevRank =
    kZRank.sibling("zrevrank", zrank<Direction::Backwards>, "The same from the highest score.");

Status zrandmember(Call& call) {
  Result<Sample> sample = call.arg_count() > 2 ? Sample::parse(call.args_from(2), "WITHSCORES") : Sample();
  if (!sample) return sample.error();
  Result<SortedSetView> set = call.view<SortedSet>(call.arg(1));
  if (!set) return set.error();

  const auto draw = [&] { return set->at(call.engine().cache.random.below(set->size())); };
  if (call.arg_count() == 2) return set->size() == 0 ? call.reply().null() : call.reply().bulk(draw().member);
  return sample->take(
      call, set->size(), draw, [&](auto visit) { set->for_each(visit); },
      [](const Scored& item) { return item.member; },
      ScoredWriter(call.reply(), sample->with_values, sample->size_from(set->size())));
}

constexpr Command kZRandMember{
    .name = "zrandmember",
    .arity = at_least(2),
    .flags = Flag::ReadOnly,
    .acl = Acl::SortedSet,
    .keys = key_at(1, Access::Read),
    .run = zrandmember,
    .syntax = "key [count [WITHSCORES]]",
    .summary = "Returns random members. With a negative count they may repeat.",
};

}  // namespace

Family sorted_set_commands() {
  return {"sorted-set", {kZAdd, kZIncrBy, kZRem, kZCard, kZScore, kZMScore, kZRank, kZRevRank, kZRandMember}};
}

}  // namespace winnow
