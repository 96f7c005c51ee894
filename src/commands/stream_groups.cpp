#include "winnow/commands/families.h"
#include "winnow/commands/group_member.h"
#include "winnow/commands/streams.h"
#include "winnow/commands/subcommands.h"

namespace winnow {
namespace {

constexpr ErrorText kGroupNeedsStream{
    "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option "
    "to create an empty stream automatically."};

struct GroupOptions {
  bool makes_stream = false;
  std::optional<std::int64_t> entries_read;
};

Result<GroupOptions> parse_group_options(const Call& call, bool creates) {
  GroupOptions options;
  Args args = call.args_from(5);
  while (!args.done()) {
    if (creates && args.accept("MKSTREAM")) {
      options.makes_stream = true;
    } else if (args.accept("ENTRIESREAD", 1)) {
      const std::int64_t count = args.integer();
      args.require(count >= -1, {"ERR value for ENTRIESREAD must be positive or -1"});
      options.entries_read = count < 0 ? std::nullopt : std::optional(count);
    } else {
      args.fail(errors::bad_subcommand(call.words()));
    }
  }
  return args.finish(options);
}

void place_group(const StreamData& stream, ConsumerGroup& group, std::optional<StreamId> id,
                 const GroupOptions& options) {
  group.last_delivered = id.value_or(stream.last_id);
  group.entries_read = std::min(options.entries_read, std::optional(stream.entries_added));
}

Status xgroup_create(Call& call) {
  Result<GroupOptions> options = parse_group_options(call, true);
  if (!options) return options.error();
  Result<WriteKey> key = call.write<Stream>(call.arg(2));
  if (!key) return key.error();
  if (!key->exists() && !options->makes_stream) return kGroupNeedsStream;
  const std::optional<StreamId> id = parse_stream_id(call.arg(4));
  if (!id && call.arg(4) != "$") return kBadStreamId;
  if (find_group(key->view<Stream>().value_or(nullptr), call.arg(3)) != nullptr)
    return ErrorText{"BUSYGROUP Consumer Group name already exists"};

  Event event = group_event("xgroup-create");
  if (!key->exists()) event.effect = Event::Effect::Changed;
  StreamData& stream = key->edit<Stream>(event).change();
  place_group(stream, find_or_add(stream.groups, call.arg(3), stream.account), id, *options);
  return call.reply().ok();
}

// The key, if it holds a stream that has the group.
Result<WriteKey> open_group(const Call& call) {
  Result<WriteKey> key = call.write<Stream>(call.arg(2));
  if (!key) return key;
  if (!key->exists()) return kGroupNeedsStream;
  if (find_group(*key->view<Stream>(), call.arg(3)) == nullptr) return no_such_group(call.arg(2), call.arg(3));
  return key;
}

Status xgroup_setid(Call& call) {
  Result<GroupOptions> options = parse_group_options(call, false);
  if (!options) return options.error();
  Result<WriteKey> key = open_group(call);
  if (!key) return key.error();
  const std::string_view word = call.arg(4);
  const std::optional<StreamId> id = word == "-" ? StreamId() : word == "+" ? StreamId::last() : parse_stream_id(word);
  if (!id && word != "$") return kBadStreamId;

  StreamData& stream = key->edit<Stream>(group_event("xgroup-setid")).change();
  place_group(stream, *find_by_name(stream.groups, call.arg(3)), id, *options);
  return call.reply().ok();
}

Status xgroup_destroy(Call& call) {
  Result<WriteKey> key = call.write<Stream>(call.arg(2));
  if (!key) return key.error();
  if (!key->exists()) return kGroupNeedsStream;
  if (find_group(*key->view<Stream>(), call.arg(3)) == nullptr) return call.reply().integer(0);
  ByName<ConsumerGroup>& groups = key->edit<Stream>(group_event("xgroup-destroy")).change().groups;
  groups.erase(groups.find(call.arg(3)));
  return call.reply().integer(1);
}

const Consumer* named_consumer(const Call& call, const WriteKey& key) {
  return find_by_name(find_group(*key.view<Stream>(), call.arg(3))->consumers(), call.arg(4));
}

Status xgroup_createconsumer(Call& call) {
  Result<WriteKey> key = open_group(call);
  if (!key) return key.error();
  const bool is_new = named_consumer(call, *key) == nullptr;
  if (is_new) const GroupMember created(call, *key, call.arg(3), call.arg(4));
  return call.reply().boolean(is_new);
}

Status xgroup_delconsumer(Call& call) {
  Result<WriteKey> key = open_group(call);
  if (!key) return key.error();
  const Consumer* consumer = named_consumer(call, *key);
  if (consumer == nullptr) return call.reply().integer(0);
  call.reply().integer(consumer->pending.size());
  find_by_name(key->edit<Stream>(group_event("xgroup-delconsumer")).change().groups, call.arg(3))
      ->remove_consumer(call.arg(4));
  return {};
}

constexpr Command group_command(std::string_view name, Arity arity, Access access, Status (*run)(Call&),
                                std::string_view syntax, std::string_view summary) {
  return {
      .name = name,
      .arity = arity,
      .flags = access == Access::Insert ? kGrowingWrite : Flag::Write,
      .acl = Acl::Stream,
      .keys = key_at(2, access),
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

}  // namespace

Family stream_group_commands() {
  return {
      "stream",
      {
          parent_command("xgroup", "Manages consumer groups."),
          group_command("xgroup|create", at_least(5), Access::Insert, xgroup_create,
                        "key group (id|$) [MKSTREAM] [ENTRIESREAD entries-read]",
                        "Creates a group that reads after an id."),
          group_command("xgroup|setid", at_least(5), Access::Update, xgroup_setid,
                        "key group (id|$) [ENTRIESREAD entries-read]", "Moves a group to another id."),
          group_command("xgroup|destroy", exactly(4), Access::Trim, xgroup_destroy, "key group", "Deletes a group."),
          group_command("xgroup|createconsumer", exactly(5), Access::Insert, xgroup_createconsumer,
                        "key group consumer", "Adds a consumer to a group."),
          group_command("xgroup|delconsumer", exactly(5), Access::Trim, xgroup_delconsumer, "key group consumer",
                        "Deletes a consumer, and counts the entries that it had pending."),
          help_command("xgroup|help", Acl::Stream),
      }};
}

}  // namespace winnow
