// Strings that hold numbers.

#include <cmath>

#include "winnow/commands/deadlines.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"

namespace winnow {
namespace {

constexpr Flag kCounts = kGrowingWrite | Flag::Fast;

constexpr Event kIncrByEvent{"incrby", '$'};
constexpr Event kIncrByFloatEvent{"incrbyfloat", '$'};

Status add_integer(Call& call, std::int64_t increment) {
  Result<WriteKey> key = call.write<String>(call.arg(1));
  if (!key) return key.error();
  const std::optional<std::int64_t> current = parse_integer(key->view<String>().value_or("0"));
  if (!current) return errors::kNotInteger;

  std::int64_t sum = 0;
  if (__builtin_add_overflow(*current, increment, &sum)) return errors::kOverflow;
  key->edit<String>(kIncrByEvent).assign(IntegerText(sum).view());
  return call.reply().integer(sum);
}

Status incr(Call& call) { return add_integer(call, 1); }

constexpr Command kIncr{
    .name = "incr",
    .arity = exactly(2),
    .flags = kCounts,
    .acl = Acl::String,
    .keys = key_at(1, Access::Modify),
    .run = incr,
    .syntax = "key",
    .summary = "Adds one to a key's integer. A missing key counts as 0.",
};

Status decr(Call& call) { return add_integer(call, -1); }

constexpr Command kDecr{
    .name = "decr",
    .arity = exactly(2),
    .flags = kCounts,
    .acl = Acl::String,
    .keys = key_at(1, Access::Modify),
    .run = decr,
    .syntax = "key",
    .summary = "Takes one from a key's integer.",
};

Status incrby(Call& call) {
  const std::optional<std::int64_t> increment = parse_integer(call.arg(2));
  return increment ? add_integer(call, *increment) : errors::kNotInteger;
}

constexpr Command kIncrBy{
    .name = "incrby",
    .arity = exactly(3),
    .flags = kCounts,
    .acl = Acl::String,
    .keys = key_at(1, Access::Modify),
    .run = incrby,
    .syntax = "key increment",
    .summary = "Adds to a key's integer.",
};

Status decrby(Call& call) {
  const std::optional<std::int64_t> decrement = parse_integer(call.arg(2));
  if (!decrement) return errors::kNotInteger;
  if (*decrement == std::numeric_limits<std::int64_t>::min()) return ErrorText{"ERR decrement would overflow"};
  return add_integer(call, -*decrement);
}

constexpr Command kDecrBy{
    .name = "decrby",
    .arity = exactly(3),
    .flags = kCounts,
    .acl = Acl::String,
    .keys = key_at(1, Access::Modify),
    .run = decrby,
    .syntax = "key decrement",
    .summary = "Takes from a key's integer.",
};

Status incrbyfloat(Call& call) {
  Result<WriteKey> key = call.write<String>(call.arg(1));
  if (!key) return key.error();
  const std::optional<long double> current = parse_long_double(key->view<String>().value_or("0"));
  const std::optional<long double> increment = parse_long_double(call.arg(2));
  if (!current || !increment) return errors::kNotFloat;
  if (!std::isfinite(*current + *increment)) return errors::kNotFinite;

  const std::string sum = format_long_double(*current + *increment);
  key->edit<String>(kIncrByFloatEvent).assign(sum);
  restate_string(call, *key);
  return call.reply().bulk(sum);
}

constexpr Command kIncrByFloat{
    .name = "incrbyfloat",
    .arity = exactly(3),
    .flags = kCounts,
    .acl = Acl::String,
    .keys = key_at(1, Access::Modify),
    .run = incrbyfloat,
    .syntax = "key amount",
    .summary = "Adds a decimal amount to a key's number.",
};

// The two kinds of number that INCREX works on. A Wide holds any sum, so bounds can be checked afterwards.
struct Integers {
  using Number = std::int64_t;
  using Wide = Int128;
  static constexpr Event kEvent = kIncrByEvent;
  static constexpr std::string_view kFault = "not an integer or out of range";
  static constexpr std::string_view kExcess = "overflow";

  static std::optional<Number> parse(std::string_view text) { return parse_integer(text); }
  static std::string print(Number number) { return std::to_string(number); }
  static void write(Reply reply, Number number) { reply.integer(number); }
};

struct Decimals {
  using Number = long double;
  using Wide = long double;
  static constexpr Event kEvent = kIncrByFloatEvent;
  static constexpr std::string_view kFault = "not a valid float";
  static constexpr std::string_view kExcess = "be Infinity";

  static std::optional<Number> parse(std::string_view text) { return parse_long_double(text); }
  static std::string print(Number number) { return format_long_double(number); }
  static void write(Reply reply, Number number) { reply.decimal(print(number)); }
};

struct IncrExOptions {
  std::optional<std::int64_t> by_integer;
  std::optional<long double> by_decimal;
  std::optional<std::string_view> lower_bound;
  std::optional<std::string_view> upper_bound;
  bool saturates = false;
  bool keeps_existing_ttl = false;
  TtlOption ttl{"PERSIST"};
};

Result<IncrExOptions> parse_increx_options(Args args) {
  IncrExOptions options;
  while (!args.done()) {
    const bool has_increment = options.by_integer || options.by_decimal;
    if (!has_increment && args.accept("BYINT", 1)) {
      options.by_integer = args.integer({"ERR Increment is not an integer or out of range"});
    } else if (!has_increment && args.accept("BYFLOAT", 1)) {
      options.by_decimal = args.long_double({"ERR Increment is not a valid float"});
      args.require(std::isfinite(*options.by_decimal), {"ERR BYFLOAT increment cannot be Infinity"});
    } else if (!options.lower_bound && args.accept("LBOUND", 1)) {
      options.lower_bound = args.text();
    } else if (!options.upper_bound && args.accept("UBOUND", 1)) {
      options.upper_bound = args.text();
    } else if (!options.saturates && args.accept("SATURATE")) {
      options.saturates = true;
    } else if (!options.keeps_existing_ttl && args.accept("ENX")) {
      options.keeps_existing_ttl = true;
    } else if (options.ttl.is_given() || !options.ttl.accept(args)) {
      args.fail(errors::kSyntax);
    }
    args.require(!options.keeps_existing_ttl || !options.ttl.has_alternative(), errors::kSyntax);
  }
  return args.finish(options);
}

template <typename Kind, typename Number = Kind::Number>
Status add_within_bounds(Call& call, const IncrExOptions& options, Number increment) {
  using Wide = Kind::Wide;
  constexpr Number kLeast = std::numeric_limits<Number>::lowest();
  constexpr Number kMost = std::numeric_limits<Number>::max();
  const auto is_in_range = [](Wide number) { return number >= kLeast && number <= kMost; };

  const std::optional<Number> lower = options.lower_bound ? Kind::parse(*options.lower_bound) : kLeast;
  const std::optional<Number> upper = options.upper_bound ? Kind::parse(*options.upper_bound) : kMost;
  if (!lower || !upper) return fail("ERR {} is {}", lower ? "UBOUND" : "LBOUND", Kind::kFault);
  if (*lower > *upper) return ErrorText{"ERR LBOUND can't be greater than UBOUND"};
  if (options.keeps_existing_ttl && !options.ttl.has_time()) return ErrorText{"ERR ENX flag requires an expiration"};
  Result<Millis> deadline = options.ttl.deadline(call, call.arg(1));
  if (!deadline) return deadline.error();

  Result<WriteKey> key = call.write<String>(call.arg(1));
  if (!key) return key.error();
  const std::optional<Number> current = Kind::parse(key->template view<String>().value_or("0"));
  if (!current) return fail("ERR value is {}", Kind::kFault);
  if (!is_in_range(*current)) return ErrorText{"ERR value cannot be Infinity"};

  const Wide sum = Wide{*current} + increment;
  const Wide bounded = std::clamp<Wide>(sum, *lower, *upper);
  const bool applies = (bounded == sum && is_in_range(sum)) || options.saturates;
  const Wide result = applies ? bounded : Wide{*current};
  if (!is_in_range(result - *current)) return fail("ERR applied increment would {}", Kind::kExcess);

  call.reply().array(2);
  Kind::write(call.reply(), static_cast<Number>(result));
  Kind::write(call.reply(), static_cast<Number>(result - *current));
  if (!applies) return {};

  const bool has_ttl = key->deadline() != kNoDeadline;
  const bool sets_ttl = options.ttl.has_time() && !(options.keeps_existing_ttl && has_ttl);
  if (sets_ttl && call.keyspace().has_passed(*deadline)) {
    if (key->exists()) key->erase(events::kDel);
  } else {
    key->template edit<String>(Kind::kEvent).assign(Kind::print(static_cast<Number>(result)));
    if (sets_ttl) key->expire_at(*deadline);
    if (options.ttl.has_alternative() && has_ttl) key->persist();
  }
  restate_string(call, *key);
  return {};
}

Status increx(Call& call) {
  Result<IncrExOptions> options = parse_increx_options(call.args_from(2));
  if (!options) return options.error();
  if (options->by_decimal) return add_within_bounds<Decimals>(call, *options, *options->by_decimal);
  return add_within_bounds<Integers>(call, *options, options->by_integer.value_or(1));
}

constexpr Command kIncrEx{
    .name = "increx",
    .arity = at_least(2),
    .flags = kCounts,
    .acl = Acl::String,
    .keys = key_at(1, Access::Modify),
    .run = increx,
    .syntax =
        "key [BYINT increment|BYFLOAT amount] [LBOUND lower] [UBOUND upper] [SATURATE] "
        "[EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|PERSIST] [ENX]",
    .summary = "Adds to a key's number within bounds and sets its TTL. Returns the number and what was added.",
};

}  // namespace

Family counter_commands() { return {"string", {kIncr, kDecr, kIncrBy, kDecrBy, kIncrByFloat, kIncrEx}}; }

}  // namespace winnow
