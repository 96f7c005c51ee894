#include <cmath>

#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/values/hash.h"

namespace winnow {
namespace {

constexpr Event kHSetEvent{"hset", 'h'};

// Returns how many fields are new.
Result<std::size_t> set_fields(Call& call) {
  if (call.arg_count() % 2 != 0) return errors::wrong_arity(call.command().name);
  Result<WriteKey> key = call.write<Hash>(call.arg(1));
  if (!key) return key.error();
  Hash hash = key->edit<Hash>(kHSetEvent);
  const Words pairs = call.words().subspan(2);
  std::size_t added = 0;
  for_each_element(call, pairs, 2, [&](std::size_t at) { added += hash.set(pairs[at], pairs[at + 1]) ? 1U : 0U; });
  return added;
}

Status hset(Call& call) {
  Result<std::size_t> added = set_fields(call);
  return added ? call.reply().integer(*added) : added.error();
}

Status hmset(Call& call) {
  Result<std::size_t> added = set_fields(call);
  return added ? call.reply().ok() : added.error();
}

constexpr Command kHSet{
    .name = "hset",
    .arity = at_least(4),
    .flags = kGrowingWrite | Flag::Fast,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Update),
    .element = 2,
    .run = hset,
    .syntax = "key (field value)...",
    .summary = "Sets fields of a hash, clearing their TTLs, and counts the new ones.",
};
constexpr Command kHMSet = kHSet.sibling("hmset", hmset, "HSET with the reply OK.");

Status hsetnx(Call& call) {
  Result<WriteKey> key = call.write<Hash>(call.arg(1));
  if (!key) return key.error();
  Hash hash = key->edit<Hash>(kHSetEvent);
  return call.reply().boolean(!hash.view().find(call.arg(2)) && hash.set(call.arg(2), call.arg(3)));
}

constexpr Command field_write(std::string_view name, Access access, Status (*run)(Call&), std::string_view syntax,
                              std::string_view summary) {
  return {
      .name = name,
      .arity = exactly(4),
      .flags = kGrowingWrite | Flag::Fast,
      .acl = Acl::Hash,
      .keys = key_at(1, access),
      .element = 2,
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

constexpr Command kHSetNx =
    field_write("hsetnx", Access::Insert, hsetnx, "key field value", "Sets a field unless it exists.");

Status hincrby(Call& call) {
  const std::optional<std::int64_t> increment = parse_integer(call.arg(3));
  if (!increment) return errors::kNotInteger;
  Result<WriteKey> key = call.write<Hash>(call.arg(1));
  if (!key) return key.error();

  Hash hash = key->edit<Hash>({"hincrby", 'h'});
  const std::optional<std::int64_t> current = parse_integer(hash.view().find(call.arg(2)).value_or("0"));
  if (!current) return ErrorText{"ERR hash value is not an integer"};
  std::int64_t sum = 0;
  if (__builtin_add_overflow(*current, *increment, &sum)) return errors::kOverflow;
  hash.set(call.arg(2), IntegerText(sum).view(), Hash::Ttl::Kept);
  return call.reply().integer(sum);
}

constexpr Command kHIncrBy =
    field_write("hincrby", Access::Modify, hincrby, "key field increment", "Adds to a field's integer.");

Status hincrbyfloat(Call& call) {
  const std::optional<long double> increment = parse_long_double(call.arg(3));
  if (!increment) return errors::kNotFloat;
  if (!std::isfinite(*increment)) return ErrorText{"ERR value is NaN or Infinity"};
  Result<WriteKey> key = call.write<Hash>(call.arg(1));
  if (!key) return key.error();

  Hash hash = key->edit<Hash>({"hincrbyfloat", 'h'});
  const std::optional<long double> current = parse_long_double(hash.view().find(call.arg(2)).value_or("0"));
  if (!current) return ErrorText{"ERR hash value is not a float"};
  if (!std::isfinite(*current + *increment)) return errors::kNotFinite;
  const std::string sum = format_long_double(*current + *increment);
  hash.set(call.arg(2), sum, Hash::Ttl::Kept);
  restate_fields(call, *key, call.words().subspan(2, 1), 1, FieldChange::OfValuesToo);
  return call.reply().bulk(sum);
}

constexpr Command kHIncrByFloat = field_write("hincrbyfloat", Access::Modify, hincrbyfloat, "key field amount",
                                              "Adds a decimal amount to a field's number.");

using FieldValue = std::optional<std::string_view>;

template <Done (*Answer)(Reply, FieldValue)>
Status describe_field(Call& call) {
  Result<HashView> hash = call.view<Hash>(call.arg(1));
  return hash ? Answer(call.reply(), hash->find(call.arg(2))) : hash.error();
}

template <Done (*Answer)(Reply, FieldValue)>
constexpr Command field_read(std::string_view name, Access access, std::string_view summary) {
  return {
      .name = name,
      .arity = exactly(3),
      .flags = kQuickRead,
      .acl = Acl::Hash,
      .keys = key_at(1, access),
      .element = 2,
      .run = describe_field<Answer>,
      .syntax = "key field",
      .summary = summary,
  };
}

Done field_text(Reply reply, FieldValue value) { return reply.bulk_or_null(value); }
Done field_presence(Reply reply, FieldValue value) { return reply.boolean(value.has_value()); }
Done field_length(Reply reply, FieldValue value) { return reply.integer(value.value_or("").size()); }

constexpr Command kHGet = field_read<field_text>("hget", Access::Read, "Returns a field's value.");
constexpr Command kHExists = field_read<field_presence>("hexists", Access::Inspect, "Says whether a field exists.");
constexpr Command kHStrLen =
    field_read<field_length>("hstrlen", Access::Inspect, "Returns the length of a field's value.");

Status hmget(Call& call) {
  Result<HashView> hash = call.view<Hash>(call.arg(1));
  if (!hash) return hash.error();
  const Words fields = call.words().subspan(2);
  Reply reply = call.reply();
  reply.array(fields.size());
  for_each_element(call, fields, 1, [&](std::size_t at) { reply.bulk_or_null(hash->find(fields[at])); });
  return {};
}

constexpr Command kHMGet{
    .name = "hmget",
    .arity = at_least(3),
    .flags = kQuickRead,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Read),
    .element = 2,
    .run = hmget,
    .syntax = "key field...",
    .summary = "Returns the values of several fields.",
};

Status hdel(Call& call) { return erase_elements<Hash>(call, {"hdel", 'h'}); }

constexpr Command kHDel{
    .name = "hdel",
    .arity = at_least(3),
    .flags = kQuickWrite,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Trim),
    .element = 2,
    .run = hdel,
    .syntax = "key field...",
    .summary = "Deletes fields.",
};

constexpr Command kHLen{
    .name = "hlen",
    .arity = exactly(2),
    .flags = kQuickRead,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Inspect),
    .run = reply_size<Hash>,
    .syntax = "key",
    .summary = "Counts a hash's fields.",
};

template <bool WithFields, bool WithValues>
Status list_hash(Call& call) {
  Result<HashView> hash = call.view<Hash>(call.arg(1));
  if (!hash) return hash.error();
  Reply reply = call.reply();
  if (WithFields && WithValues) reply.map(hash->size());
  else reply.array(hash->size());
  hash->for_each([&](const Record& record) {
    if (WithFields) reply.bulk(record.first);
    if (WithValues) reply.bulk(record.second);
  });
  return {};
}

constexpr Command kHGetAll{
    .name = "hgetall",
    .arity = exactly(2),
    .flags = Flag::ReadOnly | Flag::Brief,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Read),
    .run = list_hash<true, true>,
    .syntax = "key",
    .summary = "Returns all fields of a hash with their values.",
};
constexpr Command kHKeys = kHGetAll.sibling("hkeys", list_hash<true, false>, "Returns all fields of a hash.");
constexpr Command kHVals = kHGetAll.sibling("hvals", list_hash<false, true>, "Returns all values of a hash.");

Status hrandfield(Call& call) {
  Result<Sample> sample = call.arg_count() > 2 ? Sample::parse(call.args_from(2), "WITHVALUES") : Sample();
  if (!sample) return sample.error();
  Result<HashView> hash = call.view<Hash>(call.arg(1));
  if (!hash) return hash.error();

  Reply reply = call.reply();
  Random& random = call.engine().cache.random;
  // Then one walk costs less than drawing past the hidden fields each time.
  std::vector<Record> visible;
  if (hash->hides_any() && sample->size_from(hash->size()) > hash->size())
    hash->for_each([&](const Record& field) { visible.push_back(field); });
  const auto draw = [&] { return visible.empty() ? hash->random(random) : visible[random.below(visible.size())]; };
  if (call.arg_count() == 2) return hash->size() == 0 ? reply.null() : reply.bulk(draw().first);
  const std::size_t count = sample->size_from(hash->size());
  sample->with_values ? reply.pairs(count) : reply.array(count);
  return sample->take(
      call, hash->size(), draw, [&](auto visit) { hash->for_each(visit); },
      [](const Record& record) { return record.first; },
      [&](const Record& record) {
        if (sample->with_values) reply.pair();
        reply.bulk(record.first);
        if (sample->with_values) reply.bulk(record.second);
      });
}

constexpr Command kHRandField{
    .name = "hrandfield",
    .arity = at_least(2),
    .flags = Flag::ReadOnly,
    .acl = Acl::Hash,
    .keys = key_at(1, Access::Read),
    .run = hrandfield,
    .syntax = "key [count [WITHVALUES]]",
    .summary = "Returns random fields. With a negative count they may repeat.",
};

}  // namespace

Family hash_commands() {
  return {"hash",
          {kHSet, kHMSet, kHSetNx, kHGet, kHMGet, kHGetAll, kHKeys, kHVals, kHDel, kHLen, kHExists, kHStrLen, kHIncrBy,
           kHIncrByFloat, kHRandField}};
}

}  // namespace winnow
