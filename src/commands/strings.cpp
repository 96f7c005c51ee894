// Reading strings, and changing them in part.

#include "winnow/commands/deadlines.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/commands/ranges.h"
#include "winnow/commands/string_growth.h"

namespace winnow {
namespace {

[[gnu::flatten]] Status get(Call& call) {
  Result<std::optional<std::string_view>> text = call.read<String>(call.arg(1));
  if (!text) return text.error();
  return call.reply_with_stored(*text);
}

constexpr Command kGet{
    .name = "get",
    .arity = exactly(2),
    .flags = kQuickRead,
    .acl = Acl::String,
    .keys = key_at(1, Access::Read),
    .run = get,
    .syntax = "key",
    .summary = "Returns a key's string.",
};

Status mget(Call& call) {
  Reply reply = call.reply();
  reply.array(call.arg_count() - 1);
  call.for_each_key(call.words().subspan(1), 1, [&](const Key& key, std::size_t /*index*/) {
    const Entry* entry = call.read(key);
    if (entry != nullptr && entry->type() == Type::String) call.reply_with_stored(String::view(entry->value()));
    else reply.null();
  });
  return {};
}

constexpr Command kMGet{
    .name = "mget",
    .arity = at_least(2),
    .flags = kQuickRead,
    .acl = Acl::String,
    .keys = keys_from(1, Access::Read),
    .run = mget,
    .syntax = "key...",
    .summary = "Returns the strings of several keys, with a null for each key that holds none.",
};

Status getdel(Call& call) {
  Result<WriteKey> key = call.write<String>(call.arg(1), Lookup::Counted);
  if (!key) return key.error();
  call.reply_with_stored(key->view<String>());
  if (key->exists()) key->erase(events::kDel);
  return {};
}

constexpr Command kGetDel{
    .name = "getdel",
    .arity = exactly(2),
    .flags = kQuickWrite,
    .acl = Acl::String,
    .keys = key_at(1, Access::Take),
    .run = getdel,
    .syntax = "key",
    .summary = "Returns a key's string and deletes the key.",
};

Status getex(Call& call) {
  Args args = call.args_from(2);
  TtlOption ttl("PERSIST");
  while (ttl.accept(args)) {
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  Result<WriteKey> key = call.write<String>(call.arg(1), Lookup::Counted);
  if (!key) return key.error();
  if (!key->exists()) return call.reply().null();
  Result<Millis> deadline = ttl.deadline(call, call.arg(1));
  if (!deadline) return deadline.error();

  call.reply_with_stored(key->view<String>());
  if (ttl.has_time()) expire_or_delete(call, *key, *deadline);
  else if (ttl.has_alternative() && key->deadline() != kNoDeadline) {
    key->persist();
    restate_deadline(call, *key);
  }
  return {};
}

constexpr Command kGetEx{
    .name = "getex",
    .arity = at_least(2),
    .flags = kQuickWrite,
    .acl = Acl::String,
    .keys = key_at(1, Access::Modify),
    .run = getex,
    .syntax = "key [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|PERSIST]",
    .summary = "Returns a key's string, and sets or removes its TTL.",
};

Status string_length(Call& call) {
  Result<std::optional<std::string_view>> text = call.read<String>(call.arg(1));
  if (!text) return text.error();
  return call.reply().integer(text->value_or("").size());
}

constexpr Command kStrLen{
    .name = "strlen",
    .arity = exactly(2),
    .flags = kQuickRead,
    .acl = Acl::String,
    .keys = key_at(1, Access::Inspect),
    .run = string_length,
    .syntax = "key",
    .summary = "Returns the length of a key's string in bytes.",
};

Status getrange(Call& call) {
  Args args = call.args_from(2);
  const std::int64_t start = args.integer();
  const std::int64_t end = args.integer();
  if (Status parsed = args.finish(); !parsed) return parsed;

  Result<std::optional<std::string_view>> found = call.read<String>(call.arg(1));
  if (!found) return found.error();
  const std::string_view text = found->value_or("");
  const IndexRange range = byte_range(start, end, text.size());
  return call.reply().bulk(text.substr(range.first, range.count));
}

constexpr Command kGetRange{
    .name = "getrange",
    .arity = exactly(4),
    .flags = Flag::ReadOnly | Flag::Brief,
    .acl = Acl::String,
    .keys = key_at(1, Access::Read),
    .run = getrange,
    .syntax = "key start end",
    .summary = "Returns part of a key's string.",
};

constexpr Command kSubStr = kGetRange.renamed("substr", "An older name for GETRANGE.");

Status write_part(Call& call, WriteKey& key, std::size_t offset, std::string_view text, const Event& event) {
  if (!fits_in_string(call, offset + text.size())) return kStringTooLong;
  auto string = key.edit<String>(event);
  string.write_at(offset, text);
  return call.reply().integer(string.size());
}

constexpr Event kAppendEvent{"append", '$'};

Status append(Call& call) {
  Result<WriteKey> key = call.write<String>(call.arg(1));
  if (!key) return key.error();
  if (const auto text = key->view<String>()) return write_part(call, *key, text->size(), call.arg(2), kAppendEvent);
  key->assign(call.arg(2), kNoDeadline, kAppendEvent);
  return call.reply().integer(call.arg(2).size());
}

std::size_t append_growth(Call& call) { return growth_by_writing(call, std::nullopt, call.arg(2).size()); }

constexpr Command kAppend{
    .name = "append",
    .arity = exactly(3),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::String,
    .keys = key_at(1, Access::Insert),
    .run = append,
    .growth = append_growth,
    .syntax = "key value",
    .summary = "Adds to the end of a key's string, creating the key if need be.",
};

Status setrange(Call& call) {
  const std::optional<std::int64_t> offset = parse_integer(call.arg(2));
  if (!offset) return errors::kNotInteger;
  if (*offset < 0) return ErrorText{"ERR offset is out of range"};

  Result<WriteKey> key = call.write<String>(call.arg(1));
  if (!key) return key.error();
  if (call.arg(3).empty()) return call.reply().integer(key->view<String>().value_or("").size());
  return write_part(call, *key, static_cast<std::size_t>(*offset), call.arg(3), {"setrange", '$'});
}

std::size_t setrange_growth(Call& call) {
  const std::int64_t offset = parse_integer(call.arg(2)).value_or(-1);
  return offset < 0 ? 0 : growth_by_writing(call, offset, call.arg(3).size());
}

constexpr Command kSetRange{
    .name = "setrange",
    .arity = exactly(4),
    .flags = kGrowingWrite,
    .acl = Acl::String,
    .keys = key_at(1, Access::Update),
    .run = setrange,
    .growth = setrange_growth,
    .syntax = "key offset value",
    .summary = "Overwrites part of a key's string, padding it with zero bytes if need be.",
};

}  // namespace

Family string_commands() {
  return {"string", {kGet, kMGet, kGetDel, kGetEx, kStrLen, kGetRange, kSubStr, kAppend, kSetRange}};
}

}  // namespace winnow
