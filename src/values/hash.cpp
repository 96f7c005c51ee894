#include "winnow/values/hash.h"

#include "winnow/values/sorted_set.h"

namespace winnow {
namespace {

class BigHash final : public BigRecordMap {
 public:
  explicit BigHash(const ValueContext& context) : BigRecordMap(context) {}
  ~BigHash() override {
    if (deadlines != nullptr) account.destroy(deadlines);
  }

  bool discard_some() override { return table.discard_some() || (deadlines != nullptr && deadlines->discard_some()); }

  std::string_view encoding_name() const override {
    if (!is_within_limits) return "hashtable";
    return deadlines != nullptr ? "listpackex" : "listpack";
  }

  void copy_to(ValueCell& cell) const override {
    const Collection* self = this;
    fill(cell, HashView({Encoding::Hash, bytes_of(self)})).is_within_limits = is_within_limits;
  }

  static BigHash& fill(ValueCell& cell, const HashView& source) {
    auto& big = make<BigHash>(cell.context());
    if (source.has_had_deadlines()) big.track_deadlines(cell.context());
    std::size_t index = 0;
    source.for_each([&](const Record& record) {
      big.table.add(record);
      if (const Millis deadline = source.deadline_in_walk(index++, record.first); deadline != kNoDeadline) {
        big.deadlines->insert({record.first, static_cast<double>(deadline)});
      }
    });
    big.place_in(cell, Encoding::Hash);
    return big;
  }

  void track_deadlines(const ValueContext& context) {
    if (deadlines == nullptr) deadlines = account.make<ScoredSet>(account, context);
  }

  // The fields that have a TTL, scored by their deadlines, which are below 2^53.
  ScoredSet* deadlines = nullptr;
};

BigHash* big_hash_in(Value value) {
  return value.encoding == Encoding::Hash ? &Collection::in<BigHash>(value) : nullptr;
}

// Where in the payload of a packed hash with TTLs the deadline of a record is.
std::size_t deadline_offset(Value value, std::size_t index) {
  return value.payload.size() - (Packed(value).size() - index) * sizeof(Millis);
}

Millis packed_deadline(Value value, std::size_t index) {
  return load<Millis>(value.payload.data() + deadline_offset(value, index));
}

// The number of records if there is none of that name.
std::size_t index_of_field(const Packed& packed, std::string_view field) {
  std::size_t index = 0;
  for (Run::Iterator at = packed.run().begin(); index < packed.size() && !at.is_named(field); ++at) ++index;
  return index;
}

void erase_packed_field(ValueCell& cell, std::size_t index) {
  const Value value = cell.value();
  const Packed packed(value);
  const std::size_t from_end = (packed.size() - index) * sizeof(Millis);
  packed.erase(cell, packed.at(index), 1);
  if (value.encoding == Encoding::PackedExpiringHash) {
    cell.splice(value.encoding, cell.value().payload.size() - from_end, sizeof(Millis), 0);
  }
}

// Makes sure that the payload ends in a deadline for each record, given that `present` of them have one.
void add_packed_deadlines(ValueCell& cell, std::size_t present, std::size_t records) {
  const std::size_t old_size = cell.value().payload.size();
  char* at = cell.reshape(Encoding::PackedExpiringHash, old_size + (records - present) * sizeof(Millis)) + old_size;
  for (; present < records; ++present, at += sizeof(Millis)) store(at, kNoDeadline);
}

}  // namespace

bool HashView::has_had_deadlines() const {
  const BigHash* big = big_hash_in(value_);
  return big != nullptr ? big->deadlines != nullptr : value_.encoding == Encoding::PackedExpiringHash;
}

void HashView::hide_before(Millis time) {
  hidden_before_ = time;
  if (const BigHash* big = big_hash_in(value_)) {
    hidden_count_ = SortedSetView(*big->deadlines).count_below(static_cast<double>(time), false);
    return;
  }
  for (std::size_t index = 0; index < RecordMap::size(); ++index) {
    hidden_count_ += is_overdue(packed_deadline(value_, index), time) ? 1U : 0U;
  }
}

Millis HashView::stored_deadline_of(std::string_view field) const {
  if (!has_had_deadlines()) return kNoDeadline;
  if (const BigHash* big = big_hash_in(value_)) {
    const std::optional<ScoredSet::Found> found = big->deadlines->find(field);
    return found ? static_cast<Millis>(found->score) : kNoDeadline;
  }
  const std::size_t index = index_of_field(Packed(value_), field);
  return index == RecordMap::size() ? kNoDeadline : packed_deadline(value_, index);
}

Millis HashView::deadline_in_walk(std::size_t index, std::string_view field) const {
  return value_.encoding == Encoding::PackedExpiringHash ? packed_deadline(value_, index) : stored_deadline_of(field);
}

Millis HashView::earliest_deadline() const {
  if (!has_had_deadlines()) return kNoDeadline;
  if (const BigHash* big = big_hash_in(value_)) {
    return big->deadlines->empty() ? kNoDeadline : static_cast<Millis>(big->deadlines->front().score);
  }
  // Without a sign, kNoDeadline is the latest of all.
  auto earliest = static_cast<std::uint64_t>(kNoDeadline);
  for (std::size_t index = 0; index < RecordMap::size(); ++index) {
    earliest = std::min(earliest, static_cast<std::uint64_t>(packed_deadline(value_, index)));
  }
  return static_cast<Millis>(earliest);
}

bool Hash::set(std::string_view field, std::string_view text, Ttl ttl) {
  cell_.will_change();
  const ValueSettings& settings = cell_.context().settings;
  const Value value = cell_.value();
  const Record record{field, text};
  const bool is_short = std::max(field.size(), text.size()) <= settings.hash_value;

  BigHash* big = big_hash_in(value);
  if (big == nullptr) {
    const Packed packed(value);
    const Run::Iterator at = packed.run().find(field);
    const bool is_new = at == packed.run().end();
    if (is_short && (!is_new || std::cmp_less(packed.size(), settings.hash_entries)) &&
        Packed::has_room(value, record)) {
      if (is_new) packed.insert(cell_, at, record);
      else packed.replace(cell_, at, record);
      if (value.encoding != Encoding::PackedExpiringHash) return is_new;
      if (is_new) add_packed_deadlines(cell_, packed.size(), packed.size() + 1);
      else if (ttl == Ttl::Cleared) set_deadline(field, kNoDeadline);
      return is_new;
    }
    big = &BigHash::fill(cell_, view());
  }

  const Table::Place place = big->table.find(field);
  big->table.put(place, record);
  big->is_within_limits &= is_short && std::cmp_less_equal(big->table.size(), settings.hash_entries);
  if (place.found && ttl == Ttl::Cleared && big->deadlines != nullptr) big->deadlines->erase(field);
  return !place.found;
}

bool Hash::erase(std::string_view field) {
  const Value value = cell_.value();
  BigHash* big = big_hash_in(value);
  if (big == nullptr) {
    const Packed packed(value);
    const std::size_t index = index_of_field(packed, field);
    if (index < packed.size()) erase_packed_field(cell_, index);
    return index < packed.size();
  }
  const Table::Place place = big->table.find(field);
  if (!place.found) return false;
  cell_.will_change();
  big->table.erase(place);
  if (big->deadlines != nullptr) big->deadlines->erase(field);
  return true;
}

void Hash::set_deadline(std::string_view field, Millis deadline) {
  cell_.will_change();
  if (const Value value = cell_.value(); value.encoding == Encoding::PackedHash) {
    if (value.payload.size() + size() * sizeof(Millis) <= kMaxPayload) add_packed_deadlines(cell_, 0, size());
    else BigHash::fill(cell_, view());
  }

  const Value value = cell_.value();
  if (BigHash* big = big_hash_in(value)) {
    big->track_deadlines(cell_.context());
    if (deadline == kNoDeadline) big->deadlines->erase(field);
    else big->deadlines->set({field, static_cast<double>(deadline)});
  } else {
    const std::size_t offset = deadline_offset(value, index_of_field(Packed(value), field));
    store(cell_.reshape(value.encoding, value.payload.size()) + offset, deadline);
  }
  if (deadline != kNoDeadline) cell_.field_will_expire(deadline);
}

std::vector<std::string> Hash::erase_due(Millis now, std::size_t most) {
  std::vector<std::string> erased;
  if (BigHash* big = big_hash_in(cell_.value())) {
    while (erased.size() < most && is_overdue(view().earliest_deadline(), now)) {
      cell_.will_change();
      big->table.erase(big->table.find(erased.emplace_back(big->deadlines->front().member)));
      big->deadlines->erase(0, 1);
    }
  } else if (view().has_had_deadlines()) {
    for (std::size_t index = size(); index-- > 0 && erased.size() < most;) {
      if (!is_overdue(packed_deadline(cell_.value(), index), now)) continue;
      erased.emplace_back((*Packed(cell_.value()).at(index)).first);
      erase_packed_field(cell_, index);
    }
  }
  return erased;
}

}  // namespace winnow
