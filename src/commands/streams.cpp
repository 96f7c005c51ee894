// Adding, listing and trimming the entries of streams.

#include "winnow/commands/streams.h"

#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/commands/stream_trim.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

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

Family stream_commands() { return {"stream", {kXAdd, kXLen, kXRange, kXRevRange, kXTrim, kXSetId}}; }

}  // namespace winnow
