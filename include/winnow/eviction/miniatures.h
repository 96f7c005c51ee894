#pragma once

#include <deque>
#include "winnow/eviction/sampled_keys.h"
#include "winnow/eviction/usage_tracker.h"

namespace winnow {

// Small caches that get the requests for a sample of the keys, each with its share of some other size or with another
// policy. They rank, pool and learn by the real code. See "Cache Modeling and Optimization using Miniature
// Simulations" (Waldspurger, Saemundson, Ahmad and Park, USENIX ATC 2017), which builds on SHARDS.
//
// After a miss that the real cache does not have, they assume that the client would store the key again.
class Miniatures : Pinned {
 public:
  // Times `maxmemory`, under the policy in use.
  static constexpr std::array kSizes = {0.25, 0.5, 1.0, 2.0, 4.0};
  static constexpr std::size_t kPresentSize = 2;
  // At the present size. They follow the others in the order of miniatures.
  static constexpr std::array kRankings = {Ranking::LeastRecentlyUsed, Ranking::LeastFrequentlyUsed, Ranking::Adaptive};
  static constexpr std::size_t kCount = kSizes.size() + kRankings.size();
  static_assert(kCount == SampledKey::kCaches);

  Miniatures(const Timeline& time, Random& random);

  // `share` is that of the keys that are in the sample.
  void configure(const EvictionSettings& settings, double share);
  const Policy& policy_of(std::size_t index) const { return caches_[index].settings.policy; }

  // `facts` are null if the real cache lacks the key.
  void used(HashCode id, const KeyFacts* facts, bool is_read);
  void written(HashCode id, const KeyFacts& facts);
  void removed(HashCode id);

  // Drops some of the keys that are overdue, or whose id has a bit of `mask`. Returns false after the last.
  bool sweep_some(HashCode mask);
  void restart_sweep() { swept_chains_ = 0; }
  std::size_t key_count() const { return keys_.size(); }

  double reads() const { return reads_; }
  double misses(std::size_t index) const { return caches_[serving(index)].misses; }
  void scale_counts(double factor);

  // While true they evict nothing, since they hold keys that are about to be swept out.
  bool is_thinning = false;

 private:
  struct Candidate {
    Rank rank;
    SampleSlot slot;
    Usage usage;
  };

  struct Miniature {
    Miniature(const Timeline& time, Random& random) : usage(settings, time, random) {}

    EvictionSettings settings;
    UsageTracker usage;
    bool is_running = true;
    std::size_t capacity = 0;
    std::size_t used = 0;
    std::size_t expiring = 0;
    std::vector<SampleSlot> members;
    std::size_t hand = 0;
    CandidatePool<Candidate> pool;
    double misses = 0;
  };

  // One that would repeat the present size and policy does not run.
  std::size_t serving(std::size_t index) const { return caches_[index].is_running ? index : kPresentSize; }
  bool is_overdue(const SampledKey& key) const { return key.facts.has_deadline() && key.facts.deadline < time_.now(); }
  SampledKey* find_live(HashCode id);
  SampledKey* find_or_add(HashCode id, const KeyFacts& facts);
  void admit(std::size_t index, SampledKey& key);
  void expel(std::size_t index, SampledKey& key);
  void make_room(std::size_t index, std::size_t bytes, const SampledKey& spared);
  SampledKey* pick_victim(std::size_t index);
  void forget(SampledKey& key);

  const Timeline& time_;
  std::deque<Miniature> caches_;
  SampledKeys keys_;
  std::size_t swept_chains_ = 0;
  double reads_ = 0;
};

}  // namespace winnow
