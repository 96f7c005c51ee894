// Following streams, alone or in a group.

#include "winnow/commands/blocking.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/commands/group_member.h"
#include "winnow/commands/streams.h"

namespace winnow {
namespace {

struct ReadOptions {
  std::optional<Nanos> deadline;
  std::size_t count = std::numeric_limits<std::size_t>::max();
  std::optional<std::string_view> group;
  std::string_view consumer;
  bool needs_acknowledgement = true;
  Words keys;
  Words ids;
};

Result<ReadOptions> parse_read_options(const Call& call, bool is_for_group) {
  ReadOptions options;
  Args args = call.args_from(1);
  const auto require_group = [&](std::string_view option) {
    if (!is_for_group)
      args.fail(fail("ERR The {} option is only supported by XREADGROUP. You called XREAD instead.", option));
  };
  while (!args.done()) {
    if (args.accept("BLOCK", 1)) {
      options.deadline = take_wait_deadline(call, args);
    } else if (args.accept("COUNT", 1)) {
      const std::int64_t count = args.integer();
      options.count = count > 0 ? static_cast<std::size_t>(count) : ReadOptions().count;
    } else if (args.accept("GROUP", 2)) {
      require_group("GROUP");
      options.group = args.text();
      options.consumer = args.text();
    } else if (args.accept("NOACK")) {
      require_group("NOACK");
      options.needs_acknowledgement = false;
    } else {
      args.require(args.accept("STREAMS", 1), errors::kSyntax);
      if (args.remaining() % 2 != 0) {
        args.fail(fail("ERR Unbalanced '{}' list of streams: for each stream key an ID{} must be specified.",
                       call.command().name, is_for_group ? " or '>'" : ", '+', or '$'"));
      }
      options.keys = args.take(args.remaining() / 2);
      options.ids = args.take(args.remaining());
    }
  }
  args.require(!options.keys.empty(), errors::kSyntax);
  args.require(!is_for_group || options.group, {"ERR Missing GROUP option for XREADGROUP"});
  return args.finish(options);
}

// The id after which to read. For a group's new entries it is StreamId::last().
Result<StreamId> parse_position(const Call& call, const ReadOptions& options, std::size_t index) {
  Result<const StreamData*> found = call.view<Stream>(options.keys[index]);
  if (!found) return found.error();
  const StreamData* stream = *found;
  if (options.group && find_group(stream, *options.group) == nullptr) {
    return fail("NOGROUP No such key '{}' or consumer group '{}' in XREADGROUP with GROUP option", options.keys[index],
                *options.group);
  }

  const std::string_view word = options.ids[index];
  if (word == ">") {
    if (options.group) return StreamId::last();
    return ErrorText{
        "ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option."};
  }
  if (word != "$" && word != "+") {
    const std::optional<StreamId> id = parse_stream_id(word);
    return id ? Result<StreamId>(*id) : kBadStreamId;
  }
  if (options.group) {
    return fail(
        "ERR The {0} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by "
        "specifying a proper ID, or use the > ID to get new messages. The {0} ID would just return an empty result "
        "set.",
        word);
  }
  if (stream == nullptr) return StreamId();
  return word == "$" ? stream->last_id : stream->last_entry_id().previous().value_or(StreamId());
}

std::size_t deliver_new(const Call& call, const ReadOptions& options, GroupMember& member,
                        std::vector<StreamId>& delivered) {
  const StreamData& stream = member.stream();
  ConsumerGroup& group = member.change_group();
  std::size_t count = 0;
  const auto deliver = [&](StreamId id, std::string_view body) {
    write_entry(call.reply(), stream, id, body);
    stream.mark_read(group, id);
    if (options.needs_acknowledgement) {
      member.deliver(id, call.time().now(), 1);
      member.note_active(call.time().now());
      if (is_journaled(call)) delivered.push_back(id);
    }
    return ++count < options.count;
  };
  stream.entries().visit_forwards(*group.last_delivered.next(), StreamId::last(), deliver);
  return count;
}

std::size_t deliver_again(const Call& call, const ReadOptions& options, GroupMember& member, StreamId after,
                          std::vector<StreamId>& delivered) {
  const StreamData& stream = member.stream();
  Reply reply = call.reply();
  std::size_t count = 0;
  member.consumer().pending.visit_forwards(
      *after.next(), StreamId::last(), [&](StreamId id, std::string_view /*none*/) {
        if (const std::optional<std::string_view> body = stream.entries().find(id)) {
          write_entry(reply, stream, id, *body);
          member.deliver(id, call.time().now(), member.group().delivery_of(id)->one_more());
          if (is_journaled(call)) delivered.push_back(id);
        } else {
          reply.array(2);
          write_id(reply, id);
          reply.null_array();
        }
        return ++count < options.count;
      });
  return count;
}

// Both return whether they wrote the stream's part of the reply.
bool read_as_consumer(const Call& call, const ReadOptions& options, std::string_view name, StreamId after) {
  WriteKey key = call.write(call.key(name));
  GroupMember member(call, key, *options.group, options.consumer);
  const ConsumerGroup& group = member.group();
  const bool wants_new = after == StreamId::last();
  if (wants_new && member.stream().last_entry_id() <= group.last_delivered) return false;

  call.reply().labelled(name);
  std::vector<StreamId> delivered;
  call.reply().counted_array([&] {
    return wants_new ? deliver_new(call, options, member, delivered)
                     : deliver_again(call, options, member, after, delivered);
  });
  restate_deliveries(call, name, group, delivered);
  if (wants_new) restate_position(call, name, group);
  return true;
}

bool read_alone(const Call& call, const ReadOptions& options, std::string_view name, StreamId after) {
  const Entry* entry = call.find(call.key(name));
  if (entry == nullptr || Stream::view(entry->value())->last_entry_id() <= after) return false;
  call.reply().labelled(name);
  write_entries(call.reply(), *Stream::view(entry->value()), *after.next(), StreamId::last(), options.count,
                Direction::Forwards);
  return true;
}

template <bool IsForGroup>
Status xread(Call& call) {
  Result<ReadOptions> options = parse_read_options(call, IsForGroup);
  if (!options) return options.error();
  std::vector<StreamId> positions;
  for (std::size_t i = 0; i < options->keys.size(); ++i) {
    Result<StreamId> position = parse_position(call, *options, i);
    if (!position) return position.error();
    positions.push_back(*position);
  }

  std::size_t served = 0;
  const auto read_all = [&] {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      served += (IsForGroup ? read_as_consumer : read_alone)(call, *options, options->keys[i], positions[i]) ? 1U : 0U;
    }
    return served;
  };
  call.reply().counted(read_all,
                       [&](std::size_t count) { return count > 0 ? call.reply().labelled_values(count) : Done(); });
  if (served > 0) return {};
  if (!options->deadline) return call.reply().null_array();

  // One entry wakes all of a group's consumers, and most of them just go on waiting.
  if (call.place() == Call::Place::Again) return {};
  Wait wait = wait_for_keys(call, options->keys, Type::Stream, *options->deadline);
  wait.is_told_of_deletion = IsForGroup;
  // "$" and "+" mean what they meant when the wait began.
  for (std::size_t i = 0; !IsForGroup && i < positions.size(); ++i) {
    wait.words[wait.words.size() - positions.size() + i] = StreamIdText(positions[i]).view();
  }
  return block(call, std::move(wait));
}

constexpr Command kXRead{
    .name = "xread",
    .arity = at_least(4),
    .flags = Flag::ReadOnly | Flag::Blocking,
    .acl = Acl::Stream,
    .keys = first_half_after("STREAMS", 1, Access::Read),
    .run = xread<false>,
    .syntax = "[COUNT count] [BLOCK milliseconds] STREAMS (key... id...)",
    .summary = "Returns the entries after an id in each stream, optionally waiting for one.",
};

constexpr Command kXReadGroup{
    .name = "xreadgroup",
    .arity = at_least(7),
    .flags = Flag::Write | Flag::Blocking,
    .acl = Acl::Stream,
    .keys = first_half_after("STREAMS", 1, Access::Read),
    .run = xread<true>,
    .syntax = "GROUP (group consumer) [COUNT count] [BLOCK milliseconds] [NOACK] STREAMS (key... id...)",
    .summary = "Delivers a group's new entries to a consumer, or with an id, those that it has pending.",
};

}  // namespace

Family stream_read_commands() { return {"stream", {kXRead, kXReadGroup}}; }

}  // namespace winnow
