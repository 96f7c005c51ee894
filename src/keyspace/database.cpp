#include "winnow/keyspace/database.h"

namespace winnow {

Database::Database(int index, const ValueContext& context, const EntryTraits& traits)
    : epoch_(context.salts.next() >> 1 | 1),
      keys_(context.heap, traits, Dict::Deadlines::Ignored, context.salts.next()),
      expires_(context.heap, traits, Dict::Deadlines::Tracked, context.salts.next()),
      heap_(context.heap),
      index_(index),
      account_(context.heap),
      context_(context) {}

Database::~Database() {
  if (expiring_hashes_ != nullptr) account_.destroy(expiring_hashes_);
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

Entry* Database::allocate(std::string_view key, const Shape& shape, Usage usage, bool mark) {
  char* block = heap_.allocate(Entry::size_for(key.size(), shape.payload_size, shape.deadline != kNoDeadline));
  return Entry::create(block, key, shape.encoding, shape.payload_size, shape.deadline, usage, mark);
}

Entry* Database::insert(const Key& key, const Shape& shape, Usage usage, bool mark) {
  Entry* entry = allocate(key.name, shape, usage, mark);
  keys_.insert(key.hash, entry);
  if (entry->has_deadline()) add_deadline(entry, key.hash);
  if (subset_ != nullptr) [[unlikely]]
    subset_->add(*entry, key.hash);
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
  Entry* moved = allocate(entry->key(), shape, entry->usage(), entry->mark());
  copy_bytes(moved->payload(), {entry->payload(), kept});
  keys_.replace(hash, entry, moved);
  if (subset_ != nullptr) [[unlikely]] {
    subset_->remove(entry, hash);
    subset_->add(*moved, hash);
  }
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
  if (subset_ != nullptr) [[unlikely]]
    subset_->remove(entry, hash);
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
  if (subset_ != nullptr) subset_->follow_move(hash, from, to);
  return true;
}

bool Database::drain_some(std::vector<void*>& entries) {
  return keys_.drain_some(entries) || expires_.discard_some() ||
         (expiring_hashes_ != nullptr && expiring_hashes_->discard_some());
}

void Database::set_field_deadline(std::string_view name, Millis deadline) {
  if (expiring_hashes_ == nullptr && deadline == kNoDeadline) return;
  if (expiring_hashes_ == nullptr) expiring_hashes_ = account_.make<ScoredSet>(account_, context_);
  if (deadline == kNoDeadline) expiring_hashes_->erase(name);
  else expiring_hashes_->set({name, static_cast<double>(deadline)});
  if (expiring_hashes_->empty()) {
    earliest_field_deadline_ = std::numeric_limits<Millis>::max();
    account_.destroy(std::exchange(expiring_hashes_, nullptr));
  } else {
    earliest_field_deadline_ = static_cast<Millis>(expiring_hashes_->front().score);
  }
}

void Database::lower_field_deadline(std::string_view name, Millis deadline) {
  const std::optional<ScoredSet::Found> listed =
      expiring_hashes_ == nullptr ? std::nullopt : expiring_hashes_->find(name);
  if (!listed || static_cast<double>(deadline) < listed->score) set_field_deadline(name, deadline);
}

}  // namespace winnow
