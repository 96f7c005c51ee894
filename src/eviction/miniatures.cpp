#include "winnow/eviction/miniatures.h"

#include <algorithm>

namespace winnow {

Miniatures::Miniatures(const Timeline& time, Random& random) : time_(time) {
  for (std::size_t index = 0; index < kCount; ++index) caches_.emplace_back(time, random);
}

void Miniatures::configure(const EvictionSettings& settings, double share) {
  const auto room =
      static_cast<double>(settings.maxmemory - std::min<std::uint64_t>(settings.maxmemory, Heap::used_when_empty()));
  for (std::size_t index = 0; index < kCount; ++index) {
    Miniature& cache = caches_[index];
    const bool is_of_curve = index < kSizes.size();
    const Ranking present = settings.policy.ranking == Ranking::None ? Ranking::Adaptive : settings.policy.ranking;
    const Ranking ranking = is_of_curve ? present : kRankings[index - kSizes.size()];
    const Policy policy = *std::ranges::find_if(kPolicies, [&](const Policy& known) {
      return known.ranking == ranking && known.needs_deadline == settings.policy.needs_deadline;
    });
    if (policy != cache.settings.policy) cache.pool.clear();
    cache.settings = settings;
    cache.settings.policy = policy;
    const double bytes = static_cast<double>(settings.maxmemory) * ((is_of_curve ? kSizes[index] : 1) - 1) + room;
    cache.capacity = static_cast<std::size_t>(std::clamp(bytes * share, 0.0, 1e18));

    // One that starts goes on from what the present one holds.
    const bool was_running = std::exchange(cache.is_running, is_of_curve || ranking != present);
    if (was_running && !cache.is_running) {
      while (!cache.members.empty()) expel(index, *cache.members.back());
    } else if (!was_running && cache.is_running) {
      for (SampledKey* key : caches_[kPresentSize].members) {
        admit(index, *key);
        key->usages[index] = key->usages[kPresentSize];
      }
    }
  }
}

Miniatures::SampledKey* Miniatures::find_live(HashCode id) {
  const auto found = keys_.find(id);
  if (found == keys_.end()) return nullptr;
  const Millis deadline = found->second.facts.deadline;
  if (deadline == kNoDeadline || deadline >= time_.now()) return &found->second;
  forget(found->second);
  return nullptr;
}

Miniatures::SampledKey& Miniatures::find_or_add(HashCode id, const Facts& facts) {
  SampledKey* key = find_live(id);
  if (key == nullptr) {
    key = &keys_[id];
    key->id = id;
    key->places.fill(kAbsent);
  }
  for (std::size_t index = 0; index < kCount; ++index) {
    if (key->places[index] == kAbsent) continue;
    caches_[index].used = caches_[index].used - key->facts.bytes + facts.bytes;
    caches_[index].expiring = caches_[index].expiring - (key->facts.deadline != kNoDeadline ? 1 : 0) +
                              (facts.deadline != kNoDeadline ? 1 : 0);
  }
  key->facts = facts;
  return *key;
}

void Miniatures::used(HashCode id, const Facts* facts, bool is_read) {
  SampledKey* key = find_live(id);
  // The real cache has had it since before the sample did, and so would one that is no smaller.
  const bool was_there_before = key == nullptr && facts != nullptr;
  if (was_there_before) key = &find_or_add(id, *facts);
  // Storing a key after a miss is no second use of it.
  const bool is_refill = key != nullptr && std::exchange(key->awaits_refill, is_read && facts == nullptr) && !is_read;
  if (is_refill) return;

  reads_ += is_read ? 1 : 0;
  for (std::size_t index = 0; index < kCount; ++index) {
    Miniature& cache = caches_[index];
    if (!cache.is_running) continue;
    if (key != nullptr && key->places[index] != kAbsent) {
      key->usages[index] = cache.usage.accessed(key->usages[index], key->facts.deadline != kNoDeadline);
      continue;
    }
    if (is_read && !(was_there_before && index >= kPresentSize)) ++cache.misses;
    if (facts == nullptr) continue;
    make_room(index, key->facts.bytes, *key);
    admit(index, *key);
  }
}

void Miniatures::written(HashCode id, const Facts& facts) {
  SampledKey& key = find_or_add(id, facts);
  for (std::size_t index = 0; index < kCount; ++index) {
    if (!caches_[index].is_running) continue;
    make_room(index, key.places[index] == kAbsent ? facts.bytes : 0, key);
    if (key.places[index] == kAbsent) admit(index, key);
    else key.usages[index] = caches_[index].usage.modified(key.usages[index]);
  }
}

void Miniatures::removed(HashCode id) {
  if (SampledKey* key = find_live(id)) forget(*key);
}

void Miniatures::admit(std::size_t index, SampledKey& key) {
  Miniature& cache = caches_[index];
  cache.usage.model.set_population(cache.members.size(), cache.members.size());
  key.usages[index] = cache.usage.created(key.id);
  key.places[index] = static_cast<std::uint32_t>(cache.members.size());
  cache.members.push_back(&key);
  cache.used += key.facts.bytes;
  cache.expiring += key.facts.deadline != kNoDeadline ? 1 : 0;
  ++key.holders;
}

void Miniatures::expel(std::size_t index, SampledKey& key) {
  Miniature& cache = caches_[index];
  cache.members[key.places[index]] = cache.members.back();
  cache.members.back()->places[index] = key.places[index];
  cache.members.pop_back();
  key.places[index] = kAbsent;
  cache.used -= key.facts.bytes;
  cache.expiring -= key.facts.deadline != kNoDeadline ? 1 : 0;
  --key.holders;
}

void Miniatures::forget(SampledKey& key) {
  for (std::size_t index = 0; index < kCount; ++index) {
    if (key.places[index] != kAbsent) expel(index, key);
  }
  keys_.erase(keys_.find(key.id));
}

void Miniatures::make_room(std::size_t index, std::size_t bytes, const SampledKey& spared) {
  constexpr int kMostAtOnce = 32;
  Miniature& cache = caches_[index];
  const auto is_full = [&] { return cache.used + cache.usage.model.ghost_bytes() + bytes > cache.capacity; };
  for (int left = is_thinning ? 0 : kMostAtOnce; left > 0 && !cache.members.empty() && is_full(); --left) {
    SampledKey* victim = pick_victim(index);
    if (victim == nullptr) return;
    cache.usage.evicted(victim->id, victim->usages[index]);
    expel(index, *victim);
    if (victim->holders == 0 && victim != &spared) forget(*victim);
  }
}

// Null if it has looked at many keys and may evict none of them.
Miniatures::SampledKey* Miniatures::pick_victim(std::size_t index) {
  constexpr int kMostLooks = 128;
  Miniature& cache = caches_[index];
  const Policy& policy = cache.settings.policy;
  if (cache.usage.is_adaptive())
    cache.usage.begin_eviction(cache.members.size(), policy.needs_deadline ? cache.expiring : cache.members.size());

  int owed = policy.ranking == Ranking::Random ? 1 : cache.settings.samples;
  for (int looks = 0; looks < kMostLooks || !cache.pool.empty();) {
    if ((owed > 0 || cache.pool.empty()) && looks < kMostLooks) {
      ++looks;
      const SampledKey& key = *cache.members[multiply_high(cache.hand += 0x9e3779b97f4a7c15, cache.members.size())];
      if (key.facts.is_protected || (policy.needs_deadline && key.facts.deadline == kNoDeadline)) continue;
      --owed;
      const Rank rank = cache.usage.rank(key.usages[index], key.facts.deadline, key.facts.bytes);
      if (cache.pool.wants(rank)) cache.pool.add({rank, key.id, key.usages[index]});
      continue;
    }
    const Candidate& best = cache.pool.take_best();
    const auto found = keys_.find(best.id);
    if (found != keys_.end() && found->second.places[index] != kAbsent && found->second.usages[index] == best.usage)
      return &found->second;
  }
  return nullptr;
}

bool Miniatures::sweep_some(HashCode mask) {
  constexpr std::size_t kBucketsPerStep = 128;
  const std::size_t end = std::min(swept_buckets_ + kBucketsPerStep, keys_.bucket_count());
  for (; swept_buckets_ < end; ++swept_buckets_) {
    for (auto next = keys_.begin(swept_buckets_); next != keys_.end(swept_buckets_);) {
      SampledKey& key = (next++)->second;
      const bool is_overdue = key.facts.deadline != kNoDeadline && key.facts.deadline < time_.now();
      if (is_overdue || key.holders == 0 || (key.id & mask) != 0) forget(key);
    }
  }
  if (swept_buckets_ < keys_.bucket_count()) return true;
  swept_buckets_ = 0;
  return false;
}

void Miniatures::scale_counts(double factor) {
  reads_ *= factor;
  for (Miniature& cache : caches_) cache.misses *= factor;
}

}  // namespace winnow
