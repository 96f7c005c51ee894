// Deleting the entries of streams by their ids.

#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/commands/stream_trim.h"

namespace winnow {
namespace {

constexpr Event kXDelEvent{"xdel", 't'};

// Returns whether there was such an entry.
bool delete_entry(Stream& stream, const StreamData& data, StreamId id) {
  return data.entries().find(id) && stream.change().erase(id);
}

Status xdel(Call& call) {
  Result<WriteKey> key = call.write<Stream>(call.arg(1));
  if (!key) return key.error();
  if (!key->exists()) return call.reply().integer(0);
  Args args = call.args_from(2);
  const std::vector<StreamId> ids = take_stream_ids(args, args.remaining());
  if (Status parsed = args.finish(); !parsed) return parsed;

  const StreamData& data = **key->view<Stream>();
  Stream stream = key->edit<Stream>(kXDelEvent);
  return call.reply().integer(std::ranges::count_if(ids, [&](StreamId id) { return delete_entry(stream, data, id); }));
}

constexpr Command deleting_command(std::string_view name, int words, Status (*run)(Call&), std::string_view syntax,
                                   std::string_view summary) {
  return {
      .name = name,
      .arity = at_least(words),
      .flags = kQuickWrite,
      .acl = Acl::Stream,
      .keys = key_at(1, Access::Trim),
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

constexpr Command kXDel = deleting_command("xdel", 3, xdel, "key id...", "Deletes entries.");

void restate_removal(const Call& call, const WriteKey& key, std::span<const StreamId> ids, bool affects_all_groups,
                     std::optional<std::string_view> group) {
  const StreamData* stream = *key.view<Stream>();
  if (affects_all_groups) restate_forgotten(call, key, ids);
  else if (group) restate_acknowledged(call, key.name(), *find_group(stream, *group), ids);
  std::vector<std::string> missing;
  for (const StreamId id : ids) {
    if (!stream->entries().find(id)) missing.emplace_back(StreamIdText(id).view());
  }
  restate_for_each(call, {"XDEL", key.name()}, missing);
}

// With a group, acknowledges each entry first, and leaves alone those that it does not have pending.
Status delete_entries(Call& call, Args args, std::optional<std::string_view> group) {
  Result<WriteKey> key = call.write<Stream>(call.arg(1));
  if (!key) return key.error();
  std::optional<References> references;
  Words id_words;
  while (!args.done()) {
    if (accept_references(args, references)) continue;
    args.require(args.accept("IDS", 1), errors::kSyntax);
    id_words =
        args.take(static_cast<std::size_t>(args.integer_at_least(1, {"ERR Number of IDs must be a positive integer"})),
                  {"ERR The `numids` parameter must match the number of arguments"});
  }
  args.require(!id_words.empty(), {"ERR IDS option is required"});
  if (Status parsed = args.finish(); !parsed) return parsed;

  constexpr int kMissing = -1;
  constexpr int kDeleted = 1;
  constexpr int kStillAwaited = 2;
  std::vector<int> outcomes(id_words.size(), kMissing);
  if (key->exists() && (!group || find_group(*key->view<Stream>(), *group) != nullptr)) {
    Args id_args(id_words);
    const std::vector<StreamId> ids = take_stream_ids(id_args, id_words.size());
    if (Status parsed = id_args.finish(); !parsed) return parsed;
    StreamData& data = edit_groups(*key);
    Stream stream = key->edit<Stream>(kXDelEvent);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (group && !find_by_name(data.groups, *group)->acknowledge(ids[i])) continue;
      if (!settle_references(data, ids[i], references.value_or(References::Kept))) outcomes[i] = kStillAwaited;
      else if (delete_entry(stream, data, ids[i]) || group) outcomes[i] = kDeleted;
    }
    if (is_journaled(call)) restate_removal(call, *key, ids, references == References::Deleted, group);
  }
  call.reply().array(outcomes.size());
  for (const int outcome : outcomes) call.reply().integer(outcome);
  return {};
}

Status xdelex(Call& call) { return delete_entries(call, call.args_from(2), std::nullopt); }

constexpr Command kXDelEx =
    deleting_command("xdelex", 5, xdelex, "key [KEEPREF|DELREF|ACKED] IDS numids id...",
                     "Deletes entries, with a say in what happens to those that groups still need.");

Status xackdel(Call& call) { return delete_entries(call, call.args_from(3), call.arg(2)); }

constexpr Command kXAckDel = deleting_command(
    "xackdel", 6, xackdel, "key group [KEEPREF|DELREF|ACKED] IDS numids id...", "XACK and then XDELEX.");

}  // namespace

Family stream_delete_commands() { return {"stream", {kXDel, kXDelEx, kXAckDel}}; }

}  // namespace winnow
