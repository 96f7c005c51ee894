#include "winnow/commands/families.h"
#include "winnow/commands/streams.h"
#include "winnow/commands/subcommands.h"

namespace winnow {
namespace {

Result<const StreamData*> existing_stream(const Call& call) {
  Result<const StreamData*> stream = call.view<Stream>(call.arg(2));
  if (stream && *stream == nullptr) return errors::kNoSuchKey;
  return stream;
}

// Three pairs of a map.
void write_group_position(Reply reply, const StreamData& stream, const ConsumerGroup& group) {
  const auto write_if_known = [&](std::optional<std::int64_t> count) {
    return count ? reply.integer(*count) : reply.null();
  };
  write_id(reply.field("last-delivered-id"), group.last_delivered);
  reply.field("entries-read");
  write_if_known(group.entries_read);
  reply.field("lag");
  write_if_known(stream.lag_of(group));
}

Status xinfo_groups(Call& call) {
  Result<const StreamData*> stream = existing_stream(call);
  if (!stream) return stream.error();
  Reply reply = call.reply();
  reply.array((*stream)->groups.size());
  for (const auto& [name, group] : (*stream)->groups) {
    reply.map(6);
    reply.field("name").bulk(name);
    reply.field("consumers").integer(group.consumers().size());
    reply.field("pending").integer(group.pending().size());
    write_group_position(reply, **stream, group);
  }
  return {};
}

Status xinfo_consumers(Call& call) {
  Result<const StreamData*> stream = existing_stream(call);
  if (!stream) return stream.error();
  const ConsumerGroup* group = find_group(*stream, call.arg(3));
  if (group == nullptr) return no_such_group(call.arg(2), call.arg(3));
  Reply reply = call.reply();
  reply.array(group->consumers().size());
  for (const auto& [name, consumer] : group->consumers()) {
    reply.map(4);
    reply.field("name").bulk(name);
    reply.field("pending").integer(consumer.pending.size());
    reply.field("idle").integer(call.time().now() - consumer.seen);
    reply.field("inactive").integer(consumer.active ? call.time().now() - *consumer.active : -1);
  }
  return {};
}

// Two pairs of a map: of the group's pending entries, or of one consumer's.
void write_pending(const Call& call, const ConsumerGroup& group, const Consumer* consumer, std::size_t most) {
  const IdTree& pending = consumer != nullptr ? consumer->pending : group.pending();
  std::size_t left = std::min(most, pending.size());
  Reply reply = call.reply();
  reply.field("pel-count").integer(pending.size());
  reply.field("pending").array(left);
  pending.visit_forwards({}, StreamId::last(), [&](StreamId id, std::string_view /*bytes*/) {
    const Delivery delivery = *group.delivery_of(id);
    reply.array(consumer != nullptr ? 3 : 4);
    write_id(reply, id);
    if (consumer == nullptr) reply.bulk(delivery.owner->name);
    reply.integer(call.time().to_unix(delivery.time));
    reply.integer(delivery.count);
    return --left > 0;
  });
}

void write_whole_group(const Call& call, const StreamData& stream, const ConsumerGroup& group, std::size_t most) {
  Reply reply = call.reply();
  reply.map(7);
  reply.field("name").bulk(group.name);
  write_group_position(reply, stream, group);
  write_pending(call, group, nullptr, most);
  reply.field("consumers").array(group.consumers().size());
  for (const auto& [name, consumer] : group.consumers()) {
    reply.map(5);
    reply.field("name").bulk(name);
    reply.field("seen-time").integer(call.time().to_unix(consumer.seen));
    reply.field("active-time").integer(consumer.active ? call.time().to_unix(*consumer.active) : -1);
    write_pending(call, group, &consumer, most);
  }
}

Status xinfo_stream(Call& call) {
  Result<const StreamData*> found = existing_stream(call);
  if (!found) return found.error();
  Args args = call.args_from(3);
  const bool in_full = args.accept("FULL");
  const std::int64_t count = in_full && args.remaining() == 2 && args.accept("COUNT") ? args.integer() : -1;
  if (!args.done()) return errors::bad_subcommand(call.words());
  if (Status parsed = args.finish(); !parsed) return parsed;
  const std::size_t most = count < 0    ? 10
                           : count == 0 ? std::numeric_limits<std::size_t>::max()
                                        : static_cast<std::size_t>(count);

  const StreamData& stream = **found;
  Reply reply = call.reply();
  reply.map(in_full ? 9 : 10);
  reply.field("length").integer(stream.size());
  reply.field("radix-tree-keys").integer(stream.entries().tree().leaf_count());
  reply.field("radix-tree-nodes").integer(stream.entries().tree().node_count() + 1);
  write_id(reply.field("last-generated-id"), stream.last_id);
  write_id(reply.field("max-deleted-entry-id"), stream.highest_deleted_id);
  reply.field("entries-added").integer(stream.entries_added);
  write_id(reply.field("recorded-first-entry-id"), stream.first_id());
  if (in_full) {
    write_entries(reply.field("entries"), stream, {}, StreamId::last(), most, Direction::Forwards);
    reply.field("groups").array(stream.groups.size());
    for (const auto& [name, group] : stream.groups) write_whole_group(call, stream, group, most);
    return {};
  }
  reply.field("groups").integer(stream.groups.size());
  for (const auto& [name, id] :
       {std::pair("first-entry", stream.first_id()), std::pair("last-entry", stream.last_entry_id())}) {
    const std::optional<std::string_view> body = stream.entries().find(id);
    body ? write_entry(reply.field(name), stream, id, *body) : reply.field(name).null();
  }
  return {};
}

constexpr Command stream_report(std::string_view name, Arity arity, Status (*run)(Call&), std::string_view syntax,
                                std::string_view summary) {
  return {
      .name = name,
      .arity = arity,
      .flags = Flag::ReadOnly,
      .acl = Acl::Stream,
      .keys = key_at(2, Access::Read),
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

}  // namespace

Family stream_info_commands() {
  return {
      "stream",
      {
          parent_command("xinfo", "Describes streams."),
          stream_report("xinfo|stream", at_least(3), xinfo_stream, "key [FULL [COUNT count]]", "Describes a stream."),
          stream_report("xinfo|groups", exactly(3), xinfo_groups, "key", "Describes a stream's groups."),
          stream_report("xinfo|consumers", exactly(4), xinfo_consumers, "key group", "Describes a group's consumers."),
          help_command("xinfo|help", Acl::Stream),
      }};
}

}  // namespace winnow
