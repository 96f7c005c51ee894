#include "winnow/eviction/victim_picker.h"

#include <algorithm>

namespace winnow {

Victim VictimPicker::pick() {
  samples_owed_ += settings_.policy.ranking == Ranking::Random ? 1 : settings_.samples;
  while (true) {
    while (samples_owed_ > 0 || pool_size_ == 0) sample_next_bucket();
    if (const std::optional<Victim> victim = take_best()) return *victim;
  }
}

VictimPicker::Rank VictimPicker::rank_of(const Entry& entry) {
  switch (settings_.policy.ranking) {
    case Ranking::LeastRecentlyUsed:
    case Ranking::LeastRecentlyModified: return usage_.last_use(entry.usage());
    // Most keys share a few counter values, and among them the one unused for longest goes first.
    case Ranking::LeastFrequentlyUsed:
      return Rank{usage_.frequency(entry.usage())} << 48 | usage_.last_use(entry.usage());
    case Ranking::NearestDeadline: return entry.deadline();
    case Ranking::Random:
    case Ranking::None: break;
  }
  return 0;
}

// In proportion to size, so that each key is sampled equally often wherever it lives.
int VictimPicker::choose_database() {
  const std::span<Database* const> databases = keyspace_.occupied();
  if (databases.size() == 1) return databases[0]->index();

  std::size_t buckets = 0;
  for (const Database* database : databases) buckets += table_of(*database).bucket_count();
  std::size_t drawn = random_.below(buckets);
  auto chosen = databases.begin();
  for (; drawn >= table_of(**chosen).bucket_count(); ++chosen) drawn -= table_of(**chosen).bucket_count();
  return (*chosen)->index();
}

void VictimPicker::sample_next_bucket() {
  constexpr std::uint64_t kGoldenStride = 0x9e3779b97f4a7c15;
  const Stop stop = stops_.front();
  std::shift_left(stops_.begin(), stops_.end(), 1);
  stops_.back() = {choose_database(), stops_[stops_.size() - 2].point + kGoldenStride};

  prefetch(&table_at(stops_.back()).sample_bucket(stops_.back().point));
  const Dict& soon = table_at(stops_[1]);
  soon.prefetch_items_in(soon.sample_bucket(stops_[1].point));

  const Database& database = keyspace_.database(stop.database);
  const Dict& table = table_of(database);
  int sampled = 0;
  table.for_each_in(table.sample_bucket(stop.point), [&](void* entry) {
    offer(*static_cast<Entry*>(entry), database);
    ++sampled;
  });
  samples_owed_ = std::max(samples_owed_ - std::max(sampled, 1), -static_cast<int>(Bucket::kSlots));
}

// Among equal ranks the earlier arrival goes first.
void VictimPicker::offer(Entry& entry, const Database& database) {
  const Rank rank = rank_of(entry);
  std::size_t at = 0;
  if (pool_size_ == pool_.size()) {
    if (rank >= pool_[0].rank) return;
    for (; at + 1 < pool_size_ && pool_[at + 1].rank > rank; ++at) pool_[at] = pool_[at + 1];
  } else {
    for (at = pool_size_++; at > 0 && pool_[at - 1].rank <= rank; --at) pool_[at] = pool_[at - 1];
  }

  const HashCode hash = keyspace_.key(entry.key()).hash;
  pool_[at] = {rank, &entry, hash, database.index()};
  // Evicting it would also need its bucket in the table that it was not sampled from.
  if (entry.has_deadline())
    (settings_.policy.needs_deadline ? database.keys() : database.expires()).prefetch_bucket(hash);
}

std::optional<Victim> VictimPicker::take_best() {
  const Candidate& best = pool_[--pool_size_];
  Database& database = keyspace_.database(best.database);
  if (!table_of(database).contains(best.hash, best.entry)) return std::nullopt;
  // Its block may since have gone to another key of the same bucket and tag, or it may have been used.
  if (keyspace_.key(best.entry->key()).hash != best.hash || rank_of(*best.entry) > best.rank) return std::nullopt;
  return Victim{&database, best.entry, best.hash};
}

}  // namespace winnow
