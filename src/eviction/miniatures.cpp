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
      while (!cache.members.empty()) expel(index, keys_.at(cache.members.back()));
    } else if (!was_running && cache.is_running) {
      for (const SampleSlot slot : caches_[kPresentSize].members) {
        SampledKey& key = keys_.at(slot);
        admit(index, key);
        key.usages[index] = key.usages[kPresentSize];
      }
    }
  }
}

SampledKey* Miniatures::find_live(HashCode id) {
  SampledKey* key = keys_.find(id);
  if (key == nullptr || !is_overdue(*key)) return key;
  forget(*key);
  return nullptr;
}

SampledKey* Miniatures::find_or_add(HashCode id, const KeyFacts& facts) {
  SampledKey* key = find_live(id);
  if (key == nullptr) key = keys_.add(id);
  if (key == nullptr) return nullptr;
  for (std::size_t index = 0; index < kCount; ++index) {
    if (!key->is_in(index)) continue;
    Miniature& cache = caches_[index];
    cache.used = cache.used - key->facts.bytes + facts.bytes;
    cache.expiring = cache.expiring - (key->facts.has_deadline() ? 1 : 0) + (facts.has_deadline() ? 1 : 0);
  }
  key->facts = facts;
  return key;
}

void Miniatures::used(HashCode id, const KeyFacts* facts, bool is_read) {
  SampledKey* key = find_live(id);
  // The real cache has had it since before the sample did, and so would one that is no smaller.
  const bool was_there_before = key == nullptr && facts != nullptr;
  if (was_there_before) key = find_or_add(id, *facts);
  if (was_there_before && key == nullptr) return;
  // Storing a key after a miss is no second use of it.
  const bool is_refill = key != nullptr && std::exchange(key->awaits_refill, is_read && facts == nullptr) && !is_read;
  if (is_refill) return;

  reads_ += is_read ? 1 : 0;
  for (std::size_t index = 0; index < kCount; ++index) {
    Miniature& cache = caches_[index];
    if (!cache.is_running) continue;
    if (key != nullptr && key->is_in(index)) {
      key->usages[index] = cache.usage.accessed(key->usages[index], key->facts.has_deadline());
      continue;
    }
    if (is_read && !(was_there_before && index >= kPresentSize)) ++cache.misses;
    if (facts == nullptr) continue;
    make_room(index, key->facts.bytes, *key);
    admit(index, *key);
  }
}

void Miniatures::written(HashCode id, const KeyFacts& facts) {
  SampledKey* key = find_or_add(id, facts);
  for (std::size_t index = 0; key != nullptr && index < kCount; ++index) {
    if (!caches_[index].is_running) continue;
    make_room(index, key->is_in(index) ? 0 : facts.bytes, *key);
    if (key->is_in(index)) key->usages[index] = caches_[index].usage.modified(key->usages[index]);
    else admit(index, *key);
  }
}

void Miniatures::removed(HashCode id) {
  if (SampledKey* key = find_live(id)) forget(*key);
}

void Miniatures::admit(std::size_t index, SampledKey& key) {
  Miniature& cache = caches_[index];
  cache.usage.model.set_population(cache.members.size(), cache.members.size());
  key.usages[index] = cache.usage.created(key.id);
  key.places[index] = static_cast<SampleSlot>(cache.members.size());
  cache.members.push_back(keys_.slot_of(key));
  cache.used += key.facts.bytes;
  cache.expiring += key.facts.has_deadline() ? 1U : 0U;
}

void Miniatures::expel(std::size_t index, SampledKey& key) {
  Miniature& cache = caches_[index];
  cache.members[key.places[index]] = cache.members.back();
  keys_.at(cache.members.back()).places[index] = key.places[index];
  cache.members.pop_back();
  key.places[index] = kNoSlot;
  cache.used -= key.facts.bytes;
  cache.expiring -= key.facts.has_deadline() ? 1U : 0U;
}

void Miniatures::forget(SampledKey& key) {
  for (std::size_t index = 0; index < kCount; ++index) {
    if (key.is_in(index)) expel(index, key);
  }
  keys_.erase(key);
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
    if (victim->is_in_none() && victim != &spared) keys_.erase(*victim);
  }
}

// Null if it has looked at many keys and may evict none of them.
SampledKey* Miniatures::pick_victim(std::size_t index) {
  constexpr int kMostLooks = 128;
  Miniature& cache = caches_[index];
  const Policy& policy = cache.settings.policy;
  const std::size_t candidates = policy.needs_deadline ? cache.expiring : cache.members.size();
  if (cache.usage.is_adaptive()) cache.usage.begin_eviction(cache.members.size(), candidates, candidates);

  int owed = policy.ranking == Ranking::Random ? 1 : cache.settings.samples;
  for (int looks = 0; looks < kMostLooks || !cache.pool.empty();) {
    if ((owed > 0 || cache.pool.empty()) && looks < kMostLooks) {
      ++looks;
      const SampleSlot slot = cache.members[multiply_high(cache.hand += kGoldenRatio, cache.members.size())];
      const SampledKey& key = keys_.at(slot);
      if (key.facts.is_protected || (policy.needs_deadline && !key.facts.has_deadline())) continue;
      --owed;
      const Rank rank = cache.usage.rank(key.usages[index], key.facts.deadline, key.facts.bytes);
      if (cache.pool.wants(rank)) cache.pool.add({rank, slot, key.usages[index]});
      continue;
    }
    const Candidate& best = cache.pool.take_best();
    SampledKey& key = keys_.at(best.slot);
    if (key.is_in(index) && key.usages[index] == best.usage) return &key;
  }
  return nullptr;
}

bool Miniatures::sweep_some(HashCode mask) {
  constexpr std::size_t kChainsPerStep = 128;
  for (const std::size_t end = swept_chains_ + kChainsPerStep; swept_chains_ < end; ++swept_chains_) {
    for (SampleSlot slot = keys_.first_of_chain(swept_chains_); slot != kNoSlot;) {
      SampledKey& key = keys_.at(slot);
      slot = key.next;
      if (is_overdue(key) || key.is_in_none() || (key.id & mask) != 0) forget(key);
    }
  }
  swept_chains_ %= SampledKeys::kChains;
  return swept_chains_ != 0;
}

void Miniatures::scale_counts(double factor) {
  reads_ *= factor;
  for (Miniature& cache : caches_) cache.misses *= factor;
}

}  // namespace winnow
