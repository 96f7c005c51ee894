#include "winnow/keyspace/change_set.h"

#include "winnow/keyspace/write_key.h"
#include "winnow/values/hash.h"

namespace winnow {

[[gnu::noinline]] Entry* ChangeSet::without_the_overdue(Database& database, Entry& entry, const Key& key,
                                                        bool is_for_write) {
  if (keyspace_.is_replaying) return &entry;
  const bool removes = is_for_write || !keyspace_.is_frozen();
  if (entry.is_due(keyspace_.time().now())) {
    if (removes) expire(database, entry, key.hash);
    return nullptr;
  }
  if (entry.type() != Type::Hash) return &entry;
  if (!removes) return Hash::view(entry.value()).without_due(keyspace_.time().now()).size() == 0 ? nullptr : &entry;
  // The name may be a view of the entry, which can move.
  const std::string name(key.name);
  while (expire_some_fields(database, {name, key.hash})) {
  }
  return database.find({name, key.hash});
}

void ChangeSet::remove_unasked(Database& database, Entry& entry, HashCode hash, const Event& event) {
  if (keyspace_.removal_observer_ != nullptr) keyspace_.removal_observer_->key_removed(database.index(), entry.key());
  WriteKey(*this, database, {entry.key(), hash}, &entry).erase_unasked(event);
}

void ChangeSet::expire(Database& database, Entry& entry, HashCode hash) {
  keyspace_.traffic.observer->expiring(database, hash);
  remove_unasked(database, entry, hash, events::kExpired);
  ++keyspace_.expiry_change_count_;
  ++keyspace_.stats().expired_keys;
}

bool ChangeSet::expire_some_fields(Database& database, const Key& key) {
  constexpr std::size_t kFieldsPerStep = 128;
  Entry* entry = database.find(key);
  if (entry == nullptr || entry->type() != Type::Hash) return false;
  const HashView before = Hash::view(entry->value());
  if (!before.has_had_deadlines()) return false;
  const Millis now = keyspace_.time().now();
  const Millis earliest = before.earliest_deadline();
  if (!is_overdue(earliest, now)) {
    database.set_field_deadline(key.name, earliest);
    return false;
  }
  if (!keyspace_.is_ready_for_edit(database, *entry)) return true;

  const std::uint64_t changes_before = keyspace_.change_count_;
  std::vector<std::string> erased;
  {
    WriteKey handle(*this, database, key, entry);
    Hash hash = handle.edit<Hash>(events::kFieldsExpired);
    erased = hash.erase_due(now, kFieldsPerStep);
    database.set_field_deadline(key.name, hash.view().earliest_deadline());
  }
  if (keyspace_.removal_observer_ != nullptr)
    keyspace_.removal_observer_->fields_removed(database.index(), key.name, erased);
  keyspace_.expiry_change_count_ += keyspace_.change_count_ - changes_before;
  keyspace_.stats().expired_fields += erased.size();
  return erased.size() == kFieldsPerStep;
}

void ChangeSet::evict(Database& database, Entry& entry, HashCode hash) {
  keyspace_.traffic.observer->evicting(database, entry, hash);
  remove_unasked(database, entry, hash, events::kEvicted);
  ++keyspace_.stats().evicted_keys;
}

void ChangeSet::flush(int database) {
  if (keyspace_.observer_ != nullptr) keyspace_.observer_->before_replacing(keyspace_.database(database), nullptr);
  keyspace_.flush(database);
}

void ChangeSet::swap(int first, int second) {
  if (first == second) return;
  if (keyspace_.observer_ != nullptr) {
    keyspace_.observer_->before_replacing(keyspace_.database(first), &keyspace_.database(second));
    keyspace_.observer_->before_replacing(keyspace_.database(second), &keyspace_.database(first));
  }
  keyspace_.swap(first, second);
}

[[gnu::noinline]] void ChangeSet::keep_for_observer(const Database& database, const Key& key, const Event& event) {
  records_.push_back({event, database.index(), key.name.size()});
  names_ += key.name;
}

[[gnu::noinline]] void ChangeSet::notify_observer() {
  std::string_view names = names_;
  for (const Noted& noted : records_) {
    keyspace_.observer_->happened(noted.database, names.substr(0, noted.name_size), noted.event);
    names.remove_prefix(noted.name_size);
  }
  records_.clear();
  names_.clear();
  if (names_.capacity() > 64 * kKiB) {
    records_.shrink_to_fit();
    names_.shrink_to_fit();
  }
}

}  // namespace winnow
