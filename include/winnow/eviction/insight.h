#pragma once

#include <deque>
#include <optional>

#include "winnow/base/histogram.h"
#include "winnow/eviction/miniatures.h"
#include "winnow/eviction/prefix_counts.h"

namespace winnow {

// What the cache can tell about its own work, in bounded memory and time.
//
// It sees two samples of the traffic. One is every request for some of the keys, chosen by hash, which feeds the
// miniatures and the causes of misses. The other is some of the requests for every key, which feeds the hot keys and
// the prefixes. Both are everything while the cache is small and traffic is light, and thin out as either grows.
class Insight final : public Job, private TrafficObserver {
 public:
  enum class MissCause : std::uint8_t { NeverSeen, Expired, Evicted, Deleted };
  using MissCounts = std::array<double, 4>;  // By cause.

  struct Victims {
    Histogram idle_millis;
    std::uint64_t with_ttl = 0;
    std::array<std::uint64_t, 6> by_type{};
  };

  struct Prediction {
    std::uint64_t maxmemory;
    std::string_view policy;
    double miss_ratio;
  };

  // The counts at one moment.
  struct Moment {
    Millis time;
    std::uint64_t hits;
    std::uint64_t misses;
    std::uint64_t evictions;
    std::size_t used_memory;
  };

  Insight(const EvictionSettings& settings, Keyspace& keyspace, const UsageTracker& usage, std::uint64_t seed);
  ~Insight() override { keyspace_.traffic.observer = nullptr; }

  void settings_changed();
  void tick();
  // Call with the keyspace's own counts cleared.
  void reset_stats();

  // Both are empty without `maxmemory`, or after too few reads.
  std::vector<Prediction> curve() const { return predict(0, Miniatures::kSizes.size()); }
  std::vector<Prediction> policies() const { return predict(Miniatures::kSizes.size(), Miniatures::kCount); }
  double sampled_share() const { return 1.0 / static_cast<double>(std::uint64_t{1} << thinning_); }

  MissCounts misses_by_cause() const;
  const Victims& victims() const { return victims_; }
  std::vector<TopKey> hot_keys() const { return hot_keys_.all(); }
  std::vector<TopKey> big_keys();
  PrefixCounts::ByPrefix prefixes() { return prefixes_.with_sizes(keyspace_, big_keys()); }
  // One a second for the last ten minutes, the oldest first.
  const std::deque<Moment>& moments() const { return moments_; }

  std::string_view name() const override { return "insight"; }
  bool pending() const override { return is_sweeping_; }
  void step() override;

 private:
  void looked_up(const Database& database, const Key& key, const Entry* entry, bool is_read) override;
  void written(const Database& database, const Key& key, const Entry* entry) override;
  void expiring(const Database& database, HashCode hash) override;
  void evicting(const Database& database, const Entry& entry, HashCode hash) override;
  void flushed() override;

  bool is_simulating() const { return settings_.maxmemory != 0 && !is_clearing_; }
  KeyFacts facts_of(const Entry& entry) const;
  void note_fate(HashCode id, MissCause cause);
  MissCause fate_of(HashCode id) const;
  std::uint64_t draw_gap() { return 1 + random_.below(2 * period_ - 1); }

  void fit_samples_to_traffic(Nanos elapsed);
  void set_thinning(unsigned thinning);
  void look_for_big_keys();
  void fade_counts();
  std::vector<Prediction> predict(std::size_t first, std::size_t end) const;

  const EvictionSettings& settings_;
  Keyspace& keyspace_;
  const UsageTracker& usage_;
  Random random_;
  Nanos last_tick_;

  // One key in 2^thinning_ is in the first sample, and one request in period_ in the second.
  unsigned thinning_ = 0;
  std::uint64_t period_ = 1;
  std::uint64_t key_samples_ = 0;  // Since the last tick.
  std::uint64_t request_samples_ = 0;
  Nanos next_widening_ = 0;
  std::uint64_t evictions_to_skip_ = 0;

  Miniatures miniatures_;
  EvictionSettings simulated_;
  bool is_sweeping_ = false;
  bool is_clearing_ = false;
  // The real hits and misses from before the time that the miniatures' counts cover.
  double earlier_hits_ = 0;
  double earlier_misses_ = 0;

  std::vector<std::uint16_t> fates_;  // A fingerprint and a cause, for keys that are gone.
  MissCounts sampled_misses_{};
  Victims victims_;
  HotKeys hot_keys_;
  BigKeys big_keys_;
  std::size_t searched_database_ = 0;
  std::uint64_t search_cursor_ = 0;
  PrefixCounts prefixes_;
  std::deque<Moment> moments_;
};

}  // namespace winnow
