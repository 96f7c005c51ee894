// Setting, reading and removing keys' TTLs.

#include "winnow/commands/deadlines.h"
#include "winnow/commands/expire_condition.h"
#include "winnow/commands/families.h"

namespace winnow {
namespace {

Result<ExpireCondition> parse_expire_condition(Args args) {
  ExpireCondition condition;
  while (!args.done()) {
    if (!condition.accept(args)) args.fail(fail("ERR Unsupported option {}", args.text()));
  }
  args.require(!condition.only_without || !(condition.only_with || condition.only_later || condition.only_sooner),
               {"ERR NX and XX, GT or LT options at the same time are not compatible"});
  args.require(!condition.only_later || !condition.only_sooner,
               {"ERR GT and LT options at the same time are not compatible"});
  return args.finish(condition);
}

template <TimeForm Form>
Status expire(Call& call) {
  Result<ExpireCondition> condition = parse_expire_condition(call.args_from(3));
  if (!condition) return condition.error();
  const std::optional<std::int64_t> amount = parse_integer(call.arg(2));
  if (!amount) return errors::kNotInteger;
  Result<Millis> deadline = to_deadline(call, *amount, Form);
  if (!deadline) return deadline.error();

  WriteKey key = call.write(call.key(call.arg(1)));
  if (!key.exists() || !condition->allows(key.deadline(), *deadline)) return call.reply().integer(0);
  // GT promises never to bring a deadline forward.
  const Millis earliest = condition->only_later ? key.deadline() : 0;
  expire_or_delete(call, key, std::max(with_jitter(call, call.arg(1), *deadline, Form), earliest));
  return call.reply().integer(1);
}

template <TimeForm Form>
constexpr Command expire_command(std::string_view name, std::string_view syntax, std::string_view summary) {
  return {
      .name = name,
      .arity = at_least(3),
      .flags = kQuickWrite,
      .acl = Acl::Keyspace,
      .keys = key_at(1, Access::Update),
      .run = expire<Form>,
      .syntax = syntax,
      .summary = summary,
  };
}

constexpr Command kExpire =
    expire_command<TimeForm::Seconds>("expire", "key seconds [NX|XX|GT|LT]", "Sets a key's TTL in seconds.");
constexpr Command kPExpire = expire_command<TimeForm::Milliseconds>("pexpire", "key milliseconds [NX|XX|GT|LT]",
                                                                    "Sets a key's TTL in milliseconds.");
constexpr Command kExpireAt = expire_command<TimeForm::UnixSeconds>("expireat", "key unix-time-seconds [NX|XX|GT|LT]",
                                                                    "Sets when a key expires, in Unix seconds.");
constexpr Command kPExpireAt = expire_command<TimeForm::UnixMilliseconds>(
    "pexpireat", "key unix-time-milliseconds [NX|XX|GT|LT]", "Sets when a key expires, in Unix milliseconds.");

template <TimeForm Form>
Status time_to_live(Call& call) {
  const Entry* entry = call.inspect(call.key(call.arg(1)));
  if (entry == nullptr) return call.reply().integer(-2);
  return call.reply().integer(entry->has_deadline() ? from_deadline(call.time(), entry->deadline(), Form) : -1);
}

template <TimeForm Form>
constexpr Command ttl_command(std::string_view name, std::string_view summary) {
  return {
      .name = name,
      .arity = exactly(2),
      .flags = kQuickRead,
      .acl = Acl::Keyspace,
      .keys = key_at(1, Access::Read),
      .run = time_to_live<Form>,
      .syntax = "key",
      .summary = summary,
  };
}

constexpr Command kTtl =
    ttl_command<TimeForm::Seconds>("ttl", "Returns the seconds that a key has left: -1 without a TTL, -2 if missing.");
constexpr Command kPTtl = ttl_command<TimeForm::Milliseconds>("pttl", "Returns the milliseconds that a key has left.");
constexpr Command kExpireTime =
    ttl_command<TimeForm::UnixSeconds>("expiretime", "Returns when a key expires, in Unix seconds.");
constexpr Command kPExpireTime =
    ttl_command<TimeForm::UnixMilliseconds>("pexpiretime", "Returns when a key expires, in Unix milliseconds.");

Status persist(Call& call) {
  WriteKey key = call.write(call.key(call.arg(1)));
  if (key.deadline() == kNoDeadline) return call.reply().integer(0);
  key.persist();
  return call.reply().integer(1);
}

constexpr Command kPersist{
    .name = "persist",
    .arity = exactly(2),
    .flags = kQuickWrite,
    .acl = Acl::Keyspace,
    .keys = key_at(1, Access::Update),
    .run = persist,
    .syntax = "key",
    .summary = "Removes a key's TTL.",
};

}  // namespace

Family expire_commands() {
  return {"generic", {kExpire, kPExpire, kExpireAt, kPExpireAt, kTtl, kPTtl, kExpireTime, kPExpireTime, kPersist}};
}

}  // namespace winnow
