#include "winnow/keyspace/change_set.h"

#include "winnow/keyspace/write_key.h"

namespace winnow {

[[gnu::noinline]] void ChangeSet::expire(Database& database, Entry& entry, HashCode hash) {
  WriteKey(*this, database, {entry.key(), hash}, &entry).erase(Event::Expired);
  ++keyspace_.stats().expired_keys;
}

void ChangeSet::evict(Database& database, Entry& entry, HashCode hash) {
  WriteKey(*this, database, {entry.key(), hash}, &entry).erase(Event::Evicted);
  ++keyspace_.stats().evicted_keys;
}

void ChangeSet::flush(int database) {
  announce_replacing(database);
  keyspace_.flush(database);
}

void ChangeSet::swap(int first, int second) {
  if (first == second) return;
  announce_replacing(first);
  announce_replacing(second);
  keyspace_.swap(first, second);
}

void ChangeSet::announce_replacing(int database) {
  for (ChangeObserver* observer : keyspace_.observers_) observer->before_replacing(database);
}

[[gnu::noinline]] void ChangeSet::record_for_observers(const Database& database, const Key& key, const Entry* entry,
                                                       Event event) {
  const auto [changed, first_of_key] = changed_keys_.insert({database.index(), std::string(key.name), key.hash});
  records_.push_back({&*changed, event, first_of_key});
  if (!first_of_key) return;
  for (ChangeObserver* observer : keyspace_.observers_) observer->before_change(database.index(), key.name, entry);
}

[[gnu::noinline]] void ChangeSet::notify_observers() {
  for (ChangeObserver* observer : keyspace_.observers_) {
    for (const Record& record : records_) {
      if (record.first_of_key) observer->key_changed(record.key->database, record.key->name);
    }
    for (const Record& record : records_)
      observer->event_happened(record.key->database, record.key->name, record.event);
  }
  records_.clear();
  changed_keys_ = {};
}

}  // namespace winnow
