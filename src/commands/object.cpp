#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr std::string_view kSwitchingNote =
    "Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.";

using Describe = Status (*)(Call& call, const Entry& entry);

template <Describe Answer>
Status describe_key(Call& call) {
  const Entry* entry = call.inspect(call.key(call.arg(2)));
  return entry == nullptr ? call.reply().null() : Answer(call, *entry);
}

template <Describe Answer>
constexpr Command object_command(std::string_view name, std::string_view summary) {
  return {
      .name = name,
      .arity = exactly(3),
      .flags = Flag::ReadOnly | Flag::Brief,
      .acl = Acl::Keyspace,
      .keys = key_at(2, Access::Inspect),
      .run = describe_key<Answer>,
      .syntax = "key",
      .summary = summary,
  };
}

Status object_encoding(Call& call, const Entry& entry) { return call.reply().bulk(encoding_name(entry.value())); }

constexpr Command kObjectEncoding =
    object_command<object_encoding>("object|encoding", "Names the encoding that Redis would use for a key's value.");

Status object_freq(Call& call, const Entry& entry) {
  const UsageTracker& usage = call.engine().cache.usage;
  if (usage.counts_frequency()) return call.reply().integer(usage.frequency(entry.usage()));
  return fail("ERR An LFU maxmemory policy is not selected, access frequency not tracked. {}", kSwitchingNote);
}

constexpr Command kObjectFreq = object_command<object_freq>(
    "object|freq", "Returns a key's logarithmic use counter. Needs an LFU or adaptive policy.");

Status object_idletime(Call& call, const Entry& entry) {
  const UsageTracker& usage = call.engine().cache.usage;
  if (!usage.counts_frequency()) return call.reply().integer(usage.idle_time(entry.usage()) / 1000);
  return fail("ERR An LFU maxmemory policy is selected, idle time not tracked. {}", kSwitchingNote);
}

constexpr Command kObjectIdleTime = object_command<object_idletime>(
    "object|idletime", "Returns the seconds since a key was last used. Fails under an LFU or adaptive policy.");

Status object_refcount(Call& call, const Entry& /*entry*/) { return call.reply().integer(1); }

constexpr Command kObjectRefCount =
    object_command<object_refcount>("object|refcount", "Returns 1 for any key, since keys never share a value.");

}  // namespace

Family object_commands() {
  return {"generic",
          {parent_command("object", "Describes a key without counting as a use of it."), kObjectEncoding, kObjectFreq,
           kObjectIdleTime, kObjectRefCount, help_command("object|help", Acl::Keyspace)}};
}

}  // namespace winnow
