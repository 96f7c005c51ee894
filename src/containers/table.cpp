#include "winnow/containers/table.h"

namespace winnow {
namespace {

// Means over all buckets. One that is due to be split holds up to twice as much.
constexpr std::size_t kBucketBytes = 160;
constexpr std::size_t kBucketRecords = 8;

bool needs_more_than(std::size_t buckets, std::size_t records, std::size_t bytes) {
  return records > buckets * kBucketRecords || (bytes > buckets * kBucketBytes && records > buckets);
}

// How far a bucket is from the most that it may hold; With short records, 1 is far above what chance allows.
std::size_t crowding(std::size_t records, std::size_t bytes) { return std::max(records / 48, bytes / (12 * kKiB)); }

}  // namespace

Table::~Table() {
  while (discard_some()) {
  }
}

void Table::reset() {
  only_page_ = &only_bucket_;
  pages_ = &only_page_;
  slots_ = page_capacity_ = 1;
  buckets_ = 1;
  mask_ = 0;
}

Table::Hash Table::reversed(Hash bits) {
  bits = std::byteswap(bits);
  bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
  bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
  return (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
}

void Table::put(const Place& place, const Record& record) {
  RunSlot& bucket = *place.bucket;
  const std::size_t removed = place.found ? place.at.size() : 0;
  const std::size_t added = Run::size_of(record, &account_);
  const std::size_t new_records = place.found ? 0 : 1;
  if (place.found) place.at.release(account_);
  const std::size_t offset = bucket.run(account_).offset_of(place.at);
  Run::write(bucket.splice(account_, &bucket, offset, removed, added, bucket.count() + new_records), record, &account_);
  size_ += new_records;
  record_bytes_ += added - removed;
  if (crowding(bucket.count(), bucket.size()) > 0) [[unlikely]]
    relieve(hash_of(record.first));
  for (int splits = 0; splits < 2 && needs_more_than(buckets_, size_, record_bytes_); ++splits) split_bucket();
}

void Table::erase(const Place& place) {
  RunSlot& bucket = *place.bucket;
  const std::size_t removed = place.at.size();
  place.at.release(account_);
  bucket.splice(account_, &bucket, bucket.run(account_).offset_of(place.at), removed, 0, bucket.count() - 1);
  --size_;
  record_bytes_ -= removed;
  if (size_ == 0) {
    while (discard_some()) {
    }
    reset();
  }
  for (int merges = 0; merges < 3 && buckets_ > 1 && !needs_more_than(buckets_ / 2, size_, record_bytes_); ++merges) {
    if (!merge_bucket()) break;
  }
}

// Records that come back in the order of a scan, to a table that has shrunk since, all fall into one bucket. The table
// then grows ahead of its contents until that bucket's turn to be split has come.
void Table::relieve(Hash hash) {
  const auto crowded = [&] { return crowding(bucket_for(hash).count(), bucket_for(hash).size()); };
  for (int splits = 0; (splits < 128 && crowded() > 0) || crowded() > 3; ++splits) split_bucket();
}

void Table::split_bucket() {
  if (buckets_ == slots_) add_slots();
  const std::size_t added = buckets_++;
  if (added > mask_) mask_ = 2 * mask_ + 1;
  const std::size_t source = added & (mask_ / 2);
  bucket_at(source + 1).prefetch_run(account_);

  RunSlot old = std::exchange(bucket_at(source), {});
  const Run run = old.run(account_);
  std::array<bool, RunSlot::kMostRecords> moves;
  std::array<std::size_t, 2> bytes{};
  std::array<std::size_t, 2> counts{};
  std::size_t index = 0;
  for (Run::Iterator at = run.begin(); at != run.end(); ++at, ++index) {
    moves[index] = (hash_of((*at).first) & mask_) == added;
    bytes[moves[index]] += at.size();
    ++counts[moves[index]];
  }
  const auto fill = [&](RunSlot& bucket, bool moved) {
    return bucket.splice(account_, &bucket, 0, 0, bytes[moved], counts[moved]);
  };
  std::array<char*, 2> ends = {fill(bucket_at(source), false), fill(bucket_at(added), true)};
  index = 0;
  for (Run::Iterator at = run.begin(); at != run.end(); ++at, ++index) {
    ends[moves[index]] = copy_bytes(ends[moves[index]], {at.address(), at.size()});
  }
  old.release_block(account_);
}

// Erasing in the order of a scan leaves the rest in a few buckets, which must not be merged however empty the table is.
bool Table::merge_bucket() {
  RunSlot& last = bucket_at(buckets_ - 1);
  RunSlot& target = bucket_at((buckets_ - 1) & (mask_ / 2));
  if (last.count() > 0 && crowding(last.count() + target.count(), last.size() + target.size()) > 0) return false;
  --buckets_;
  target.append(account_, &target, last.run(account_).bytes(), last.count());
  last.release_block(account_);
  if (buckets_ == mask_ / 2 + 1) mask_ /= 2;
  remove_slots();
  return true;
}

void Table::add_slots() {
  if (slots_ < kPageSlots) {
    resize_first_page(std::max<std::size_t>(2 * slots_, 8));
    return;
  }
  const std::size_t pages = slots_ / kPageSlots;
  if (pages == page_capacity_) resize_page_list(2 * pages);
  pages_[pages] = account_.make<std::array<RunSlot, kPageSlots>>()->data();
  slots_ += kPageSlots;
}

// Some are left to spare, so that a table at a boundary does not take and free them in turn.
void Table::remove_slots() {
  if (slots_ > kPageSlots && buckets_ + kPageSlots + kPageSlots / 2 <= slots_) {
    slots_ -= kPageSlots;
    account_.release_fixed(pages_[slots_ / kPageSlots], kPageSize);
    if (slots_ / kPageSlots <= page_capacity_ / 4) resize_page_list(page_capacity_ / 2);
  } else if (slots_ <= kPageSlots && slots_ > 8 && buckets_ <= slots_ / 4) {
    resize_first_page(slots_ / 2);
  }
}

void Table::resize_first_page(std::size_t slots) {
  auto* page = reinterpret_cast<RunSlot*>(account_.allocate_fixed(slots * sizeof(RunSlot)));
  std::uninitialized_fill_n(page, slots, RunSlot());
  for (std::size_t index = 0; index < buckets_; ++index) {
    page[index] = std::exchange(bucket_at(index), {});
    page[index].set_holder(account_, &page[index]);
  }
  if (slots_ > 1) account_.release_fixed(pages_[0], slots_ * sizeof(RunSlot));
  pages_[0] = page;
  slots_ = slots;
}

void Table::resize_page_list(std::size_t pages) {
  auto** list = reinterpret_cast<RunSlot**>(account_.allocate_fixed(pages * sizeof(RunSlot*)));
  std::copy_n(pages_, slots_ / kPageSlots, list);
  if (pages_ != &only_page_) account_.release_fixed(pages_, page_capacity_ * sizeof(RunSlot*));
  pages_ = list;
  page_capacity_ = pages;
}

// Drawing a place in a bucket, and trying again if nothing is there, keeps small buckets from being favoured.
Table::Place Table::random_place(Random& random) const {
  const std::size_t places = 3 * (size_ / buckets_) + 6;
  for (int attempt = 0;; ++attempt) {
    std::size_t index = random.below(buckets_);
    // A table that could not shrink may be nearly empty.
    while (attempt > 1000 && bucket_at(index).count() == 0) index = (index + 1) % buckets_;
    RunSlot& bucket = bucket_at(index);
    const std::size_t drawn = random.below(std::max(places, bucket.count()));
    if (drawn < bucket.count()) return {&bucket, Run::advanced(bucket.run(account_).begin(), drawn), true};
  }
}

bool Table::discard_some() {
  constexpr std::size_t kBucketsAtOnce = 32;
  const std::size_t kept = buckets_ - std::min(buckets_, kBucketsAtOnce);
  for (std::size_t index = kept; index < buckets_; ++index) bucket_at(index).prefetch_run(account_);
  while (buckets_ > kept) bucket_at(--buckets_).release_all(account_);
  while (slots_ > 1 && buckets_ <= (slots_ - 1) / kPageSlots * kPageSlots) {
    const std::size_t slots = std::min(slots_, kPageSlots);
    slots_ -= slots;
    account_.release_fixed(pages_[slots_ / kPageSlots], slots * sizeof(RunSlot));
  }
  if (buckets_ == 0 && pages_ != &only_page_) {
    account_.release_fixed(std::exchange(pages_, &only_page_), page_capacity_ * sizeof(RunSlot*));
  }
  return buckets_ > 0;
}

}  // namespace winnow
