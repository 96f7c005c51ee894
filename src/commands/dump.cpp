// Commands that move a value between servers.

#include "winnow/commands/deadlines.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/commands/string_growth.h"
#include "winnow/persistence/payload.h"
#include "winnow/values/hash.h"

namespace winnow {
namespace {

Status dump(Call& call) {
  const Entry* entry = call.read(call.key(call.arg(1)));
  return entry == nullptr
             ? call.reply().null()
             : call.reply().bulk(dump_value(entry->value(), call.engine().settings.snapshots, call.time()));
}

constexpr Command kDump{
    .name = "dump",
    .arity = exactly(2),
    .flags = Flag::ReadOnly,
    .acl = Acl::Keyspace,
    .keys = key_at(1, Access::Read),
    .run = dump,
    .syntax = "key",
    .summary = "Returns a key's value in a form that RESTORE takes, here or in Redis.",
};

struct RestoreOptions {
  bool may_replace = false;
  TimeForm time_form = TimeForm::Milliseconds;
  std::optional<std::int64_t> idle_seconds;
  std::optional<std::int64_t> frequency;
};

Result<RestoreOptions> parse_restore_options(Args args) {
  RestoreOptions options;
  while (!args.done()) {
    if (args.accept("REPLACE")) {
      options.may_replace = true;
    } else if (args.accept("ABSTTL")) {
      options.time_form = TimeForm::UnixMilliseconds;
    } else if (!options.frequency && args.accept("IDLETIME", 1)) {
      options.idle_seconds = args.integer();
      args.require(options.idle_seconds >= 0, {"ERR Invalid IDLETIME value, must be >= 0"});
    } else if (!options.idle_seconds && args.accept("FREQ", 1)) {
      options.frequency = args.integer();
      args.require(options.frequency >= 0 && options.frequency <= 255,
                   {"ERR Invalid FREQ value, must be >= 0 and <= 255"});
    } else {
      args.fail(errors::kSyntax);
    }
  }
  return args.finish(options);
}

Result<Millis> parse_restored_deadline(const Call& call, TimeForm form) {
  const std::optional<std::int64_t> ttl = parse_integer(call.arg(2));
  if (!ttl) return errors::kNotInteger;
  if (*ttl < 0) return ErrorText{"ERR Invalid TTL value, must be >= 0"};
  return *ttl == 0 ? Result<Millis>(kNoDeadline) : to_deadline(call, *ttl, form);
}

// The payload that came may be of a version that the journal's reader does not know.
void restate_restore(const Call& call, const WriteKey& key) {
  if (!key.exists()) {
    restate_deadline(call, key);
    return;
  }
  // Redis and Valkey have no form in common for a payload with TTLs on fields.
  if (!key.holds_other_than<Hash>() && key.view<Hash>()->earliest_deadline() != kNoDeadline) {
    std::vector<std::string_view> fields;
    key.view<Hash>()->for_each([&](const Record& field) { fields.push_back(field.first); });
    restate(call, {"DEL", key.name()});
    restate_fields(call, key, fields, 1, FieldChange::OfValuesToo);
    restate_deadline(call, key);
    return;
  }
  const Millis unix_time = key.deadline() == kNoDeadline ? 0 : std::max<Millis>(call.time().to_unix(key.deadline()), 1);
  restate(call, {"RESTORE", key.name(), IntegerText(unix_time).view(),
                 dump_value(key.peek()->value(), call.engine().settings.snapshots, call.time()), "REPLACE", "ABSTTL"});
}

Status restore(Call& call) {
  Result<RestoreOptions> options = parse_restore_options(call.args_from(4));
  if (!options) return options.error();
  WriteKey key = call.write(call.key(call.arg(1)));
  if (key.exists() && !options->may_replace) return ErrorText{"BUSYKEY Target key name already exists."};
  Result<Millis> deadline = parse_restored_deadline(call, options->time_form);
  if (!deadline) return deadline.error();

  DetachedValue value(call.keyspace().context());
  if (Status read = restore_value(call.arg(3), longest_string(call), call.time(), value); !read) return read;
  if (*deadline == kNoDeadline || !call.keyspace().has_passed(*deadline)) {
    const Usage usage = call.engine().cache.usage.restored(options->idle_seconds.value_or(0), options->frequency);
    key.adopt(value, *deadline, usage, {"restore", 'g'});
  } else if (key.exists()) {
    key.erase(events::kDel);
  }
  if (is_journaled(call)) restate_restore(call, key);
  return call.reply().ok();
}

constexpr Command kRestore{
    .name = "restore",
    .arity = at_least(4),
    .flags = kGrowingWrite,
    .acl = Acl::Keyspace | Acl::Dangerous,
    .keys = key_at(1, Access::Overwrite),
    .run = restore,
    .syntax = "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]",
    .summary = "Makes a key from what DUMP returned in Winnow, Redis or Valkey.",
};

}  // namespace

Family dump_commands() { return {"generic", {kDump, kRestore}}; }

}  // namespace winnow
