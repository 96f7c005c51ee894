#include "winnow/persistence/snapshot.h"

#include <algorithm>

#include "winnow/base/numbers.h"

namespace winnow {
namespace {

constexpr std::size_t kChunkSize = 128 * kKiB;

// Whether writing it takes more than a step.
bool is_big(Value value) {
  return owns_memory(value.encoding) && owned_bytes(value) > (is_collection(value.encoding) ? 32 : 512) * kKiB;
}

}  // namespace

void Snapshot::begin(Order order) {
  Keyspace& keyspace = cache_.keyspace;
  order_ = std::move(order);
  file_ = std::make_unique<SnapshotFile>(disk_, settings_, order_.path, std::move(order_.file));
  is_walking_ = is_writing_ = true;
  unsaved_ = key_count_ = keyspace.key_count();
  unwalked_.assign(keyspace.occupied().begin(), keyspace.occupied().end());
  std::ranges::sort(unwalked_, std::greater(), &Database::index);
  cursor_ = 0;
  has_announced_database_ = false;
  main_.database = aside_.database = -1;
  write_header(order_);
  keyspace.begin_snapshot(*this);
}

void Snapshot::write_header(const Order& order) {
  const bool has_field_ttls = std::ranges::any_of(unwalked_, &Database::expiring_hash_count);
  RdbWriter& out = main_.out;
  out.header(rdb_version_for(has_field_ttls, order.dialect));
  out.aux_field("ctime", IntegerText(cache_.keyspace.time().unix_nanos() / kSecond).view());
  file_->put(out);
  file_->put_from_worker(order.add_aux_fields);

  out.libraries(libraries());
}

void Snapshot::abandon() {
  if (!std::exchange(is_writing_, false)) return;
  drop_borrowed();
  // Only closing reports the cause of a failure.
  if (file_->has_failed()) file_->close(order_.commit, sequel_for_file(false));
  else file_->discard(sequel_for_file(true));
}

Worker::Sequel Snapshot::sequel_for_file(bool is_abandoned) {
  return [this, is_abandoned](Status outcome) {
    file_.reset();
    std::exchange(order_, {}).sequel(is_abandoned ? Status(kAbandoned) : std::move(outcome));
  };
}

bool Snapshot::pending() const {
  if (!is_walking_ || (is_writing_ && file_->backlog() > kMostBacklogForWalking)) return false;
  // What is left otherwise is in flushed databases, and comes as they are freed.
  return !borrowed_.empty() || !unwalked_.empty() || unsaved_ == 0;
}

void Snapshot::step() {
  if (is_writing_ && file_->has_failed()) abandon();
  else if (!borrowed_.empty()) write_some_borrowed();
  else if (unsaved_ == 0) end_walk();
  else walk_some();
}

void Snapshot::walk_some() {
  constexpr std::size_t kKeysPerStep = 256;
  constexpr std::size_t kBytesPerStep = 32 * kKiB;
  const Database& database = *unwalked_.back();
  if (!std::exchange(has_announced_database_, true) && is_writing_) {
    select(main_, database.index_in_snapshot());
    main_.out.type(RdbType::TableSizes);
    main_.out.length(database.keys().size());
    main_.out.length(database.expires().size());
  }

  entries_.clear();
  const std::uint64_t next = database.keys().scan(cursor_, kKeysPerStep, entries_);
  for (const void* entry : entries_) prefetch(static_cast<const char*>(entry) + kCacheLine - kBlockAlignment);
  bytes_written_ = 0;
  for (void* entry : entries_) {
    // The next step scans the same range, and the marks make it skip what is done.
    if (bytes_written_ > kBytesPerStep) return;
    save(database, *static_cast<Entry*>(entry));
  }
  cursor_ = next;
  if (cursor_ == 0) database_flushed(database);
}

void Snapshot::end_walk() {
  cache_.keyspace.end_snapshot();
  is_walking_ = false;
  if (std::exchange(is_writing_, false)) {
    main_.out.type(RdbType::End);
    file_->put(main_.out);
    file_->close(order_.commit, sequel_for_file(false));
  }
  for (Lane* lane : {&main_, &aside_}) RdbWriter().swap(lane->out);
}

void Snapshot::database_flushed(const Database& database) {
  if (!unwalked_.empty() && unwalked_.back() == &database) {
    cursor_ = 0;
    has_announced_database_ = false;
  }
  std::erase(unwalked_, &database);
}

void Snapshot::save(const Database& database, Entry& entry) {
  if (!cache_.keyspace.is_unsaved(entry)) return;
  entry.flip_mark();
  --unsaved_;
  if (!is_writing_) return;

  const KeyFacts facts{database.index_in_snapshot(), entry.deadline(), entry.usage()};
  const Value value = entry.value();
  if (is_big(value)) [[unlikely]] {
    borrowed_[owned_address(value)] = {facts, std::string(entry.key()), value.encoding, std::string(value.payload)};
    return;
  }
  Lane& lane = free_lane();
  const std::size_t start = lane.out.size();
  write_value(lane.out, value, start_key(lane, facts, entry.key(), value), cache_.keyspace.time());
  bytes_written_ += lane.out.size() - start;
  pass_on_if_full(lane);
}

void Snapshot::select(Lane& lane, int database) {
  if (std::exchange(lane.database, database) == database) return;
  lane.out.type(RdbType::Database);
  lane.out.length(static_cast<std::uint64_t>(database));
}

// Writes all that comes before the value.
inline RdbType Snapshot::start_key(Lane& lane, const KeyFacts& facts, std::string_view name, Value value) const {
  RdbWriter& out = lane.out;
  select(lane, facts.database);
  if (facts.deadline != kNoDeadline) {
    out.type(RdbType::DeadlineInMillis);
    out.raw(bytes_of(cache_.keyspace.time().to_unix(facts.deadline)));
  }
  if (cache_.usage.counts_frequency()) {
    out.type(RdbType::Frequency);
    out.byte(cache_.usage.frequency(facts.usage));
  } else if (cache_.usage.ranks_by_age()) {
    out.type(RdbType::IdleSeconds);
    out.length(static_cast<std::uint64_t>(cache_.usage.idle_time(facts.usage) / 1000));
  }
  const RdbType type = rdb_type_of(value, order_.dialect);
  out.type(type);
  out.string(name);
  return type;
}

void Snapshot::pass_on_if_full(Lane& lane) {
  if (lane.out.size() < kChunkSize) return;
  if (&lane == &main_) file_->put(lane.out);
  else file_->put_aside(lane.out);
}

Snapshot::BorrowedByAddress::iterator Snapshot::find_borrowed(Value value) {
  return borrowed_.empty() || !owns_memory(value.encoding) ? borrowed_.end() : borrowed_.find(owned_address(value));
}

bool Snapshot::hurry(const Database& database, Entry& entry) {
  if (!is_big(entry.value())) return true;
  save(database, entry);
  const auto borrowed = find_borrowed(entry.value());
  if (borrowed == borrowed_.end()) return true;
  write_some(borrowed);
  return false;
}

// Another that has been begun comes first.
void Snapshot::write_some(BorrowedByAddress::iterator wanted) {
  if (!big_) {
    big_place_ = wanted;
    const Borrowed& key = wanted->second;
    const RdbType type = start_key(main_, key.facts, key.name, key.value());
    big_ = write_value_in_steps(main_.out, key.value(), type, cache_.keyspace.time());
  }
  if (big_->advance()) {
    pass_on_if_full(main_);
    return;
  }

  big_.reset();
  give_back(big_place_);
  file_->put(main_.out);
  file_->put_back();
  file_->put(aside_.out);
  main_.database = aside_.database = -1;
}

void Snapshot::finish(Value value) {
  const auto borrowed = find_borrowed(value);
  if (borrowed == borrowed_.end()) return;
  if (!big_ || big_place_ == borrowed) {
    do write_some(borrowed);
    while (big_);
    return;
  }
  const Borrowed& key = borrowed->second;
  const RdbType type = start_key(aside_, key.facts, key.name, key.value());
  for (Steps steps = write_value_in_steps(aside_.out, key.value(), type, cache_.keyspace.time()); steps.advance();)
    pass_on_if_full(aside_);
  give_back(borrowed);
}

bool Snapshot::keep(Value value) {
  const auto borrowed = find_borrowed(value);
  if (borrowed == borrowed_.end()) return false;
  borrowed->second.is_kept = true;
  ++kept_count_;
  return true;
}

void Snapshot::give_back(BorrowedByAddress::iterator borrowed) {
  const Borrowed key = std::move(borrowed_.extract(borrowed).mapped());
  if (!key.is_kept) return;
  --kept_count_;
  cache_.keyspace.lazy_free().release(key.value());
}

void Snapshot::drop_borrowed() {
  big_.reset();
  while (!borrowed_.empty()) give_back(borrowed_.begin());
}

}  // namespace winnow
