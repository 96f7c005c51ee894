// Commands on keys of any type.

#include "winnow/commands/database_index.h"
#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr ErrorText kSameObject{"ERR source and destination objects are the same"};

template <typename Test>
Status count_keys(Call& call, Test counts) {
  std::size_t count = 0;
  call.for_each_key(call.words().subspan(1), 1, [&](const Key& key, std::size_t /*index*/) {
    if (counts(key)) ++count;
  });
  return call.reply().integer(count);
}

Status del(Call& call) {
  return count_keys(call, [&](const Key& name) {
    WriteKey key = call.write(name);
    if (!key.exists()) {
      // A larger cache might have held it.
      call.keyspace().traffic.note_write(call.database(), name, nullptr);
      return false;
    }
    key.erase(events::kDel);
    return true;
  });
}

constexpr Command kDel{
    .name = "del",
    .arity = at_least(2),
    .flags = Flag::Write | Flag::Brief,
    .acl = Acl::Keyspace,
    .keys = keys_from(1, Access::Remove),
    .run = del,
    .syntax = "key...",
    .summary = "Deletes keys.",
};

constexpr Command kUnlink{
    .name = "unlink",
    .arity = at_least(2),
    .flags = kQuickWrite,
    .acl = Acl::Keyspace,
    .keys = keys_from(1, Access::Remove),
    .run = del,
    .syntax = "key...",
    .summary = "The same as DEL.",
};

Status exists(Call& call) {
  return count_keys(call, [&](const Key& key) { return call.inspect(key) != nullptr; });
}

constexpr Command kExists{
    .name = "exists",
    .arity = at_least(2),
    .flags = kQuickRead,
    .acl = Acl::Keyspace,
    .keys = keys_from(1, Access::Inspect),
    .run = exists,
    .syntax = "key...",
    .summary = "Counts how many of the keys exist.",
};

Status touch(Call& call) {
  // This is the one use that counts even after CLIENT NO-TOUCH.
  const bool no_touch = std::exchange(call.client().no_touch, false);
  Status status = count_keys(call, [&](const Key& key) { return call.read(key) != nullptr; });
  call.client().no_touch = no_touch;
  return status;
}

constexpr Command kTouch{
    .name = "touch",
    .arity = at_least(2),
    .flags = kQuickRead,
    .acl = Acl::Keyspace,
    .keys = keys_from(1, Access::Inspect),
    .run = touch,
    .syntax = "key...",
    .summary = "Marks keys as used, and counts those that exist.",
};

Status type(Call& call) {
  const Entry* entry = call.inspect(call.key(call.arg(1)));
  return call.reply().simple(entry == nullptr ? "none" : type_name(entry->type()));
}

constexpr Command kType{
    .name = "type",
    .arity = exactly(2),
    .flags = kQuickRead,
    .acl = Acl::Keyspace,
    .keys = key_at(1, Access::Inspect),
    .run = type,
    .syntax = "key",
    .summary = "Names the type of a key's value.",
};

// Returns whether the key was renamed.
Result<bool> rename_key(Call& call, bool may_replace) {
  WriteKey source = call.write(call.key(call.arg(1)));
  if (!source.exists()) return errors::kNoSuchKey;
  if (call.arg(1) == call.arg(2)) return false;
  WriteKey destination = call.write(call.key(call.arg(2)));
  if (destination.exists() && !may_replace) return false;
  destination.move_from(source, {"rename_from", 'g'}, {"rename_to", 'g'});
  return true;
}

Status rename_over(Call& call) {
  Result<bool> renamed = rename_key(call, true);
  return renamed ? call.reply().ok() : renamed.error();
}

constexpr Command kRename{
    .name = "rename",
    .arity = exactly(3),
    .flags = Flag::Write | Flag::Brief,
    .acl = Acl::Keyspace,
    .keys = {key_at(1, Access::Take), key_at(2, Access::Overwrite)},
    .run = rename_over,
    .syntax = "key newkey",
    .summary = "Renames a key, replacing any key of the new name.",
};

Status renamenx(Call& call) {
  Result<bool> renamed = rename_key(call, false);
  return renamed ? call.reply().boolean(*renamed) : renamed.error();
}

constexpr Command kRenameNx{
    .name = "renamenx",
    .arity = exactly(3),
    .flags = kQuickWrite,
    .acl = Acl::Keyspace,
    .keys = {key_at(1, Access::Take), key_at(2, Access::Create)},
    .run = renamenx,
    .syntax = "key newkey",
    .summary = "Renames a key unless the new name is taken.",
};

Status move_key(Call& call) {
  Args args = call.args_from(2);
  const int target = take_database_index(call, args);
  args.require(target != call.client().database, kSameObject);
  if (Status parsed = args.finish(); !parsed) return parsed;

  const Key name = call.key(call.arg(1));
  WriteKey source = call.write(name);
  if (!source.exists()) return call.reply().integer(0);
  WriteKey destination = call.write(call.keyspace().database(target), name);
  if (destination.exists()) return call.reply().integer(0);
  destination.move_from(source, {"move_from", 'g'}, {"move_to", 'g'});
  return call.reply().integer(1);
}

constexpr Command kMove{
    .name = "move",
    .arity = exactly(3),
    .flags = kQuickWrite,
    .acl = Acl::Keyspace,
    .keys = key_at(1, Access::Modify),
    .run = move_key,
    .syntax = "key db",
    .summary = "Moves a key to another database, unless it exists there.",
};

struct CopyOptions {
  int database;
  bool may_replace = false;
};

Result<CopyOptions> parse_copy_options(const Call& call) {
  CopyOptions options{call.client().database};
  Args args = call.args_from(3);
  while (!args.done()) {
    if (args.accept("REPLACE")) options.may_replace = true;
    else if (args.accept("DB", 1)) options.database = take_database_index(call, args);
    else args.fail(errors::kSyntax);
  }
  args.require(options.database != call.client().database || call.arg(1) != call.arg(2), kSameObject);
  return args.finish(options);
}

Status copy_key(Call& call) {
  Result<CopyOptions> options = parse_copy_options(call);
  if (!options) return options.error();
  const auto [target, may_replace] = *options;
  const Entry* source = call.read(call.key(call.arg(1)));
  if (source == nullptr) return call.reply().integer(0);
  WriteKey destination = call.write(call.keyspace().database(target), call.key(call.arg(2)));
  if (destination.exists() && !may_replace) return call.reply().integer(0);
  destination.copy_from(*source, {"copy_to", 'g'});
  return call.reply().integer(1);
}

std::size_t copy_growth(Call& call) {
  const Entry* source = call.find(call.key(call.arg(1)));
  const Result<CopyOptions> options = parse_copy_options(call);
  if (source == nullptr || !options) return 0;
  const bool is_refused = !options->may_replace && call.changes().find_live(call.keyspace().database(options->database),
                                                                            call.key(call.arg(2))) != nullptr;
  return is_refused ? 0 : source->heap_bytes() + call.arg(2).size();
}

constexpr Command kCopy{
    .name = "copy",
    .arity = at_least(3),
    .flags = kGrowingWrite,
    .acl = Acl::Keyspace,
    .keys = {key_at(1, Access::Read), key_at(2, Access::Overwrite)},
    .run = copy_key,
    .growth = copy_growth,
    .syntax = "source destination [DB db] [REPLACE]",
    .summary = "Copies a key's value and TTL to another key.",
};

Status randomkey(Call& call) {
  // While writes are paused, overdue keys stay, and there may be no other.
  constexpr int kMostDraws = 1000;
  const Dict& keys = call.database().keys();
  for (int draws = 1; !keys.empty(); ++draws) {
    const std::string name(static_cast<const Entry*>(keys.random_item(call.engine().cache.random))->key());
    const bool gives_up = draws >= kMostDraws && call.keyspace().is_frozen();
    if (gives_up || call.find(call.key(name)) != nullptr) return call.reply().bulk(name);
  }
  return call.reply().null();
}

constexpr Command kRandomKey{
    .name = "randomkey",
    .arity = exactly(1),
    .flags = Flag::ReadOnly,
    .acl = Acl::Keyspace,
    .run = randomkey,
    .summary = "Returns the name of a random key.",
};

}  // namespace

Family key_commands() {
  return {"generic", {kDel, kUnlink, kExists, kTouch, kType, kRename, kRenameNx, kMove, kCopy, kRandomKey}};
}

}  // namespace winnow
