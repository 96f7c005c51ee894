#include <ranges>
#include "winnow/commands/bit_offsets.h"
#include "winnow/commands/families.h"
#include "winnow/values/bits.h"

namespace winnow {
namespace {

struct FieldStep {
  enum class Action : std::uint8_t { Get, Set, Increment };
  enum class Overflow : std::uint8_t { Wrap, Saturate, Fail };

  Action action = Action::Get;
  Overflow overflow = Overflow::Wrap;
  bool is_signed = false;
  unsigned width = 0;
  std::uint64_t offset = 0;
  std::int64_t operand = 0;

  // Of the bits' low `width`.
  std::int64_t number_in(std::uint64_t bits) const {
    bits <<= 64 - width;
    return is_signed ? static_cast<std::int64_t>(bits) >> (64 - width)
                     : static_cast<std::int64_t>(bits >> (64 - width));
  }

  // Nothing if it overflows and is to fail.
  std::optional<std::int64_t> result_from(std::int64_t old) const {
    // As in Redis, a negative number set in an unsigned field is a huge one.
    const Int128 set = is_signed ? Int128{operand} : Int128{static_cast<std::uint64_t>(operand)};
    const Int128 exact = action == Action::Increment ? Int128{old} + operand : set;
    const Int128 most = (Int128{1} << (is_signed ? width - 1 : width)) - 1;
    const Int128 nearest = std::clamp(exact, is_signed ? -most - 1 : 0, most);
    if (nearest != exact && overflow == Overflow::Fail) return std::nullopt;
    return number_in(static_cast<std::uint64_t>(overflow == Overflow::Wrap ? exact : nearest));
  }
};

struct FieldPlan {
  std::vector<FieldStep> steps;
  std::size_t bytes_written = 0;  // Up to the end of the last field that is set.
};

void take_field_type(Args& args, FieldStep& step) {
  const std::string_view type = args.text();
  step.is_signed = type.starts_with('i');
  const std::int64_t width = step.is_signed || type.starts_with('u') ? parse_integer(type.substr(1)).value_or(0) : 0;
  const bool is_valid = width >= 1 && width <= (step.is_signed ? 64 : 63);
  args.require(is_valid,
               {"ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is."});
  step.width = is_valid ? static_cast<unsigned>(width) : 1;
}

Result<FieldPlan> parse_field_plan(const Call& call) {
  FieldPlan plan;
  FieldStep step;
  Args args = call.args_from(2);
  while (!args.done()) {
    if (args.accept("OVERFLOW", 1)) {
      if (args.accept("WRAP")) step.overflow = FieldStep::Overflow::Wrap;
      else if (args.accept("SAT")) step.overflow = FieldStep::Overflow::Saturate;
      else if (args.accept("FAIL")) step.overflow = FieldStep::Overflow::Fail;
      else args.fail(ErrorText{"ERR Invalid OVERFLOW type specified"});
      continue;
    }
    if (args.accept("GET", 2)) step.action = FieldStep::Action::Get;
    else if (args.accept("SET", 3)) step.action = FieldStep::Action::Set;
    else if (args.accept("INCRBY", 3)) step.action = FieldStep::Action::Increment;
    else args.fail(errors::kSyntax);
    take_field_type(args, step);
    step.offset = take_bit_offset(call, args, step.width);
    if (step.action != FieldStep::Action::Get) {
      step.operand = args.integer();
      plan.bytes_written = std::max(plan.bytes_written, divide_up(step.offset + step.width, 8));
    }
    plan.steps.push_back(step);
  }
  return args.finish(std::move(plan));
}

Status bitfield(Call& call) {
  Result<FieldPlan> plan = parse_field_plan(call);
  if (!plan) return plan.error();
  Reply reply = call.reply();
  reply.array(plan->steps.size());
  if (plan->bytes_written == 0) {
    Result<std::string_view> bytes = call.view<String>(call.arg(1));
    if (!bytes) return bytes.error();
    for (const FieldStep& step : plan->steps) reply.integer(step.number_in(read_bits(*bytes, step.offset, step.width)));
    return {};
  }

  if (has(call.command().flags, Flag::ReadOnly)) return ErrorText{"ERR BITFIELD_RO only supports the GET subcommand"};
  Result<WriteKey> key = call.write<String>(call.arg(1));
  if (!key) return key.error();
  String string = key->edit<String>(kSetBitEvent);
  if (string.size() < plan->bytes_written) string.bytes(plan->bytes_written);
  for (const FieldStep& step : plan->steps) {
    const std::int64_t old = step.number_in(read_bits(*key->view<String>(), step.offset, step.width));
    const std::optional<std::int64_t> result = step.action == FieldStep::Action::Get ? old : step.result_from(old);
    if (result && result != old)
      write_bits(string.bytes(0), step.offset, step.width, static_cast<std::uint64_t>(*result));
    result ? reply.integer(step.action == FieldStep::Action::Set ? old : *result) : reply.null();
  }
  return {};
}

std::size_t bitfield_growth(Call& call) {
  const Result<FieldPlan> plan = parse_field_plan(call);
  // As in Redis, a field need only start within the longest string.
  const std::optional<Value> value = plan ? string_to_grow(call) : std::nullopt;
  return value ? String::growth_to(*value, plan->bytes_written) : 0;
}

Access bitfield_access(Words words) {
  const auto writes = [](std::string_view word) {
    return equals_ignoring_case(word, "SET") || equals_ignoring_case(word, "INCRBY");
  };
  return std::ranges::any_of(words | std::views::drop(2), writes) ? Access::Modify : Access::Read;
}

constexpr Command kBitField{
    .name = "bitfield",
    .arity = at_least(2),
    .flags = kGrowingWrite,
    .acl = Acl::Bitmap,
    .keys = KeySpec{.access = Access::Modify, .first = 1, .narrowed = bitfield_access},
    .run = bitfield,
    .growth = bitfield_growth,
    .syntax =
        "key [GET (type offset)|OVERFLOW (WRAP|SAT|FAIL)|SET (type offset value)|INCRBY (type offset increment)]...",
    .summary = "Reads, sets and adds to integers of any width, such as u5 or i40, inside a string.",
};

constexpr Command kBitFieldRo{
    .name = "bitfield_ro",
    .arity = at_least(2),
    .flags = kQuickRead,
    .acl = Acl::Bitmap,
    .keys = key_at(1, Access::Read),
    .run = bitfield,
    .syntax = "key [GET (type offset)]...",
    .summary = "BITFIELD that only reads.",
};

}  // namespace

Family bitfield_commands() { return {"bitmap", {kBitField, kBitFieldRo}}; }

}  // namespace winnow
