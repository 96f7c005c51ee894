#pragma once

#include <memory>

#include "winnow/containers/dict.h"
#include "winnow/keyspace/entry.h"
#include "winnow/keyspace/key_subset.h"
#include "winnow/values/scored_set.h"

namespace winnow {

// A key's name with its hash, which is the same in every database and table.
struct Key {
  std::string_view name;
  HashCode hash = 0;
  // What a look ahead found, which spares the real lookup a search if the database's epoch is still the same.
  Entry* sighted = nullptr;
  std::uint64_t epoch = 0;
};

class EntryTraits final : public ItemTraits {
 public:
  explicit EntryTraits(Random& random) : hasher_(random) {}

  const Hasher& hasher() const { return hasher_; }
  Key key(std::string_view name) const { return {name, hasher_(name)}; }
  HashCode hash_of(const void* entry) const override { return hasher_(static_cast<const Entry*>(entry)->key()); }
  Millis deadline_of(const void* entry) const override { return static_cast<const Entry*>(entry)->deadline(); }

 private:
  Hasher hasher_;
};

// One database's entries, and the two tables that index them: `keys` holds all, `expires` exactly those
// with a deadline. It keeps the three consistent and knows nothing of time or observers. Changes reach
// it only through a WriteKey.
class Database : Pinned {
 public:
  struct Shape {
    Encoding encoding;
    std::size_t payload_size;
    Millis deadline;
  };

  // Only LazyFree can free the entries.
  Database(int index, const ValueContext& context, const EntryTraits& traits);

  ~Database();

  int index() const { return index_; }
  // What it was when the latest snapshot began.
  int index_in_snapshot() const { return index_in_snapshot_; }
  const Dict& keys() const { return keys_; }
  const Dict& expires() const { return expires_; }
  // Null unless Keyspace::index_subset() has made one.
  KeySubset* subset() const { return subset_.get(); }
  void drop_subset() { subset_.reset(); }
  // Of the keys that have one. There must be some.
  Millis mean_deadline() const { return static_cast<Millis>(deadline_sum_ / expires_.size()); }

  // Finds overdue entries too.
  Entry* find(const Key& key) const {
    if (key.epoch == epoch_ && same_bytes(key.sighted->key(), key.name)) return key.sighted;
    return static_cast<Entry*>(keys_.find(
        key.hash, [&](const void* entry) { return same_bytes(static_cast<const Entry*>(entry)->key(), key.name); }));
  }

  // The two cache misses of a lookup, each for a whole batch at once: a prefetch holds up later instructions
  // while its page is looked up, so they are cheapest back to back.
  void prefetch_buckets(std::span<const Key> keys, bool for_writing) const;
  void prefetch_entries(std::span<Key> keys) const;

  // See Dict::reserve().
  void reserve(std::size_t keys, std::size_t expiring_keys) {
    keys_.reserve(keys);
    expires_.reserve(expiring_keys);
  }
  void shrink_to_fit() {
    keys_.shrink_to_fit();
    expires_.shrink_to_fit();
  }

  // See Dict::collect_due().
  void collect_due(Millis now, std::vector<void*>& entries) { expires_.collect_due(now, entries); }

  // Each hash with field TTLs is listed under a time before which none of them is due.
  bool has_fields_due(Millis now) const { return earliest_field_deadline_ < now; }
  std::size_t expiring_hash_count() const { return expiring_hashes_ == nullptr ? 0 : expiring_hashes_->size(); }
  std::string_view first_expiring_hash() const { return expiring_hashes_->front().member; }
  std::size_t table_bytes() const {
    return keys_.bytes() + expires_.bytes() + account_.bytes() + (subset_ == nullptr ? 0 : subset_->entries().bytes());
  }

 private:
  friend class ChangeSet;
  friend class Keyspace;
  friend class LazyFree;
  friend class WriteKey;

  // The caller fills in the payload.
  Entry* insert(const Key& key, const Shape& shape, Usage usage, bool mark);
  // May move the entry. Keeps the first `kept` bytes of its payload.
  Entry* reshape(Entry* entry, HashCode hash, const Shape& shape, std::size_t kept);
  // Leaves alone what the value owns.
  void remove(Entry* entry, HashCode hash);
  static char* payload_of(Entry* entry) { return entry->payload(); }

  // Returns false if the entry is not one of this database's.
  bool follow_move(HashCode hash, const void* from, const Entry* to);
  // Dismantles a database that is no longer in use, appending a hundred or so entries. Returns false when done.
  bool drain_some(std::vector<void*>& entries);

  // kNoDeadline takes the hash off the list.
  void set_field_deadline(std::string_view name, Millis deadline);
  void lower_field_deadline(std::string_view name, Millis deadline);

  Entry* allocate(std::string_view key, const Shape& shape, Usage usage, bool mark);
  Entry* relocate(Entry* entry, HashCode hash, const Shape& shape, std::size_t kept);
  void add_deadline(const Entry* entry, HashCode hash);
  void remove_deadline(const Entry* entry, HashCode hash);
  void note_new_deadline(const Entry* entry, HashCode hash, Millis old_deadline);

  std::uint64_t epoch_;  // Moves on whenever an entry leaves its address. Never 0, and unlike any other database's.
  Millis earliest_field_deadline_ = std::numeric_limits<Millis>::max();
  Dict keys_;
  Dict expires_;
  std::unique_ptr<KeySubset> subset_;
  Heap& heap_;
  Uint128 deadline_sum_ = 0;
  int index_;
  int index_in_snapshot_ = 0;
  Account account_;
  const ValueContext& context_;
  ScoredSet* expiring_hashes_ = nullptr;  // Null while empty. It holds blocks, so it has to lie in the heap.
};

}  // namespace winnow
