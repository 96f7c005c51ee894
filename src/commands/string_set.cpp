// Replacing and deleting whole strings, with or without a condition.

#include "winnow/base/hash.h"
#include "winnow/commands/deadlines.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"

namespace winnow {
namespace {

std::string digest_of(std::string_view text) { return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size())); }

// IFEQ, IFNE, IFDEQ or IFDNE.
struct Comparison {
  bool wants_equal = true;
  bool by_digest = false;
  std::string_view operand;

  static std::optional<Comparison> accept(Args& args) {
    if (args.accept("IFEQ", 1)) return Comparison{true, false, args.text()};
    if (args.accept("IFNE", 1)) return Comparison{false, false, args.text()};
    if (args.accept("IFDEQ", 1)) return Comparison{true, true, args.text()};
    if (args.accept("IFDNE", 1)) return Comparison{false, true, args.text()};
    return std::nullopt;
  }

  bool is_like(const Comparison& other) const {
    return wants_equal == other.wants_equal && by_digest == other.by_digest;
  }

  // A missing key equals nothing.
  Result<bool> holds_for(const WriteKey& key) const {
    constexpr std::size_t kDigestLength = 16;
    if (!key.exists()) return !wants_equal;
    if (key.peek()->type() != Type::String) return errors::kWrongType;
    const std::string_view text = String::view(key.peek()->value());
    if (!by_digest) return (text == operand) == wants_equal;
    if (operand.size() != kDigestLength) return ErrorText{"ERR must be exactly 16 hexadecimal characters"};
    return equals_ignoring_case(digest_of(text), operand) == wants_equal;
  }
};

struct SetOptions {
  bool only_if_missing = false;
  bool only_if_present = false;
  bool returns_old = false;
  bool is_restated = false;  // Each pair is journaled by itself, since Redis 7.2 lacks MSETEX.
  std::optional<Comparison> comparison;
  TtlOption ttl{"KEEPTTL"};

  // Takes one of the options that SET and MSETEX share.
  bool accept_shared(Args& args) {
    if (ttl.accept(args)) return true;
    if (args.accept("NX")) only_if_missing = true;
    else if (args.accept("XX")) only_if_present = true;
    else return false;
    args.require(!only_if_missing || !only_if_present, errors::kSyntax);
    return true;
  }

  bool allows(bool exists) const { return exists ? !only_if_missing : !only_if_present; }
};

Status parse_set_options(Args args, SetOptions& options) {
  while (!args.done()) {
    if (options.accept_shared(args)) continue;
    if (args.accept("GET")) {
      options.returns_old = true;
      continue;
    }
    const std::optional<Comparison> comparison = Comparison::accept(args);
    args.require(comparison && !options.only_if_missing && !options.only_if_present &&
                     comparison->is_like(options.comparison.value_or(*comparison)),
                 errors::kSyntax);
    options.comparison = comparison;
  }
  return args.finish();
}

void store(const Call& call, WriteKey& key, std::string_view text, const TtlOption& ttl, Millis deadline) {
  if (!ttl.has_time() || !call.keyspace().has_passed(deadline)) {
    key.assign(text, ttl.has_alternative() ? WriteKey::kSameDeadline : deadline, events::kSet);
  } else if (key.exists()) {
    key.erase(events::kDel);
  }
}

Status set_with(Call& call, const SetOptions& options) {
  Result<Millis> deadline = options.ttl.deadline(call, call.arg(1));
  if (!deadline) return deadline.error();
  WriteKey key = call.write(call.key(call.arg(1)), options.returns_old ? Lookup::Counted : Lookup::Uncounted);
  if (options.returns_old) {
    if (key.holds_other_than<String>()) return errors::kWrongType;
    call.reply_with_stored(key.view<String>());
  }

  bool allowed = options.allows(key.exists());
  if (allowed && options.comparison) {
    Result<bool> holds = options.comparison->holds_for(key);
    if (!holds) return holds.error();
    allowed = *holds;
  }
  if (allowed) {
    store(call, key, call.arg(2), options.ttl, *deadline);
    restate_string(call, key);
  }
  if (options.returns_old) return {};
  return allowed ? call.reply().ok() : call.reply().null();
}

Status set(Call& call) {
  if (call.arg_count() == 3) {
    call.write(call.key(call.arg(1))).assign(call.arg(2), kNoDeadline, events::kSet);
    return call.reply().ok();
  }
  SetOptions options;
  if (Status parsed = parse_set_options(call.args_from(3), options); !parsed) return parsed;
  return set_with(call, options);
}

Access set_access(Words words) {
  const auto sees_value = [](std::string_view word) {
    return equals_ignoring_case(word, "GET") || equals_ignoring_case(word.substr(0, 2), "IF");
  };
  return words.size() > 3 && std::ranges::any_of(words.subspan(3), sees_value) ? Access::Modify : Access::Overwrite;
}

constexpr Command kSet{
    .name = "set",
    .arity = at_least(3),
    .flags = kGrowingWrite | Flag::Brief,
    .acl = Acl::String,
    .keys = KeySpec{.access = Access::Modify, .first = 1, .narrowed = set_access},
    .run = set,
    .syntax =
        "key value [NX|XX|IFEQ value|IFNE value|IFDEQ digest|IFDNE digest] [GET] "
        "[EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL]",
    .summary = "Stores a string under a key, whatever the key held.",
};

Status getset(Call& call) { return set_with(call, {.returns_old = true}); }

constexpr Command kGetSet{
    .name = "getset",
    .arity = exactly(3),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::String,
    .keys = key_at(1, Access::Modify),
    .run = getset,
    .syntax = "key value",
    .summary = "Stores a string and returns the one that it replaces.",
};

Status setnx(Call& call) {
  WriteKey key = call.write(call.key(call.arg(1)));
  if (key.exists()) return call.reply().integer(0);
  key.assign(call.arg(2), kNoDeadline, events::kSet);
  return call.reply().integer(1);
}

constexpr Command kSetNx{
    .name = "setnx",
    .arity = exactly(3),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::String,
    .keys = key_at(1, Access::Create),
    .run = setnx,
    .syntax = "key value",
    .summary = "Stores a string unless the key exists.",
};

template <TimeForm Form>
Status setex(Call& call) {
  Result<Millis> deadline = parse_deadline(call, call.arg(1), call.arg(2), Form);
  if (!deadline) return deadline.error();
  WriteKey key = call.write(call.key(call.arg(1)));
  key.assign(call.arg(3), *deadline, events::kSet);
  restate_string(call, key);
  return call.reply().ok();
}

constexpr Command kSetEx{
    .name = "setex",
    .arity = exactly(4),
    .flags = kGrowingWrite | Flag::Brief,
    .acl = Acl::String,
    .keys = key_at(1, Access::Overwrite),
    .run = setex<TimeForm::Seconds>,
    .syntax = "key seconds value",
    .summary = "Stores a string with a TTL in seconds.",
};

constexpr Command kPSetEx{
    .name = "psetex",
    .arity = exactly(4),
    .flags = kGrowingWrite | Flag::Brief,
    .acl = Acl::String,
    .keys = key_at(1, Access::Overwrite),
    .run = setex<TimeForm::Milliseconds>,
    .syntax = "key milliseconds value",
    .summary = "Stores a string with a TTL in milliseconds.",
};

// All or nothing. Returns which. A TTL must have been checked.
bool store_pairs(Call& call, Words pairs, const SetOptions& options) {
  bool allowed = true;
  if (options.only_if_missing || options.only_if_present) {
    call.for_each_key(pairs, 2, [&](const Key& key, std::size_t /*index*/) {
      allowed = allowed && options.allows(call.find(key) != nullptr);
    });
  }
  if (!allowed) return false;
  call.for_each_key(pairs, 2, [&](const Key& name, std::size_t index) {
    WriteKey key = call.write(name);
    store(call, key, pairs[index + 1], options.ttl,
          options.ttl.has_time() ? *options.ttl.deadline(call, name.name) : kNoDeadline);
    if (options.is_restated) restate_string(call, key);
  });
  return true;
}

Status mset(Call& call) {
  if (call.arg_count() % 2 == 0) return errors::wrong_arity(call.command().name);
  store_pairs(call, call.words().subspan(1), {});
  return call.reply().ok();
}

constexpr Command kMSet{
    .name = "mset",
    .arity = at_least(3),
    .flags = kGrowingWrite | Flag::Brief,
    .acl = Acl::String,
    .keys = keys_from(1, Access::Overwrite, 2),
    .run = mset,
    .syntax = "(key value)...",
    .summary = "Stores several strings at once.",
};

Status msetnx(Call& call) {
  if (call.arg_count() % 2 == 0) return errors::wrong_arity(call.command().name);
  return call.reply().boolean(store_pairs(call, call.words().subspan(1), {.only_if_missing = true}));
}

constexpr Command kMSetNx{
    .name = "msetnx",
    .arity = at_least(3),
    .flags = kGrowingWrite | Flag::Brief,
    .acl = Acl::String,
    .keys = keys_from(1, Access::Create, 2),
    .run = msetnx,
    .syntax = "(key value)...",
    .summary = "Stores several strings at once, or none if any of the keys exists.",
};

Status msetex(Call& call) {
  Args args = call.args_from(1);
  const std::int64_t count =
      args.integer_between(1, std::numeric_limits<std::int32_t>::max(), {"ERR invalid numkeys value"});
  const Words pairs = args.take(2 * static_cast<std::size_t>(count), {"ERR wrong number of key-value pairs"});
  SetOptions options{.is_restated = true};
  while (options.accept_shared(args)) {
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  Result<Millis> deadline = options.ttl.deadline(call, pairs[0]);
  if (!deadline) return deadline.error();
  return call.reply().boolean(store_pairs(call, pairs, options));
}

constexpr Command kMSetEx{
    .name = "msetex",
    .arity = at_least(4),
    .flags = kGrowingWrite | Flag::Brief,
    .acl = Acl::String,
    .keys = keys_counted_at(1, Access::Overwrite, 2),
    .run = msetex,
    .syntax =
        "numkeys (key value)... [NX|XX] "
        "[EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL]",
    .summary = "Stores several strings at once, with one TTL for all.",
};

Status delete_if(Call& call, WriteKey& key, const std::optional<Comparison>& comparison) {
  Result<bool> holds = key.exists() && comparison ? comparison->holds_for(key) : key.exists();
  if (!holds) return holds.error();
  if (*holds) key.erase(events::kDel);
  restate_string(call, key);
  return call.reply().boolean(*holds);
}

Status delex(Call& call) {
  if (call.arg_count() != 2 && call.arg_count() != 4) return errors::wrong_arity(call.command().name);
  WriteKey key = call.write(call.key(call.arg(1)));
  Args args = call.args_from(2);
  if (!key.exists() || args.done()) return delete_if(call, key, std::nullopt);

  if (key.holds_other_than<String>()) return ErrorText{"ERR Key should be of string type if conditions are specified"};
  const std::optional<Comparison> comparison = Comparison::accept(args);
  if (!comparison) return ErrorText{"ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"};
  return delete_if(call, key, comparison);
}

constexpr Command kDelEx{
    .name = "delex",
    .arity = at_least(2),
    .flags = kQuickWrite,
    .acl = Acl::String,
    .keys = key_at(1, Access::Trim),
    .run = delex,
    .syntax = "key [IFEQ value|IFNE value|IFDEQ digest|IFDNE digest]",
    .summary = "Deletes a key if its string, or the string's digest, meets a condition.",
};

Status delifeq(Call& call) {
  WriteKey key = call.write(call.key(call.arg(1)));
  return delete_if(call, key, Comparison{.operand = call.arg(2)});
}

constexpr Command kDelIfEq{
    .name = "delifeq",
    .arity = exactly(3),
    .flags = kQuickWrite,
    .acl = Acl::String,
    .keys = key_at(1, Access::Remove),
    .run = delifeq,
    .syntax = "key value",
    .summary = "Deletes a key if it holds the given string.",
};

Status digest(Call& call) {
  Result<std::optional<std::string_view>> text = call.read<String>(call.arg(1));
  if (!text) return text.error();
  return *text ? call.reply().bulk(digest_of(**text)) : call.reply().null();
}

constexpr Command kDigest{
    .name = "digest",
    .arity = exactly(2),
    .flags = kQuickRead,
    .acl = Acl::String,
    .keys = key_at(1, Access::Read),
    .run = digest,
    .syntax = "key",
    .summary = "Returns the XXH3 hash of a key's string, for IFDEQ and IFDNE.",
};

}  // namespace

Family string_set_commands() {
  return {"string", {kSet, kGetSet, kSetNx, kSetEx, kPSetEx, kMSet, kMSetNx, kMSetEx, kDelEx, kDelIfEq, kDigest}};
}

}  // namespace winnow
