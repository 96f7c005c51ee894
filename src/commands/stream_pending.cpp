// Acknowledging, listing and claiming the entries that a group has pending.

#include "winnow/commands/families.h"
#include "winnow/commands/group_member.h"
#include "winnow/commands/streams.h"

namespace winnow {
namespace {

Status no_such_key_or_group(const Call& call) {
  return fail("NOGROUP No such key '{}' or consumer group '{}'", call.arg(1), call.arg(2));
}

bool has_group(const Call& call, const WriteKey& key) {
  return find_group(key.view<Stream>().value_or(nullptr), call.arg(2)) != nullptr;
}

Status xack(Call& call) {
  Result<WriteKey> key = call.write<Stream>(call.arg(1));
  if (!key) return key.error();
  if (!has_group(call, *key)) return call.reply().integer(0);
  Args args = call.args_from(3);
  const std::vector<StreamId> ids = take_stream_ids(args, args.remaining());
  if (Status parsed = args.finish(); !parsed) return parsed;

  const ConsumerGroup& before = *find_group(*key->view<Stream>(), call.arg(2));
  if (std::ranges::none_of(ids, [&](StreamId id) { return before.delivery_of(id).has_value(); }))
    return call.reply().integer(0);
  ConsumerGroup& group = *find_by_name(edit_groups(*key).groups, call.arg(2));
  return call.reply().integer(std::ranges::count_if(ids, [&](StreamId id) { return group.acknowledge(id); }));
}

constexpr Command kXAck{
    .name = "xack",
    .arity = at_least(4),
    .flags = kQuickWrite,
    .acl = Acl::Stream,
    .keys = key_at(1, Access::Update),
    .run = xack,
    .syntax = "key group id...",
    .summary = "Takes entries off a group's pending list.",
};

Done write_pending_summary(Reply reply, const ConsumerGroup& group) {
  const IdTree& pending = group.pending();
  reply.array(4);
  reply.integer(pending.size());
  for (const std::size_t rank : {std::size_t{0}, pending.size() - 1})
    pending.empty() ? reply.null() : write_id(reply, pending.id_at(rank));
  if (pending.empty()) return reply.null_array();
  return reply.counted_array([&] {
    std::size_t count = 0;
    for (const auto& [name, consumer] : group.consumers()) {
      if (consumer.pending.empty()) continue;
      reply.bulks(std::array{std::string(name), std::to_string(consumer.pending.size())});
      ++count;
    }
    return count;
  });
}

struct PendingQuery {
  Millis least_idle = 0;
  StreamId first;
  StreamId last;
  std::int64_t count = 0;
  std::optional<std::string_view> consumer;
};

Result<PendingQuery> parse_pending_query(Args args) {
  PendingQuery query;
  args.require(args.remaining() >= 3 && args.remaining() <= 6, errors::kSyntax);
  if (args.accept("IDLE")) query.least_idle = args.integer();
  args.require(args.remaining() >= 3, errors::kSyntax);
  Args range(args.take(2));
  query.count = args.integer();
  query.first = take_range_start(range);
  query.last = take_range_end(range);
  if (range.failed()) args.fail(range.finish());
  if (!args.done()) query.consumer = args.take(args.remaining())[0];
  return args.finish(query);
}

Status xpending(Call& call) {
  Result<PendingQuery> query = call.arg_count() == 3 ? PendingQuery() : parse_pending_query(call.args_from(3));
  if (!query) return query.error();
  Result<const StreamData*> stream = call.view<Stream>(call.arg(1));
  if (!stream) return stream.error();
  const ConsumerGroup* group = find_group(*stream, call.arg(2));
  if (group == nullptr) return no_such_key_or_group(call);
  Reply reply = call.reply();
  if (call.arg_count() == 3) return write_pending_summary(reply, *group);

  const Consumer* consumer = query->consumer ? find_by_name(group->consumers(), *query->consumer) : nullptr;
  if (query->count <= 0 || (query->consumer && consumer == nullptr)) return reply.array(0);
  return reply.counted_array([&] {
    std::size_t count = 0;
    const IdTree& pending = consumer != nullptr ? consumer->pending : group->pending();
    pending.visit_forwards(query->first, query->last, [&](StreamId id, std::string_view bytes) {
      const Delivery delivery = consumer != nullptr ? *group->delivery_of(id) : Delivery::in(bytes);
      const Millis idle = call.time().now() - delivery.time;
      if (idle < query->least_idle) return true;
      reply.array(4);
      write_id(reply, id);
      reply.field(delivery.owner->name).integer(idle);
      reply.integer(delivery.count);
      return std::cmp_less(++count, query->count);
    });
    return count;
  });
}

constexpr Command kXPending{
    .name = "xpending",
    .arity = at_least(3),
    .flags = Flag::ReadOnly,
    .acl = Acl::Stream,
    .keys = key_at(1, Access::Read),
    .run = xpending,
    .syntax = "key group [[IDLE min-idle-time] from to count [consumer]]",
    .summary = "Sums up or lists the entries that a group has delivered but not had acknowledged.",
};

struct ClaimOptions {
  Millis least_idle = 0;
  Millis time = 0;
  std::int64_t count = -1;  // Negative for one more than before.
  bool forces = false;
  bool returns_only_ids = false;
};

// Hands entries to the consumer that the command names.
class Claim {
 public:
  enum class Outcome : std::uint8_t { Claimed, Left, Deleted };

  Claim(const Call& call, WriteKey& key, const ClaimOptions& options)
      : call_(call), options_(options), member_(call, key, call.arg(2), call.arg(3)) {}

  const ConsumerGroup& group() const { return group_; }

  void move_group_to(StreamId last_delivered) {
    member_.change_group().last_delivered = last_delivered;
    restate_position(call_, call_.arg(1), group_);
  }

  Outcome try_to_take(StreamId id) {
    if (!stream_.entries().find(id)) {
      if (group_.delivery_of(id) && member_.change_group().acknowledge(id))
        restate_acknowledged(call_, call_.arg(1), group_, {&id, 1});
      return Outcome::Deleted;
    }
    const std::optional<Delivery> earlier = group_.delivery_of(id);
    if (earlier ? call_.time().now() - earlier->time < options_.least_idle : !options_.forces) return Outcome::Left;
    const Delivery old = earlier.value_or(Delivery{.count = 1});
    const std::int64_t next_count = options_.returns_only_ids ? old.count : old.one_more();
    member_.deliver(id, options_.time, options_.count >= 0 ? options_.count : next_count);
    member_.note_active(call_.time().now());
    taken_.push_back(id);
    return Outcome::Claimed;
  }

  // Writes the entries that were taken.
  Done finish(Reply reply) const {
    restate_deliveries(call_, call_.arg(1), group_, taken_);
    reply.array(taken_.size());
    for (const StreamId id : taken_)
      options_.returns_only_ids ? write_id(reply, id) : write_entry(reply, stream_, id, *stream_.entries().find(id));
    return {};
  }

 private:
  const Call& call_;
  const ClaimOptions& options_;
  GroupMember member_;
  const StreamData& stream_ = member_.stream();
  const ConsumerGroup& group_ = member_.group();
  std::vector<StreamId> taken_;
};

Status xclaim(Call& call) {
  Result<WriteKey> key = call.write<Stream>(call.arg(1));
  if (!key) return key.error();
  if (!has_group(call, *key)) return no_such_key_or_group(call);

  const Millis now = call.time().now();
  Args args = call.args_from(4);
  ClaimOptions options{.least_idle = args.integer({"ERR Invalid min-idle-time argument for XCLAIM"}), .time = now};
  std::vector<StreamId> ids;
  while (!args.done() && parse_stream_id(args.rest()[0])) ids.push_back(take_stream_id(args));
  StreamId last_id;
  const auto take_delivery_time = [&](std::int64_t time) { options.time = time >= 0 && time <= now ? time : now; };
  while (!args.done()) {
    if (args.accept("FORCE")) options.forces = true;
    else if (args.accept("JUSTID")) options.returns_only_ids = true;
    else if (args.accept("IDLE", 1))
      take_delivery_time(now - std::max<Millis>(args.integer({"ERR Invalid IDLE option argument for XCLAIM"}), 0));
    else if (args.accept("TIME", 1))
      take_delivery_time(call.time().from_unix(args.integer({"ERR Invalid TIME option argument for XCLAIM"})));
    else if (args.accept("RETRYCOUNT", 1))
      options.count = args.integer({"ERR Invalid RETRYCOUNT option argument for XCLAIM"});
    else if (args.accept("LASTID", 1)) last_id = take_stream_id(args);
    else args.fail(fail("ERR Unrecognized XCLAIM option '{}'", args.text()));
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  Claim claim(call, *key, options);
  if (last_id > claim.group().last_delivered) claim.move_group_to(last_id);
  for (const StreamId id : ids) claim.try_to_take(id);
  return claim.finish(call.reply());
}

constexpr Command kXClaim{
    .name = "xclaim",
    .arity = at_least(6),
    .flags = kQuickWrite,
    .acl = Acl::Stream,
    .keys = key_at(1, Access::Update),
    .run = xclaim,
    .syntax =
        "key group consumer min-idle-time id... [IDLE milliseconds] [TIME unix-time-milliseconds] [RETRYCOUNT count] "
        "[FORCE] [JUSTID] [LASTID id]",
    .summary = "Hands pending entries that have been idle long enough to another consumer.",
};

Status xautoclaim(Call& call) {
  constexpr std::int64_t kLooksForEach = 10;
  Args args = call.args_from(4);
  ClaimOptions options{.least_idle = args.integer({"ERR Invalid min-idle-time argument for XAUTOCLAIM"}),
                       .time = call.time().now()};
  const StreamId start = take_range_start(args);
  std::int64_t count = 100;
  while (!args.done()) {
    if (args.accept("COUNT", 1))
      count = args.integer_between(1, std::numeric_limits<std::int64_t>::max() / 16, {"ERR COUNT must be > 0"});
    else if (args.accept("JUSTID")) options.returns_only_ids = true;
    else args.fail(errors::kSyntax);
  }
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<WriteKey> key = call.write<Stream>(call.arg(1));
  if (!key) return key.error();
  if (!has_group(call, *key)) return no_such_key_or_group(call);

  Claim claim(call, *key, options);
  const IdTree& pending = claim.group().pending();
  std::vector<StreamId> deleted;
  std::size_t rank = pending.count_below(start);
  for (std::int64_t looks = count * kLooksForEach; looks > 0 && count > 0 && rank < pending.size(); --looks) {
    const StreamId id = pending.id_at(rank);
    const Claim::Outcome outcome = claim.try_to_take(id);
    if (outcome == Claim::Outcome::Deleted) deleted.push_back(id);
    else ++rank;
    if (outcome != Claim::Outcome::Left) --count;
  }

  Reply reply = call.reply();
  reply.array(3);
  write_id(reply, rank < pending.size() ? pending.id_at(rank) : StreamId());
  claim.finish(reply);
  reply.array(deleted.size());
  for (const StreamId id : deleted) write_id(reply, id);
  return {};
}

constexpr Command kXAutoClaim{
    .name = "xautoclaim",
    .arity = at_least(6),
    .flags = kQuickWrite,
    .acl = Acl::Stream,
    .keys = key_at(1, Access::Trim),
    .run = xautoclaim,
    .syntax = "key group consumer min-idle-time from [COUNT count] [JUSTID]",
    .summary = "XCLAIM for whichever entries qualify, with a cursor for the next call.",
};

}  // namespace

Family stream_pending_commands() { return {"stream", {kXAck, kXPending, kXClaim, kXAutoClaim}}; }

}  // namespace winnow
