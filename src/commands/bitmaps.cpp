#include "winnow/commands/bit_offsets.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/commands/ranges.h"
#include "winnow/values/bits.h"

namespace winnow {
namespace {

Status getbit(Call& call) {
  Args args = call.args_from(2);
  const std::uint64_t offset = take_bit_offset(call, args);
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<std::string_view> bytes = call.view<String>(call.arg(1));
  return bytes ? call.reply().integer(read_bits(*bytes, offset, 1)) : bytes.error();
}

constexpr Command kGetBit{
    .name = "getbit",
    .arity = exactly(3),
    .flags = kQuickRead,
    .acl = Acl::Bitmap,
    .keys = key_at(1, Access::Read),
    .run = getbit,
    .syntax = "key offset",
    .summary = "Returns one bit of a string.",
};

Status setbit(Call& call) {
  Args args = call.args_from(2);
  const std::uint64_t offset = take_bit_offset(call, args);
  const auto bit =
      static_cast<std::uint64_t>(args.integer_between(0, 1, {"ERR bit is not an integer or out of range"}));
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<WriteKey> key = call.write<String>(call.arg(1));
  if (!key) return key.error();

  const std::string_view bytes = key->view<String>().value_or("");
  const std::uint64_t old = read_bits(bytes, offset, 1);
  if (old != bit || offset / 8 >= bytes.size())
    write_bits(key->edit<String>(kSetBitEvent).bytes(offset / 8 + 1), offset, 1, bit);
  return call.reply().integer(old);
}

std::size_t setbit_growth(Call& call) {
  const std::int64_t offset = parse_integer(call.arg(2)).value_or(-1);
  return offset < 0 ? 0 : growth_by_writing(call, offset / 8, 1);
}

constexpr Command kSetBit{
    .name = "setbit",
    .arity = exactly(4),
    .flags = kGrowingWrite | Flag::Brief,
    .acl = Acl::Bitmap,
    .keys = key_at(1, Access::Modify),
    .run = setbit,
    .growth = setbit_growth,
    .syntax = "key offset bit",
    .summary = "Sets one bit of a string, growing it if need be, and returns the old bit.",
};

struct BitRange {
  std::int64_t start = 0;
  std::optional<std::int64_t> end;
  bool counts_bits = false;

  IndexRange in(std::string_view bytes) const {
    const IndexRange range = byte_range(start, end.value_or(-1), bytes.size() * (counts_bits ? 8 : 1));
    return counts_bits ? range : IndexRange{8 * range.first, 8 * range.count};
  }
};

Status bitcount(Call& call) {
  BitRange range;
  Args args = call.args_from(2);
  args.require(args.remaining() != 1 && args.remaining() <= 3, errors::kSyntax);
  if (!args.done()) range = {args.integer(), args.integer()};
  if (!args.done()) range.counts_bits = args.either("BIT", "BYTE");
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<std::string_view> bytes = call.view<String>(call.arg(1));
  return bytes ? call.reply().integer(count_ones(*bytes, range.in(*bytes))) : bytes.error();
}

constexpr Command kBitCount{
    .name = "bitcount",
    .arity = at_least(2),
    .flags = Flag::ReadOnly,
    .acl = Acl::Bitmap,
    .keys = key_at(1, Access::Read),
    .run = bitcount,
    .syntax = "key [start end [BYTE|BIT]]",
    .summary = "Counts the bits that are 1.",
};

Status bitpos(Call& call) {
  Args args = call.args_from(2);
  const std::int64_t wanted = args.integer();
  args.require(wanted == 0 || wanted == 1, {"ERR The bit argument must be 1 or 0."});
  args.require(args.remaining() <= 3, errors::kSyntax);
  BitRange range;
  if (!args.done()) range.start = args.integer();
  if (args.remaining() == 2) {
    range.counts_bits = equals_ignoring_case(args.rest()[1], "BIT");
    args.require(range.counts_bits || equals_ignoring_case(args.rest()[1], "BYTE"), errors::kSyntax);
  }
  if (!args.done()) range.end = args.integer();
  args.take(args.remaining());
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<std::optional<std::string_view>> found = call.read<String>(call.arg(1));
  if (!found) return found.error();
  if (!*found) return call.reply().integer(wanted == 1 ? -1 : 0);

  // Unlike BITCOUNT, Redis moves both ends into the string before it compares them.
  const auto length = static_cast<std::int64_t>((*found)->size() * (range.counts_bits ? 8 : 1));
  range.start = std::max(range.start, -length);
  if (range.start < 0) range.start += length;
  const IndexRange bits = range.in(**found);
  if (const std::optional<std::size_t> place = find_bit(**found, bits, wanted == 1))
    return call.reply().integer(*place);
  // Without an end, the string counts as followed by zeros.
  return wanted == 0 && !range.end && bits.count > 0 ? call.reply().integer(bits.end()) : call.reply().integer(-1);
}

constexpr Command kBitPos{
    .name = "bitpos",
    .arity = at_least(3),
    .flags = Flag::ReadOnly,
    .acl = Acl::Bitmap,
    .keys = key_at(1, Access::Read),
    .run = bitpos,
    .syntax = "key bit [start [end [BYTE|BIT]]]",
    .summary = "Finds the first bit that is 0, or 1.",
};

Result<BitOperation> parse_bit_operation(const Call& call) {
  // In the order of BitOperation.
  constexpr std::string_view kNames[] = {"AND", "OR", "XOR", "NOT", "ONE", "DIFF", "DIFF1", "ANDOR"};
  const auto* name = std::ranges::find(kNames, uppercase(call.arg(1)));
  if (name == std::end(kNames)) return errors::kSyntax;
  const auto operation = static_cast<BitOperation>(name - kNames);
  if (operation >= BitOperation::OnlyFirst && call.arg_count() < 5)
    return fail("ERR BITOP {} must be called with at least two source keys.", *name);
  if (operation == BitOperation::Not && call.arg_count() != 4)
    return ErrorText{"ERR BITOP NOT must be called with a single source key."};
  return operation;
}

Status bitop(Call& call) {
  Result<BitOperation> operation = parse_bit_operation(call);
  if (!operation) return operation.error();
  std::vector<std::string_view> sources;
  std::size_t size = 0;
  for (const std::string_view key : call.args_from(3)) {
    Result<std::string_view> bytes = call.view<String>(key);
    if (!bytes) return bytes.error();
    size = std::max(size, sources.emplace_back(*bytes).size());
  }

  DetachedValue result(call.keyspace().context());
  if (size > 0) combine_bits(*operation, sources, {result.edit<String>().overwrite(size), size});
  WriteKey key = call.write(call.key(call.arg(2)));
  if (size > 0) key.assign(result, events::kSet);
  else if (key.exists()) key.erase(events::kDel);
  if (*operation > BitOperation::Not) restate_string(call, key);
  return call.reply().integer(size);
}

std::size_t bitop_growth(Call& call) {
  if (!parse_bit_operation(call)) return 0;
  std::size_t size = 0;
  for (const std::string_view key : call.args_from(3)) {
    const Entry* entry = call.find(call.key(key));
    if (entry != nullptr && entry->type() != Type::String) return 0;
    if (entry != nullptr) size = std::max(size, String::view(entry->value()).size());
  }
  return size;
}

constexpr Command kBitOp{
    .name = "bitop",
    .arity = at_least(4),
    .flags = kGrowingWrite,
    .acl = Acl::Bitmap,
    .keys = {key_at(2, Access::Overwrite), keys_from(3, Access::Read)},
    .run = bitop,
    .growth = bitop_growth,
    .syntax = "(AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) destination key...",
    .summary = "Stores a bitwise combination of strings.",
};

}  // namespace

Family bitmap_commands() { return {"bitmap", {kGetBit, kSetBit, kBitCount, kBitPos, kBitOp}}; }

}  // namespace winnow
