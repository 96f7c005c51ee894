#pragma once

#include <optional>

#include "winnow/base/hash.h"
#include "winnow/containers/run.h"

namespace winnow {

// An unordered set of records, found by their first part.
//
// A bucket is a run of a few records, so a short element costs no pointer and no block of its own. The table
// grows and shrinks one bucket at a time (linear hashing), keeping buckets near 160 bytes.
class Table : Pinned {
 public:
  // Where a record is or would go. Any change to the table ends it.
  struct Place {
    RunSlot* bucket;
    Run::Iterator at;
    bool found;

    Record record() const { return *at; }
  };

  // The salt gives each table its own order. Otherwise, records taken from one in order would pile up in another.
  Table(Account& account, const Hasher& hasher, std::uint64_t salt)
      : account_(account), hasher_(hasher), salt_(salt | 1) {}
  ~Table();

  std::size_t size() const { return size_; }

  Place find(std::string_view name) const {
    RunSlot& bucket = bucket_for(hash_of(name));
    const Run run = bucket.run(account_);
    const Run::Iterator at = run.find(name);
    return {&bucket, at, at != run.end()};
  }
  // The next record with the same first part.
  Place find_next(Place place) const {
    const Run run = place.bucket->run(account_);
    const std::string_view name = place.record().first;
    const Run::Iterator at = run.find(name, ++place.at);
    return {place.bucket, at, at != run.end()};
  }

  // Replaces the record that was found, or adds one. `record` must not be a view into the table.
  void put(const Place& place, const Record& record);
  // Does not look for another record with the same first part.
  void add(const Record& record) {
    RunSlot& bucket = bucket_for(hash_of(record.first));
    put({&bucket, bucket.run(account_).end(), false}, record);
  }
  void erase(const Place& place);
  // Replaces a short second part with one of the same length. That ends no place.
  static void overwrite(const Place& place, std::string_view second) {
    copy_bytes(const_cast<char*>(place.record().second.data()), second);
  }

  // The two cache misses of a lookup, for a caller with several to make.
  const RunSlot& prefetch_slot(std::string_view name) const {
    const RunSlot& bucket = bucket_for(hash_of(name));
    prefetch(&bucket);
    return bucket;
  }

  // Calls visit(Record) for about `wanted` records and returns the next cursor, which is below 2^32, or 0 at the
  // end. From 0 to 0, each record that was present throughout comes exactly once.
  template <typename Visit>
  std::uint64_t scan(std::uint64_t cursor, std::size_t wanted, Visit visit) const;
  // Calls visit(Record) until it returns false.
  template <typename Visit>
  void visit_while(Visit visit) const;
  template <typename Visit>
  void for_each(Visit visit) const {
    visit_while([&](const Record& record) {
      visit(record);
      return true;
    });
  }
  // Each record is equally likely. The table must not be empty.
  Place random_place(Random& random) const;

  // Frees some buckets. After the first call nothing else may be used. Returns false when all is gone.
  bool discard_some();

 private:
  using Hash = std::uint32_t;
  static constexpr std::size_t kPageSlots = kPageSize / sizeof(RunSlot);

  Hash hash_of(std::string_view name) const { return static_cast<Hash>(hasher_(name) * salt_ >> 32); }
  // Covers the bits that tell this bucket from all others.
  Hash mask_of(std::size_t index) const { return (index | ((mask_ + 1) / 2)) < buckets_ ? mask_ : mask_ / 2; }
  std::size_t index_of(Hash hash) const { return (hash & mask_) < buckets_ ? hash & mask_ : hash & (mask_ / 2); }
  RunSlot& bucket_at(std::size_t index) const { return pages_[index / kPageSlots][index % kPageSlots]; }
  RunSlot& bucket_for(Hash hash) const { return bucket_at(index_of(hash)); }
  static Hash reversed(Hash bits);

  void reset();
  void relieve(Hash hash);
  void split_bucket();
  bool merge_bucket();
  void add_slots();
  void remove_slots();
  void resize_first_page(std::size_t slots);
  void resize_page_list(std::size_t pages);

  Account& account_;
  const Hasher& hasher_;
  std::uint64_t salt_;
  // The first page grows by doubling; later ones are whole from the start.
  RunSlot only_bucket_;
  RunSlot* only_page_ = &only_bucket_;
  RunSlot** pages_ = &only_page_;
  std::size_t slots_ = 1;
  std::size_t page_capacity_ = 1;
  std::size_t buckets_ = 1;
  std::size_t size_ = 0;
  std::size_t record_bytes_ = 0;
  Hash mask_ = 0;  // One less than buckets_ rounded up to a power of two.
};

// Read backwards, a hash is a position, and each bucket holds one range of positions however many there are.
template <typename Visit>
std::uint64_t Table::scan(std::uint64_t cursor, std::size_t wanted, Visit visit) const {
  auto position = static_cast<Hash>(cursor);
  std::size_t seen = 0;
  do {
    const std::size_t index = index_of(reversed(position));
    const Hash within_bucket = ~reversed(mask_of(index));
    const bool starts_inside = (position & within_bucket) != 0;  // Buckets were merged since the last call.
    for (const Record record : bucket_at(index).run(account_)) {
      if (!starts_inside || reversed(hash_of(record.first)) >= position) visit(record);
    }
    seen += std::max<std::size_t>(bucket_at(index).count(), 1);
    position = (position | within_bucket) + 1;
  } while (position != 0 && seen < wanted);
  return position;
}

template <typename Visit>
void Table::visit_while(Visit visit) const {
  constexpr std::size_t kBucketsAhead = 4;
  for (std::size_t index = 0; index < buckets_; ++index) {
    if (index + kBucketsAhead < buckets_) bucket_at(index + kBucketsAhead).prefetch_run(account_);
    for (const Record record : bucket_at(index).run(account_)) {
      if (!visit(record)) return;
    }
  }
}

}  // namespace winnow
