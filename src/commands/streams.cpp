// Adding, listing, deleting and trimming the entries of streams.

#include "winnow/commands/streams.h"

#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr Event kXDelEvent{"xdel", 't'};

void restate_forgotten(const Call& call, const WriteKey& key, std::span<const StreamId> ids) {
  for (const auto& [name, group] : (*key.view<Stream>())->groups) restate_acknowledged(call, key.name(), group, ids);
}

struct Trim {
  std::optional<std::size_t> most_entries;
  std::optional<StreamId> lowest_id;
  bool is_rough = false;
  std::optional<std::int64_t> limit;
  std::optional<References> references;

  bool is_given() const { return most_entries || lowest_id; }

  bool accept(Args& args) {
    const bool by_length = args.accept("MAXLEN", 1);
    if (by_length || args.accept("MINID", 1)) {
      args.require(!is_given(), {"ERR syntax error, MAXLEN and MINID options at the same time are not compatible"});
      is_rough = !args.accept("=", 1) && args.accept("~", 1);
      if (by_length) most_entries = take_not_negative(args, {"ERR The MAXLEN argument must be >= 0."});
      else lowest_id = take_stream_id(args);
    } else if (args.accept("LIMIT", 1)) {
      limit = take_not_negative(args, {"ERR The LIMIT argument must be >= 0."});
    } else {
      return accept_references(args, references);
    }
    return true;
  }

  Status check(const Call& call, bool is_needed) {
    // Redis logs a rough trim as an exact one, but leaves its LIMIT in.
    if (call.keyspace().is_replaying && !is_rough) limit.reset();
    if (limit > 0 && !is_given())
      return ErrorText{"ERR syntax error, LIMIT cannot be used without specifying a trimming strategy"};
    if (is_needed && !is_given()) return ErrorText{"ERR syntax error, XTRIM must be called with a trimming strategy"};
    if (limit && !is_rough) return ErrorText{"ERR syntax error, LIMIT cannot be used without the special ~ option"};
    return {};
  }

  // Returns how many entries went.
  std::size_t apply(const Call& call, WriteKey& key) const {
    const StreamData& before = **key.view<Stream>();
    const std::size_t size = before.size();
    const std::size_t excess =
        most_entries ? size - std::min(size, *most_entries) : before.entries().count_below(*lowest_id);
    const auto node = static_cast<std::size_t>(
        std::clamp<std::int64_t>(call.engine().settings.values.stream_node_entries, 1, 10'000));
    std::size_t count = excess;
    if (is_rough && limit != 0) count = std::min(count, limit ? static_cast<std::size_t>(*limit) : 100 * node);
    if (count == 0) return 0;

    Stream stream = key.edit<Stream>({"xtrim", 't'});
    if (references.value_or(References::Kept) == References::Kept) {
      // Redis drops only whole nodes when it need not be exact.
      if (is_rough && count < size) count -= count % node;
      if (count > 0) stream.change().trim_first(count);
      if (is_journaled(call)) restate(call, {"XTRIM", key.name(), "MAXLEN", std::to_string(size - count)});
      return count;
    }
    std::vector<StreamId> doomed;
    before.entries().visit_forwards({}, StreamId::last(), [&](StreamId id, std::string_view /*body*/) {
      const bool is_spared = references == References::Respected && before.is_awaited(id);
      if (lowest_id <= id && lowest_id) return false;
      if (!is_spared) doomed.push_back(id);
      return doomed.size() < count && (!is_spared || before.is_read_by_all(id));
    });
    for (const StreamId id : doomed) {
      settle_references(stream.change(), id, *references);
      stream.change().trim(id);
    }
    if (is_journaled(call) && !doomed.empty()) restate_with_references(call, key, doomed);
    return doomed.size();
  }

 private:
  void restate_with_references(const Call& call, const WriteKey& key, std::span<const StreamId> gone) const {
    const StreamData& stream = **key.view<Stream>();
    const std::string size = std::to_string(stream.size());
    if (references == References::Deleted) restate_forgotten(call, key, gone);
    // No older command trims from the middle.
    if (stream.entries().count_below(gone.back()) > 0) restate(call, {"XTRIM", key.name(), "MAXLEN", size, "ACKED"});
    else restate(call, {"XTRIM", key.name(), "MAXLEN", size});
  }
  static std::int64_t take_not_negative(Args& args, ErrorText error) {
    const std::int64_t number = args.integer();
    args.require(number >= 0, error);
    return number;
  }
};

// XADD's id: "*", "time-*" or a whole one.
struct NewId {
  std::optional<std::uint64_t> time;
  std::optional<std::uint64_t> sequence;

  static NewId take(Args& args) {
    const std::string_view text = args.text();
    if (text == "*") return {};
    const bool has_sequence = !text.ends_with("-*");
    const std::optional<StreamId> id = parse_stream_id(text.substr(0, text.size() - (has_sequence ? 0 : 2)));
    args.require(id && (has_sequence || text.find('-') == text.size() - 2), kBadStreamId);
    return {id.value_or(StreamId()).time,
            has_sequence ? std::optional(id.value_or(StreamId()).sequence) : std::nullopt};
  }

  Result<StreamId> after(StreamId last, std::uint64_t now) const {
    const std::optional<StreamId> next = last.next();
    if (!next) return ErrorText{"ERR The stream has exhausted the last possible ID, unable to add more items"};
    if (!time) return std::max(*next, StreamId{now, 0});
    const StreamId id{*time, sequence.value_or(*time == last.time ? last.sequence + 1 : 0)};
    if (id <= last)
      return ErrorText{"ERR The ID specified in XADD is equal or smaller than the target stream top item"};
    return id;
  }
};

Status xadd(Call& call) {
  Trim trim;
  bool creates = true;
  Args args = call.args_from(2);
  while (!args.done() && args.rest()[0] != "*") {
    if (args.accept("NOMKSTREAM")) creates = false;
    else if (!trim.accept(args)) break;
  }
  const NewId new_id = args.done() ? NewId() : NewId::take(args);
  const Words fields = args.take(args.remaining());
  if (Status parsed = args.finish(); !parsed) return parsed;
  if (Status checked = trim.check(call, false); !checked) return checked;
  if (fields.empty() || fields.size() % 2 != 0) return errors::wrong_arity(call.command().name);
  if (new_id.time == 0U && new_id.sequence == 0U)
    return ErrorText{"ERR The ID specified in XADD must be greater than 0-0"};
  std::size_t bytes = 0;
  for (const std::string_view word : fields) bytes += word.size();
  if (bytes > kGiB) return ErrorText{"ERR Elements are too large to be stored"};

  Result<WriteKey> key = call.write<Stream>(call.arg(1));
  if (!key) return key.error();
  if (!key->exists() && !creates) return call.reply().null();
  const auto now = static_cast<std::uint64_t>(call.time().to_unix(call.time().now()));
  Result<StreamId> id = new_id.after(key->exists() ? (*key->view<Stream>())->last_id : StreamId(), now);
  if (!id) return id.error();

  key->edit<Stream>({"xadd", 't'}).change().append(*id, fields);
  if (is_journaled(call)) {
    const StreamIdText id_text(*id);
    std::vector<std::string_view> words = {"XADD", call.arg(1), id_text.view()};
    words.insert(words.end(), fields.begin(), fields.end());
    restate(call, words);
  }
  if (trim.is_given()) trim.apply(call, *key);
  return write_id(call.reply(), *id);
}

constexpr Command kXAdd{
    .name = "xadd",
    .arity = at_least(5),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::Stream,
    .keys = key_at(1, Access::Update),
    .run = xadd,
    .syntax =
        "key [NOMKSTREAM] [KEEPREF|DELREF|ACKED] [(MAXLEN|MINID) [=|~] threshold [LIMIT count]] (*|id) (field "
        "value)...",
    .summary = "Adds an entry to a stream, and optionally trims it.",
};

Status xtrim(Call& call) {
  Trim trim;
  Args args = call.args_from(2);
  while (trim.accept(args)) {
  }
  if (Status parsed = args.finish(); !parsed) return parsed;
  if (Status checked = trim.check(call, true); !checked) return checked;
  Result<WriteKey> key = call.write<Stream>(call.arg(1));
  if (!key) return key.error();
  return call.reply().integer(key->exists() ? trim.apply(call, *key) : 0);
}

constexpr Command kXTrim{
    .name = "xtrim",
    .arity = at_least(4),
    .flags = Flag::Write,
    .acl = Acl::Stream,
    .keys = key_at(1, Access::Trim),
    .run = xtrim,
    .syntax = "key (MAXLEN|MINID) [=|~] threshold [LIMIT count] [KEEPREF|DELREF|ACKED]",
    .summary = "Removes a stream's oldest entries.",
};

Status xlen(Call& call) {
  Result<const StreamData*> stream = call.view<Stream>(call.arg(1));
  if (!stream) return stream.error();
  return call.reply().integer(*stream == nullptr ? 0 : (*stream)->size());
}

constexpr Command kXLen{
    .name = "xlen",
    .arity = exactly(2),
    .flags = kQuickRead,
    .acl = Acl::Stream,
    .keys = key_at(1, Access::Inspect),
    .run = xlen,
    .syntax = "key",
    .summary = "Counts a stream's entries.",
};

template <Direction Order>
Status xrange(Call& call) {
  const std::array bounds = {call.arg(Order == Direction::Forwards ? 2 : 3),
                             call.arg(Order == Direction::Forwards ? 3 : 2)};
  Args range(bounds);
  const StreamId first = take_range_start(range);
  const StreamId last = take_range_end(range);
  if (Status parsed = range.finish(); !parsed) return parsed;
  Args args = call.args_from(4);
  std::int64_t count = std::numeric_limits<std::int64_t>::max();
  while (args.accept("COUNT", 1)) count = args.integer();
  if (Status parsed = args.finish(); !parsed) return parsed;

  Result<const StreamData*> stream = call.view<Stream>(call.arg(1));
  if (!stream) return stream.error();
  if (*stream == nullptr) return call.reply().array(0);
  if (count <= 0) return call.reply().null_array();
  return write_entries(call.reply(), **stream, first, last, static_cast<std::size_t>(count), Order);
}

constexpr Command kXRange{
    .name = "xrange",
    .arity = at_least(4),
    .flags = Flag::ReadOnly,
    .acl = Acl::Stream,
    .keys = key_at(1, Access::Read),
    .run = xrange<Direction::Forwards>,
    .syntax = "key from to [COUNT count]",
    .summary = "Returns the entries between two ids.",
};
constexpr Command kXRevRange =
    kXRange.sibling("xrevrange", xrange<Direction::Backwards>, "The same from the higher id to the lower.");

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

void restate_deletion(const Call& call, const WriteKey& key, std::span<const StreamId> ids, bool affects_all_groups,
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
    if (is_journaled(call)) restate_deletion(call, *key, ids, references == References::Deleted, group);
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

Status xsetid(Call& call) {
  Args args = call.args_from(2);
  const StreamId id = take_stream_id(args);
  std::optional<std::int64_t> added;
  StreamId deleted;
  while (!args.done()) {
    if (args.accept("ENTRIESADDED", 1)) {
      added = args.integer();
      args.require(added >= 0, {"ERR entries_added must be positive"});
    } else {
      args.require(args.accept("MAXDELETEDID", 1), errors::kSyntax);
      deleted = take_stream_id(args);
      args.require(deleted <= id, {"ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id"});
    }
  }
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<WriteKey> key = call.write<Stream>(call.arg(1));
  if (!key) return key.error();
  if (!key->exists()) return errors::kNoSuchKey;

  const StreamData& before = **key->view<Stream>();
  if (id < before.highest_deleted_id)
    return ErrorText{"ERR The ID specified in XSETID is smaller than current max_deleted_entry_id"};
  if (id < before.last_entry_id())
    return ErrorText{"ERR The ID specified in XSETID is smaller than the target stream top item"};
  if (added && std::cmp_less(*added, before.size())) {
    return ErrorText{"ERR The entries_added specified in XSETID is smaller than the target stream length"};
  }
  StreamData& stream = key->edit<Stream>(group_event("xsetid")).change();
  stream.last_id = id;
  stream.entries_added = added.value_or(stream.entries_added);
  if (!deleted.is_zero()) stream.highest_deleted_id = deleted;
  return call.reply().ok();
}

constexpr Command kXSetId{
    .name = "xsetid",
    .arity = at_least(3),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::Stream,
    .keys = key_at(1, Access::Update),
    .run = xsetid,
    .syntax = "key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]",
    .summary = "Sets a stream's last id and counters.",
};

}  // namespace

Family stream_commands() {
  return {"stream", {kXAdd, kXLen, kXRange, kXRevRange, kXTrim, kXDel, kXDelEx, kXAckDel, kXSetId}};
}

}  // namespace winnow
