#include "winnow/keyspace/database.h"

namespace winnow {

Database::Database(int index, Heap& heap, const EntryTraits& traits, Random& random)
    : epoch_(random.next() >> 1 | 1),
      keys_(heap, traits, Dict::Deadlines::Ignored, random.next()),
      expires_(heap, traits, Dict::Deadlines::Tracked, random.next()),
      heap_(heap),
      index_(index) {}

Database::~Database() {
  std::vector<void*> scratch;
  while (dismantle_some(scratch)) {
  }
}

void Database::prefetch_buckets(std::span<const Key> keys, bool for_writing) const {
  for (const Key& key : keys) keys_.prefetch_bucket(key.hash);
  if (!for_writing || expires_.empty()) return;
  for (const Key& key : keys) expires_.prefetch_bucket(key.hash);
}

void Database::prefetch_entries(std::span<Key> keys) const {
  for (Key& key : keys) {
    key.sighted = static_cast<Entry*>(keys_.likely_item(key.hash));
    key.epoch = key.sighted == nullptr ? 0 : epoch_;
  }
  for (const Key& key : keys) {
    // Prefetching null would cost a page walk that always fails.
    const char* block = key.sighted == nullptr ? reinterpret_cast<const char*>(this) : key.sighted->block();
    prefetch(block);
    prefetch(block + kCacheLine - kBlockAlignment);
  }
}

Entry* Database::allocate(std::string_view key, const Shape& shape, Usage usage) {
  char* block = heap_.allocate(Entry::size_for(key.size(), shape.payload_size, shape.deadline != kNoDeadline));
  return Entry::create(block, key, shape.encoding, shape.payload_size, shape.deadline, usage);
}

Entry* Database::insert(const Key& key, const Shape& shape, Usage usage) {
  Entry* entry = allocate(key.name, shape, usage);
  keys_.insert(key.hash, entry);
  if (entry->has_deadline()) add_deadline(entry, key.hash);
  return entry;
}

Entry* Database::reshape(Entry* entry, HashCode hash, const Shape& shape, std::size_t kept) {
  if (entry->has_deadline() != (shape.deadline != kNoDeadline)) return relocate(entry, hash, shape, kept);
  if (entry->payload_size() != shape.payload_size) {
    const std::size_t size = entry->size() - entry->payload_size() + shape.payload_size;
    if (Heap::block_size(size) != Heap::block_size(entry->size())) return relocate(entry, hash, shape, kept);
  }

  entry->set_shape(shape.encoding, shape.payload_size);
  if (const Millis old_deadline = entry->deadline(); old_deadline != shape.deadline) {
    entry->set_deadline(shape.deadline);
    note_new_deadline(entry, hash, old_deadline);
  }
  return entry;
}

Entry* Database::relocate(Entry* entry, HashCode hash, const Shape& shape, std::size_t kept) {
  Entry* moved = allocate(entry->key(), shape, entry->usage());
  copy_bytes(moved->payload(), {entry->payload(), kept});
  keys_.replace(hash, entry, moved);
  ++epoch_;

  if (entry->has_deadline() && moved->has_deadline()) {
    expires_.replace(hash, entry, moved);
    note_new_deadline(moved, hash, entry->deadline());
  } else if (entry->has_deadline()) {
    remove_deadline(entry, hash);
  } else if (moved->has_deadline()) {
    add_deadline(moved, hash);
  }
  heap_.release(entry->block(), entry->size());
  return moved;
}

void Database::remove(Entry* entry, HashCode hash) {
  keys_.erase(hash, entry);
  ++epoch_;
  if (entry->has_deadline()) remove_deadline(entry, hash);
  heap_.release(entry->block(), entry->size());
}

void Database::add_deadline(const Entry* entry, HashCode hash) {
  expires_.insert(hash, entry);
  deadline_sum_ += static_cast<Uint128>(entry->deadline());
}

void Database::remove_deadline(const Entry* entry, HashCode hash) {
  expires_.erase(hash, entry);
  deadline_sum_ -= static_cast<Uint128>(entry->deadline());
}

void Database::note_new_deadline(const Entry* entry, HashCode hash, Millis old_deadline) {
  deadline_sum_ += static_cast<Uint128>(entry->deadline() - old_deadline);
  if (entry->deadline() < old_deadline) expires_.deadline_advanced(hash, entry, entry->deadline());
}

bool Database::follow_move(HashCode hash, const void* from, const Entry* to) {
  if (!keys_.replace(hash, from, to)) return false;
  ++epoch_;
  if (to->has_deadline()) expires_.replace(hash, from, to);
  return true;
}

bool Database::dismantle_some(std::vector<void*>& scratch) {
  scratch.clear();
  const bool more_keys = keys_.drain_some(scratch);
  for (void* item : scratch) {
    auto* entry = static_cast<Entry*>(item);
    release_owned(entry->value(), heap_);
    heap_.release(entry->block(), entry->size());
  }
  return more_keys || expires_.discard_some();
}

}  // namespace winnow
