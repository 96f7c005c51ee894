// Hash commands that name their fields after the word FIELDS, mostly to do with the fields' TTLs.

#include "winnow/commands/collections.h"
#include "winnow/commands/deadlines.h"
#include "winnow/commands/expire_condition.h"
#include "winnow/commands/families.h"
#include "winnow/values/hash.h"

namespace winnow {
namespace {

constexpr std::int64_t kNoSuchField = -2;
constexpr std::int64_t kFieldHasNoTtl = -1;
constexpr Event kHDelEvent{"hdel", 'h'};
constexpr Event kHExpireEvent{"hexpire", 'h'};
constexpr Event kHPersistEvent{"hpersist", 'h'};

Millis take_field_deadline(const Call& call, Args& args, TimeForm form) {
  const std::int64_t amount = args.integer();
  args.require(amount >= 0, {"ERR invalid expire time, must be >= 0"});
  const Result<Millis> deadline = to_deadline(call, amount, form);
  if (deadline && call.time().to_unix(*deadline) <= kLatestFieldUnixTime) return *deadline;
  args.fail(fail("ERR invalid expire time in '{}' command", call.command().name));
  return 0;
}

// For the commands that have nothing else after the key.
Result<Words> parse_only_fields(Args args) {
  args.require(args.accept("FIELDS"), {"ERR Mandatory argument FIELDS is missing or not at the right position"});
  const std::int64_t count = args.integer_at_least(1, {"ERR Number of fields must be a positive integer"});
  args.require(std::cmp_equal(count, args.remaining()),
               {"ERR The `numfields` parameter must match the number of arguments"});
  const Words fields = args.take(args.remaining());
  return args.finish(fields);
}

struct FieldListRules {
  std::size_t words_each;
  ErrorText too_short;
  ErrorText bad_count;
};

constexpr ErrorText kTooFewFields{"ERR wrong number of arguments"};
constexpr ErrorText kBadFieldCount{"ERR invalid number of fields"};
constexpr FieldListRules kHExpireFields{1,
                                        {"ERR FIELDS requires at least numfields and one field argument"},
                                        {"ERR Parameter `numFields` should be greater than 0"}};

// For those whose options, which accept_option() takes, may come before or after the fields.
template <typename AcceptOption>
Result<Words> parse_fields_and_options(Args& args, const FieldListRules& rules, AcceptOption accept_option) {
  Words fields;
  while (!args.done()) {
    if (args.accept("FIELDS")) {
      args.require(fields.empty(), {"ERR FIELDS keyword specified multiple times"});
      args.require(args.remaining() >= 2, rules.too_short);
      const auto count =
          static_cast<std::size_t>(args.integer_between(1, std::numeric_limits<int>::max(), rules.bad_count));
      fields = args.take(count * rules.words_each, kTooFewFields);
    } else if (!accept_option()) {
      args.fail(fail("ERR unknown argument: {}", args.text()));
    }
  }
  args.require(!fields.empty(), {"ERR missing FIELDS argument"});
  return args.finish(fields);
}

template <TimeForm Form>
Status hexpire(Call& call) {
  Result<WriteKey> key = call.write<Hash>(call.arg(1));
  if (!key) return key.error();
  Args args = call.args_from(2);
  const Millis deadline = take_field_deadline(call, args, Form);
  ExpireCondition condition;
  Result<Words> fields = parse_fields_and_options(args, kHExpireFields, [&] {
    if (!condition.accept(args)) return false;
    args.require(condition.only_without + condition.only_with + condition.only_later + condition.only_sooner == 1,
                 {"ERR Multiple condition flags specified"});
    return true;
  });
  if (!fields) return fields.error();

  const bool has_passed = call.keyspace().has_passed(deadline);
  Hash hash = key->edit<Hash>(has_passed ? kHDelEvent : kHExpireEvent);
  Reply reply = call.reply();
  reply.array(fields->size());
  for (const std::string_view field : *fields) {
    if (!hash.view().find(field)) {
      reply.integer(kNoSuchField);
    } else if (!condition.allows(hash.view().deadline_of(field), deadline)) {
      reply.integer(0);
    } else {
      if (has_passed) hash.erase(field);
      else hash.set_deadline(field, deadline);
      reply.integer(has_passed ? 2 : 1);
    }
  }
  restate_fields(call, *key, *fields, 1, FieldChange::OfDeadlines);
  return {};
}

template <TimeForm Form>
constexpr Command hexpire_command(std::string_view name, std::string_view syntax, std::string_view summary) {
  return {
      .name = name,
      .arity = at_least(6),
      .flags = kGrowingWrite | Flag::Fast,
      .acl = Acl::Hash,
      .keys = key_at(1, Access::Update),
      .element = -1,
      .run = hexpire<Form>,
      .syntax = syntax,
      .summary = summary,
  };
}

constexpr Command kHExpire = hexpire_command<TimeForm::Seconds>(
    "hexpire", "key seconds [NX|XX|GT|LT] FIELDS numfields field...", "Sets fields' TTL in seconds.");
constexpr Command kHPExpire = hexpire_command<TimeForm::Milliseconds>(
    "hpexpire", "key milliseconds [NX|XX|GT|LT] FIELDS numfields field...", "Sets fields' TTL in milliseconds.");
constexpr Command kHExpireAt =
    hexpire_command<TimeForm::UnixSeconds>("hexpireat", "key unix-time-seconds [NX|XX|GT|LT] FIELDS numfields field...",
                                           "Sets when fields expire, in Unix seconds.");
constexpr Command kHPExpireAt = hexpire_command<TimeForm::UnixMilliseconds>(
    "hpexpireat", "key unix-time-milliseconds [NX|XX|GT|LT] FIELDS numfields field...",
    "Sets when fields expire, in Unix milliseconds.");

// Unlike a key's, a field's seconds are rounded up.
template <TimeForm Form, Millis Unit>
Status field_ttls(Call& call) {
  Result<HashView> hash = call.view<Hash>(call.arg(1));
  if (!hash) return hash.error();
  Result<Words> fields = parse_only_fields(call.args_from(2));
  if (!fields) return fields.error();

  Reply reply = call.reply();
  reply.array(fields->size());
  for (const std::string_view field : *fields) {
    const Millis deadline = hash->deadline_of(field);
    if (deadline == kNoDeadline) reply.integer(hash->find(field) ? kFieldHasNoTtl : kNoSuchField);
    else reply.integer((from_deadline(call.time(), deadline, Form) + Unit - 1) / Unit);
  }
  return {};
}

constexpr Command kHTtl{
    .name = "httl",
    .arity = at_least(5),
    .flags = kQuickRead,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Read),
    .element = -1,
    .run = field_ttls<TimeForm::Milliseconds, 1000>,
    .syntax = "key FIELDS numfields field...",
    .summary = "Returns the seconds that each field has left: -1 without a TTL, -2 if missing.",
};
constexpr Command kHPTtl =
    kHTtl.sibling("hpttl", field_ttls<TimeForm::Milliseconds, 1>, "Returns the milliseconds that each field has left.");
constexpr Command kHExpireTime = kHTtl.sibling("hexpiretime", field_ttls<TimeForm::UnixMilliseconds, 1000>,
                                               "Returns when each field expires, in Unix seconds.");
constexpr Command kHPExpireTime = kHTtl.sibling("hpexpiretime", field_ttls<TimeForm::UnixMilliseconds, 1>,
                                                "Returns when each field expires, in Unix milliseconds.");

// Replies with an array, for which change(Hash&, field, Reply) writes each element.
template <typename Change>
Status change_each_field(Call& call, const Event& event, Change change) {
  Result<WriteKey> key = call.write<Hash>(call.arg(1));
  if (!key) return key.error();
  Result<Words> fields = parse_only_fields(call.args_from(2));
  if (!fields) return fields.error();
  Hash hash = key->edit<Hash>(event);
  call.reply().array(fields->size());
  for (const std::string_view field : *fields) change(hash, field, call.reply());
  restate_fields(call, *key, *fields, 1, FieldChange::OfDeadlines);
  return {};
}

Status hpersist(Call& call) {
  return change_each_field(call, kHPersistEvent, [](Hash& hash, std::string_view field, Reply reply) {
    if (hash.view().deadline_of(field) == kNoDeadline)
      return reply.integer(hash.view().find(field) ? kFieldHasNoTtl : kNoSuchField);
    hash.set_deadline(field, kNoDeadline);
    return reply.integer(1);
  });
}

constexpr Command kHPersist{
    .name = "hpersist",
    .arity = at_least(5),
    .flags = kQuickWrite,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Update),
    .element = -1,
    .run = hpersist,
    .syntax = "key FIELDS numfields field...",
    .summary = "Removes fields' TTLs.",
};

Status hgetdel(Call& call) {
  return change_each_field(call, kHDelEvent, [](Hash& hash, std::string_view field, Reply reply) {
    reply.bulk_or_null(hash.view().find(field));
    hash.erase(field);
  });
}

constexpr Command kHGetDel{
    .name = "hgetdel",
    .arity = at_least(5),
    .flags = kQuickWrite,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Take),
    .element = -1,
    .run = hgetdel,
    .syntax = "key FIELDS numfields field...",
    .summary = "Returns fields' values and deletes the fields.",
};

// A time, or the one word that the command takes instead.
struct FieldTtl {
  std::string_view alternative;
  std::optional<Millis> deadline;
  bool has_alternative = false;

  bool accept(const Call& call, Args& args) {
    const std::optional<TimeForm> form = accept_time_form(args, 0);
    if (!form && !args.accept(alternative)) return false;
    if (deadline || has_alternative)
      args.fail(fail("ERR Only one of EX, PX, EXAT, PXAT or {} arguments can be specified", alternative));
    has_alternative = !form;
    if (form) {
      args.require(!args.done(), {"ERR missing expire time"});
      deadline = take_field_deadline(call, args, *form);
    }
    return true;
  }

  Event event(const Call& call) const {
    return !deadline ? kHPersistEvent : call.keyspace().has_passed(*deadline) ? kHDelEvent : kHExpireEvent;
  }

  // Needs a deadline.
  void apply(const Call& call, Hash& hash, std::string_view field) const {
    if (call.keyspace().has_passed(*deadline)) hash.erase(field);
    else if (hash.view().find(field)) hash.set_deadline(field, *deadline);
  }
};

Status hgetex(Call& call) {
  Result<WriteKey> key = call.write<Hash>(call.arg(1));
  if (!key) return key.error();
  Args args = call.args_from(2);
  FieldTtl ttl{"PERSIST"};
  Result<Words> fields =
      parse_fields_and_options(args, {1, kTooFewFields, kBadFieldCount}, [&] { return ttl.accept(call, args); });
  if (!fields) return fields.error();

  Hash hash = key->edit<Hash>(ttl.event(call));
  call.reply().array(fields->size());
  for (const std::string_view field : *fields) {
    call.reply().bulk_or_null(hash.view().find(field));
    if (ttl.has_alternative && hash.view().deadline_of(field) != kNoDeadline) hash.set_deadline(field, kNoDeadline);
    if (ttl.deadline) ttl.apply(call, hash, field);
  }
  restate_fields(call, *key, *fields, 1, FieldChange::OfDeadlines);
  return {};
}

constexpr Command kHGetEx{
    .name = "hgetex",
    .arity = at_least(5),
    .flags = kQuickWrite,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Modify),
    .element = -1,
    .run = hgetex,
    .syntax =
        "key [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|PERSIST] FIELDS numfields "
        "field...",
    .summary = "Returns fields' values, and sets or removes their TTLs.",
};

Status hsetex(Call& call) {
  Args args = call.args_from(2);
  FieldTtl ttl{"KEEPTTL"};
  std::optional<bool> must_exist;
  Result<Words> pairs = parse_fields_and_options(args, {2, kTooFewFields, kBadFieldCount}, [&] {
    const bool wants_existing = args.accept("FXX");
    if (!wants_existing && !args.accept("FNX")) return ttl.accept(call, args);
    args.require(!must_exist, {"ERR Only one of FXX or FNX arguments can be specified"});
    must_exist = wants_existing;
    return true;
  });
  if (!pairs) return pairs.error();
  Result<WriteKey> key = call.write<Hash>(call.arg(1));
  if (!key) return key.error();

  Hash hash = key->edit<Hash>({"hset", 'h'});
  for (std::size_t at = 0; must_exist && at < pairs->size(); at += 2) {
    if (hash.view().find((*pairs)[at]).has_value() != *must_exist) return call.reply().integer(0);
  }
  for (std::size_t at = 0; at < pairs->size(); at += 2) {
    hash.set((*pairs)[at], (*pairs)[at + 1],
             ttl.has_alternative || ttl.deadline ? Hash::Ttl::Kept : Hash::Ttl::Cleared);
  }
  Hash timed = key->edit<Hash>(ttl.event(call));
  for (std::size_t at = 0; ttl.deadline && at < pairs->size(); at += 2) ttl.apply(call, timed, (*pairs)[at]);
  restate_fields(call, *key, *pairs, 2, FieldChange::OfValuesToo);
  return call.reply().integer(1);
}

constexpr Command kHSetEx{
    .name = "hsetex",
    .arity = at_least(6),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Update),
    .element = -2,
    .run = hsetex,
    .syntax =
        "key [FNX|FXX] [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL] "
        "FIELDS numfields (field value)...",
    .summary = "Sets fields with a TTL, optionally only if none or all of them exist.",
};

}  // namespace

Family hash_expiry_commands() {
  return {"hash",
          {kHExpire, kHPExpire, kHExpireAt, kHPExpireAt, kHTtl, kHPTtl, kHExpireTime, kHPExpireTime, kHPersist,
           kHGetDel, kHGetEx, kHSetEx}};
}

}  // namespace winnow
