#include "winnow/values/hyperloglog.h"

#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr ErrorText kNotASketch{"WRONGTYPE Key is not a valid HyperLogLog string value."};
constexpr ErrorText kCorruptSketch{"INVALIDOBJ Corrupted HLL object detected"};
constexpr Event kPfAddEvent{"pfadd", '$'};

Result<WriteKey> open_sketch(const Call& call, Lookup lookup) {
  Result<WriteKey> key = call.write<String>(call.arg(1), lookup);
  if (key && key->exists() && !hyperloglog::has_valid_header(*key->view<String>())) return kNotASketch;
  return key;
}

// Of all the command's keys. Returns whether any of them is dense.
Result<bool> merge_sketches(const Call& call, hyperloglog::Registers& registers) {
  bool any_dense = false;
  for (const std::string_view name : call.args_from(1)) {
    Result<std::optional<std::string_view>> sketch = call.read<String>(name);
    if (!sketch) return sketch.error();
    if (!*sketch) continue;
    if (!hyperloglog::has_valid_header(**sketch)) return kNotASketch;
    if (!hyperloglog::merge_into(registers, **sketch)) return kCorruptSketch;
    any_dense |= hyperloglog::is_dense(**sketch);
  }
  return any_dense;
}

Status pfadd(Call& call) {
  Result<WriteKey> key = open_sketch(call, Lookup::Uncounted);
  if (!key) return key.error();
  bool changed = !key->exists();
  String sketch = key->edit<String>(kPfAddEvent);
  if (changed) sketch.assign(hyperloglog::empty());
  for (const std::string_view element : call.args_from(2)) {
    const hyperloglog::Outcome outcome =
        hyperloglog::add(sketch, element, call.engine().settings.values.sparse_sketch_bytes);
    if (outcome == hyperloglog::Outcome::Corrupt) {
      restate_string(call, *key);
      return kCorruptSketch;
    }
    changed |= outcome == hyperloglog::Outcome::Changed;
  }
  return call.reply().boolean(changed);
}

constexpr Command kPfAdd{
    .name = "pfadd",
    .arity = at_least(2),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::HyperLogLog,
    .keys = key_at(1, Access::Insert),
    .run = pfadd,
    .syntax = "key [element...]",
    .summary = "Adds elements to a HyperLogLog, and says whether it changed.",
};

Status count_one_sketch(Call& call) {
  Result<WriteKey> key = open_sketch(call, Lookup::Counted);
  if (!key) return key.error();
  if (!key->exists()) return call.reply().integer(0);
  String sketch = key->edit<String>(events::kUnannounced);
  if (const std::optional<std::int64_t> count = hyperloglog::remembered_estimate(sketch.view()))
    return call.reply().integer(*count);

  hyperloglog::Registers registers{};
  if (!hyperloglog::merge_into(registers, sketch.view())) return kCorruptSketch;
  const std::int64_t count = hyperloglog::estimate(registers);
  hyperloglog::remember_estimate(sketch, count);
  return call.reply().integer(count);
}

Status pfcount(Call& call) {
  if (call.arg_count() == 2) return count_one_sketch(call);
  hyperloglog::Registers registers{};
  Result<bool> merged = merge_sketches(call, registers);
  return merged ? call.reply().integer(hyperloglog::estimate(registers)) : merged.error();
}

constexpr Command kPfCount{
    .name = "pfcount",
    .arity = at_least(2),
    .flags = Flag::ReadOnly | Flag::MayReplicate,
    .acl = Acl::HyperLogLog,
    .keys = keys_from(1, Access::Read),
    .run = pfcount,
    .syntax = "key...",
    .summary = "Estimates the distinct elements in HyperLogLogs together, with a standard error of 0.81%.",
};

Status pfmerge(Call& call) {
  hyperloglog::Registers registers{};
  Result<bool> any_dense = merge_sketches(call, registers);
  if (!any_dense) return any_dense.error();
  const std::size_t most_sparse_bytes = *any_dense ? 0 : call.engine().settings.values.sparse_sketch_bytes;
  WriteKey key = call.write(call.key(call.arg(1)));
  String merged = key.edit<String>(kPfAddEvent);
  hyperloglog::encode_into(merged, registers, most_sparse_bytes);
  return call.reply().ok();
}

constexpr Command kPfMerge{
    .name = "pfmerge",
    .arity = at_least(2),
    .flags = kGrowingWrite,
    .acl = Acl::HyperLogLog,
    .keys = {key_at(1, Access::Modify), keys_from(2, Access::Read)},
    .run = pfmerge,
    .syntax = "destination [source...]",
    .summary = "Adds HyperLogLogs to another.",
};

}  // namespace

Family hyperloglog_commands() { return {"hyperloglog", {kPfAdd, kPfCount, kPfMerge}}; }

}  // namespace winnow
