#include "winnow/values/set.h"

#include <vector>

namespace winnow {
namespace {

class BigSet final : public BigRecordMap {
 public:
  explicit BigSet(const ValueContext& context) : BigRecordMap(context) {}

  std::string_view encoding_name() const override {
    if (!is_within_limits) return "hashtable";
    return was_integer_set ? "intset" : "listpack";
  }

  void copy_to(ValueCell& cell) const override {
    auto& copy = make<BigSet>(cell.context());
    table.for_each([&](const Record& record) { copy.table.add(record); });
    copy.is_within_limits = is_within_limits;
    copy.was_integer_set = was_integer_set;
    copy.place_in(cell, Encoding::Set);
  }

  bool was_integer_set = false;
};

BigSet& make_big_set(ValueCell& cell) {
  auto& big = Collection::make<BigSet>(cell.context());
  big.was_integer_set = cell.value().encoding == Encoding::IntegerSet && !cell.value().payload.empty();
  SetView(cell.value()).for_each([&](std::string_view member) { big.table.add({member}); });
  big.place_in(cell, Encoding::Set);
  return big;
}

// Whether a set of `size` members may be packed with one more.
bool may_pack_one_more(const ValueSettings& settings, std::size_t size, std::string_view member) {
  return std::cmp_less(size, settings.set_entries) && member.size() <= settings.set_value;
}

std::size_t width_for(std::int64_t number) {
  if (std::in_range<std::int16_t>(number)) return sizeof(std::int16_t);
  return std::in_range<std::int32_t>(number) ? sizeof(std::int32_t) : sizeof(std::int64_t);
}

}  // namespace

std::size_t SortedIntegers::count_below(std::int64_t number) const {
  std::size_t first = 0;
  std::size_t count = size();
  for (; count > 1; count -= count / 2) first += at(first + count / 2 - 1) < number ? count / 2 : 0;
  return first + (count == 1 && at(first) < number ? 1 : 0);
}

bool Set::try_to_add_integer(std::int64_t number, std::size_t index) {
  const SortedIntegers old(cell_.value().payload);
  const std::size_t size = old.size();
  const std::size_t width = std::max(old.width(), width_for(number));
  if (std::cmp_greater_equal(size, cell_.context().settings.set_integers) || 1 + (size + 1) * width > kMaxPayload) {
    return false;
  }

  cell_.will_change();
  if (size == 0 || width != old.width()) {
    std::string widened(1, static_cast<char>(width));
    for (std::size_t i = 0; i < size; ++i) widened += bytes_of(old.at(i)).substr(0, width);
    copy_bytes(cell_.reshape(Encoding::IntegerSet, widened.size()), widened);
  }
  const std::size_t offset = 1 + index * width;
  copy_bytes(cell_.splice(Encoding::IntegerSet, offset, 0, width) + offset, bytes_of(number).substr(0, width));
  return true;
}

void Set::unpack_integers() {
  const std::string payload(cell_.value().payload);
  cell_.reshape(Encoding::PackedSet, 0);
  SetView({Encoding::IntegerSet, payload}).for_each([&](std::string_view member) { add(member); });
}

bool Set::add(std::string_view member) {
  const ValueSettings& settings = cell_.context().settings;
  if (const Value value = cell_.value(); value.encoding == Encoding::IntegerSet) {
    const SortedIntegers integers(value.payload);
    const std::optional<std::int64_t> number = parse_integer(member);
    if (number) {
      const std::size_t index = integers.count_below(*number);
      if (integers.holds_at(index, *number)) return false;
      if (try_to_add_integer(*number, index)) return true;
    }
    cell_.will_change();
    if ((!number || integers.size() == 0) && may_pack_one_more(settings, integers.size(), member)) unpack_integers();
    else make_big_set(cell_);
  }

  if (const Value value = cell_.value(); value.encoding == Encoding::PackedSet) {
    const Packed packed(value);
    if (packed.run().find(member) != packed.run().end()) return false;
    if (may_pack_one_more(settings, packed.size(), member) && Packed::has_room(value, {member})) {
      packed.insert(cell_, packed.run().end(), {member});
      return true;
    }
    cell_.will_change();
    make_big_set(cell_);
  }

  auto& big = Collection::in<BigSet>(cell_.value());
  const Table::Place place = big.table.find(member);
  if (place.found) return false;
  cell_.will_change();
  if (big.is_within_limits) {
    big.is_within_limits = big.was_integer_set ? parse_integer(member) && std::cmp_less(size(), settings.set_integers)
                                               : may_pack_one_more(settings, size(), member);
  }
  big.table.put(place, {member});
  return true;
}

bool Set::erase(std::string_view member) {
  const Value value = cell_.value();
  if (value.encoding == Encoding::Set) {
    Table& table = Collection::in<BigSet>(value).table;
    const Table::Place place = table.find(member);
    if (!place.found) return false;
    cell_.will_change();
    table.erase(place);
  } else if (value.encoding == Encoding::PackedSet) {
    const Packed packed(value);
    const Run::Iterator at = packed.run().find(member);
    if (at == packed.run().end()) return false;
    packed.erase(cell_, at, 1);
  } else {
    const SortedIntegers integers(value.payload);
    const std::optional<std::int64_t> number = parse_integer(member);
    const std::size_t index = integers.count_below(number.value_or(0));
    if (!number || !integers.holds_at(index, *number)) return false;
    cell_.will_change();
    cell_.splice(Encoding::IntegerSet, integers.offset_of(index), integers.width(), 0);
  }
  return true;
}

}  // namespace winnow
