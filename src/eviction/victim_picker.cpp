#include "winnow/eviction/victim_picker.h"

#include <algorithm>

namespace winnow {
namespace {

// The score climbs when more than three quarters of the samples are protected.
constexpr int kScoreOfUnprotected = -3;
constexpr int kScoreForIndexing = 128;

}  // namespace

std::optional<Victim> VictimPicker::pick() {
  if (is_indexing_ && !advance_index()) return std::nullopt;
  if (usage_.is_adaptive()) begin_eviction();
  samples_owed_ += settings_.policy.ranking == Ranking::Random ? 1 : settings_.samples;
  while (true) {
    while (samples_owed_ > 0 || pool_.empty()) {
      sample_next_bucket();
      if (protected_score_ < kScoreForIndexing) continue;
      protected_score_ = samples_owed_ = 0;
      is_indexing_ = true;
      indexed_under_ = settings_;
      return std::nullopt;
    }
    if (const std::optional<Victim> victim = take_best()) {
      usage_.evicted(victim->hash, victim->entry->usage());
      return victim;
    }
  }
}

void VictimPicker::begin_eviction() {
  const auto [candidates, sampled] = count_keys();
  usage_.begin_eviction(keyspace_.key_count(), candidates, sampled);
}

VictimPicker::KeyCounts VictimPicker::count_keys() const {
  KeyCounts counts;
  for (const Database* database : keyspace_.occupied()) {
    counts.of_policy += policy_table_of(*database).size();
    counts.sampled += table_of(*database).size();
  }
  return counts;
}

// Each eviction pays for a step of the walk. Returns whether there is anything to sample.
bool VictimPicker::advance_index() {
  bool has_walked = false;
  for (Database* database : keyspace_.occupied()) {
    if (database->subset() == nullptr) {
      keyspace_.index_subset(*database, [&settings = settings_](const Entry& entry) {
        return (entry.has_deadline() || !settings.policy.needs_deadline) && !settings.protects(entry.key());
      });
    }
    if (!database->subset()->is_complete() && !std::exchange(has_walked, true)) database->subset()->walk_some();
  }
  return count_keys().sampled > 0;
}

void VictimPicker::settings_changed() {
  // Ranks under one policy mean nothing under another.
  pool_.clear();
  if (indexed_under_.protected_prefixes != settings_.protected_prefixes || indexed_under_.policy != settings_.policy)
    drop_index();
}

void VictimPicker::drop_index_if_needless() {
  if (!is_indexing_) return;
  if (const auto [all, indexed] = count_keys(); indexed * 2 > all) drop_index();
}

void VictimPicker::drop_index() {
  if (!std::exchange(is_indexing_, false)) return;
  for (int index = 0; index < keyspace_.database_count(); ++index) keyspace_.database(index).drop_subset();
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
  const Stop stop = stops_.front();
  std::shift_left(stops_.begin(), stops_.end(), 1);
  stops_.back() = {choose_database(), stops_[stops_.size() - 2].point + kGoldenRatio};
  prefetch(&table_at(stops_.back()).sample_bucket(stops_.back().point));
  const Dict& soon = table_at(stops_[1]);
  soon.prefetch_items_in(soon.sample_bucket(stops_[1].point));

  const Database& database = keyspace_.database(stop.database);
  const Dict& table = table_of(database);
  const Bucket& bucket = table.sample_bucket(stop.point);
  int sampled = 0;
  table.for_each_in(bucket, [&](void* item) {
    Entry& entry = *static_cast<Entry*>(item);
    if (!settings_.protected_prefixes.empty()) [[unlikely]] {
      const bool is_protected = settings_.protects(entry.key());
      protected_score_ = std::max(protected_score_ + (is_protected ? 1 : kScoreOfUnprotected), 0);
      if (is_protected) return;
    }
    offer(entry, database);
    ++sampled;
  });
  samples_owed_ = std::max(samples_owed_ - std::max(sampled, 1), -static_cast<int>(Bucket::kSlots));
}

void VictimPicker::offer(Entry& entry, const Database& database) {
  const Rank rank = usage_.rank(entry.usage(), entry.deadline(), usage_.is_adaptive() ? entry.rough_bytes() : 0);
  if (!pool_.wants(rank)) return;
  const HashCode hash = keyspace_.key(entry.key()).hash;
  pool_.add({rank, &entry, hash, database.index(), entry.usage()});

  // Evicting it would also need its ghost's place, and its bucket in the table that it was not sampled from.
  if (usage_.is_adaptive()) usage_.model.prefetch_ghost(hash);
  if (entry.has_deadline())
    (settings_.policy.needs_deadline ? database.keys() : database.expires()).prefetch_bucket(hash);
}

std::optional<Victim> VictimPicker::take_best() {
  const Candidate& best = pool_.take_best();
  Database& database = keyspace_.database(best.database);
  if (!table_of(database).contains(best.hash, best.entry)) return std::nullopt;
  // Its block may since have gone to another key of the same bucket and tag, or it may have been used.
  if (keyspace_.key(best.entry->key()).hash != best.hash || best.entry->usage() != best.usage) return std::nullopt;
  if (settings_.policy.ranking == Ranking::NearestDeadline && best.entry->deadline() > best.rank) return std::nullopt;
  return Victim{&database, best.entry, best.hash};
}

}  // namespace winnow
