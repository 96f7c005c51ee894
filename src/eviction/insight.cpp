#include "winnow/eviction/insight.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace winnow {
namespace {

// What each sample may take. A busy server gives each a quarter of that, since its time is worth more.
constexpr std::uint64_t kBusyRequestsPerSecond = 300'000;
constexpr std::uint64_t kKeySamplesPerSecond = 50'000;
constexpr std::uint64_t kRequestSamplesPerSecond = 20'000;
// Of the real cache's keys, and of all that the miniatures hold.
constexpr std::size_t kMostSampledKeys = 4000;
constexpr std::size_t kMostSimulatedKeys = 18'000;

constexpr unsigned kFirstSampleBit = 32;
constexpr unsigned kMostThinning = 28;
constexpr unsigned kCauseBits = 2;

// The database is mixed into bits that do not decide on the sample.
HashCode id_of(const Database& database, HashCode hash) {
  return hash ^ static_cast<std::uint32_t>(static_cast<unsigned>(database.index()) * 0x9e3779b1U);
}

std::uint16_t fate_mark(HashCode id) { return static_cast<std::uint16_t>(id >> 16 << kCauseBits); }

}  // namespace

Insight::Insight(const EvictionSettings& settings, Keyspace& keyspace, const UsageTracker& usage, std::uint64_t seed)
    : settings_(settings),
      keyspace_(keyspace),
      usage_(usage),
      random_(seed),
      last_tick_(keyspace.time().steady()),
      miniatures_(keyspace.time(), random_),
      fates_(std::size_t{1} << 16),
      big_keys_(keyspace) {
  keyspace.traffic.observer = this;
  settings_changed();
}

void Insight::settings_changed() {
  if (settings_.maxmemory != simulated_.maxmemory || settings_.policy != simulated_.policy) {
    // A limit that is only being trimmed leaves the past true enough.
    const auto change = static_cast<double>(settings_.maxmemory) /
                        static_cast<double>(std::max<std::uint64_t>(simulated_.maxmemory, 1));
    if (change < 0.95 || change > 1.05 || settings_.policy != simulated_.policy) {
      miniatures_.scale_counts(0);
      earlier_hits_ = static_cast<double>(keyspace_.stats().hits);
      earlier_misses_ = static_cast<double>(keyspace_.stats().misses);
    }
    if (settings_.maxmemory == 0) flushed();
  }
  simulated_ = settings_;
  miniatures_.configure(settings_, sampled_share());
}

void Insight::reset_stats() {
  miniatures_.scale_counts(0);
  earlier_hits_ = earlier_misses_ = 0;
  sampled_misses_ = {};
  victims_ = {};
  hot_keys_.clear();
  prefixes_.clear();
  moments_.clear();
}

KeyFacts Insight::facts_of(const Entry& entry) const {
  const std::size_t bytes = entry.heap_bytes() + (entry.has_deadline() ? 2 : 1) * Entry::kTableBytes;
  return {entry.deadline(), static_cast<std::uint32_t>(std::min<std::size_t>(bytes, kGiB)),
          settings_.protects(entry.key())};
}

void Insight::note_fate(HashCode id, MissCause cause) {
  fates_[id % fates_.size()] = static_cast<std::uint16_t>(fate_mark(id) | static_cast<unsigned>(cause));
}

Insight::MissCause Insight::fate_of(HashCode id) const {
  const unsigned cause = fates_[id % fates_.size()] ^ fate_mark(id);
  return cause >> kCauseBits == 0 ? static_cast<MissCause>(cause) : MissCause::NeverSeen;
}

void Insight::looked_up(const Database& database, const Key& key, const Entry* entry, bool is_read) {
  TrafficFilter& filter = keyspace_.traffic;
  if (filter.countdown == 0) {
    filter.countdown = draw_gap();
    ++request_samples_;
    hot_keys_.add(database.index(), key, period_);
    if (is_read) (entry != nullptr ? prefixes_.of(key.name).hits : prefixes_.of(key.name).misses) += period_;
  }
  if (!filter.samples(key.hash)) return;

  ++key_samples_;
  const HashCode id = id_of(database, key.hash);
  if (is_read && entry == nullptr) sampled_misses_[static_cast<std::size_t>(fate_of(id))] += 1 / sampled_share();
  if (!is_simulating()) return;
  const KeyFacts facts = entry == nullptr ? KeyFacts() : facts_of(*entry);
  miniatures_.used(id, entry == nullptr ? nullptr : &facts, is_read);
}

void Insight::written(const Database& database, const Key& key, const Entry* entry) {
  if (entry != nullptr && entry->rough_bytes() > big_keys_.threshold()) {
    big_keys_.offer(database.index(), key, *entry);
    keyspace_.traffic.big_bytes = big_keys_.threshold();
  }
  if (!keyspace_.traffic.samples(key.hash)) return;

  const HashCode id = id_of(database, key.hash);
  if (entry == nullptr) {
    note_fate(id, MissCause::Deleted);
    miniatures_.removed(id);
    return;
  }
  if (is_simulating()) miniatures_.written(id, facts_of(*entry));
  // A burst, or a load, must not have to wait for the next tick.
  if (miniatures_.key_count() > kMostSimulatedKeys) {
    if (!miniatures_.is_thinning) set_thinning(thinning_ + 1);
    step();
  }
}

void Insight::expiring(const Database& database, HashCode hash) {
  if (!keyspace_.traffic.samples(hash)) return;
  note_fate(id_of(database, hash), MissCause::Expired);
  miniatures_.removed(id_of(database, hash));
}

void Insight::evicting(const Database& database, const Entry& entry, HashCode hash) {
  ++victims_.by_type[static_cast<std::size_t>(entry.type())];
  victims_.with_ttl += entry.has_deadline() ? 1U : 0U;
  if (keyspace_.traffic.samples(hash)) note_fate(id_of(database, hash), MissCause::Evicted);
  if (evictions_to_skip_-- > 0) return;
  evictions_to_skip_ = draw_gap() - 1;
  victims_.idle_millis.record(static_cast<std::uint64_t>(std::max<Millis>(usage_.idle_time(entry.usage()), 0)),
                              period_);
  prefixes_.of(entry.key()).evictions += period_;
}

// Keys of other databases come back as they are used.
void Insight::flushed() {
  is_sweeping_ = is_clearing_ = miniatures_.key_count() > 0;
  miniatures_.restart_sweep();
}

void Insight::step() {
  if (miniatures_.sweep_some(is_clearing_ ? ~HashCode{0} : keyspace_.traffic.unsampled_bits)) return;
  is_sweeping_ = is_clearing_ = miniatures_.is_thinning = false;
}

void Insight::tick() {
  constexpr std::size_t kMoments = 600;
  const Nanos now = keyspace_.time().steady();
  if (now > last_tick_) fit_samples_to_traffic(now - std::exchange(last_tick_, now));
  look_for_big_keys();
  fade_counts();

  const Millis time = keyspace_.time().now();
  if (!moments_.empty() && time / 1000 == moments_.back().time / 1000) return;
  const KeyspaceStats& stats = keyspace_.stats();
  moments_.push_back({time, stats.hits, stats.misses, stats.evicted_keys, keyspace_.heap().used()});
  if (moments_.size() > kMoments) moments_.pop_front();
  prefixes_.drop_the_least();
  is_sweeping_ |= miniatures_.key_count() > 0;
}

void Insight::fit_samples_to_traffic(Nanos elapsed) {
  constexpr Nanos kWideningPause = 3 * kSecond;
  // A tick that comes early must not make a few requests look like a flood.
  const auto per_second = [&](std::uint64_t& count) {
    return std::exchange(count, 0) * kSecond / static_cast<std::uint64_t>(std::max(elapsed, 50 * kMillisecond));
  };
  const std::uint64_t requests = per_second(request_samples_) * period_;
  const std::uint64_t thrift = requests > kBusyRequestsPerSecond ? 4 : 1;
  const std::uint64_t wanted_period = 1 + requests * thrift / kRequestSamplesPerSecond;
  period_ = std::max(wanted_period, period_ - divide_up(period_, 4));

  const std::uint64_t load = thrift * std::max(per_second(key_samples_) * 100 / kKeySamplesPerSecond,
                                               (keyspace_.key_count() >> thinning_) * 100 / kMostSampledKeys);
  const Nanos now = keyspace_.time().steady();
  if (load > 100) set_thinning(thinning_ + static_cast<unsigned>(std::bit_width(load / 100)));
  if (load > 40 || miniatures_.key_count() > kMostSimulatedKeys / 3) {
    next_widening_ = now + kWideningPause;
  } else if (thinning_ > 0 && now >= next_widening_) {
    next_widening_ = now + kWideningPause;
    set_thinning(thinning_ - 1);
  }
}

void Insight::set_thinning(unsigned thinning) {
  thinning = std::min(thinning, kMostThinning);
  if (thinning > thinning_) {
    is_sweeping_ = miniatures_.is_thinning = true;
    miniatures_.restart_sweep();
  }
  // Counts go on as if the sample had always been this size.
  miniatures_.scale_counts(std::min(std::exp2(static_cast<double>(thinning_) - thinning), 2.0));
  thinning_ = thinning;
  keyspace_.traffic.unsampled_bits = ((HashCode{1} << thinning) - 1) << kFirstSampleBit;
  miniatures_.configure(settings_, sampled_share());
}

// Writes show most big keys. A slow walk finds those that the list had no room for when they were written.
void Insight::look_for_big_keys() {
  constexpr std::size_t kKeysPerTick = 128;
  big_keys_.review();
  if (const std::span<Database* const> databases = keyspace_.occupied(); !databases.empty()) {
    const Database& database = *databases[searched_database_ % databases.size()];
    std::vector<void*> found;
    search_cursor_ = database.keys().scan(search_cursor_, kKeysPerTick, found);
    searched_database_ += search_cursor_ == 0 ? 1 : 0;
    for (const void* item : found) {
      const Entry& entry = *static_cast<const Entry*>(item);
      big_keys_.offer(database.index(), keyspace_.key(entry.key()), entry);
    }
  }
  keyspace_.traffic.big_bytes = big_keys_.threshold();
}

std::vector<TopKey> Insight::big_keys() {
  std::vector<TopKey> keys = big_keys_.all();
  keyspace_.traffic.big_bytes = big_keys_.threshold();
  return keys;
}

// So that predictions follow the traffic when it changes.
void Insight::fade_counts() {
  constexpr double kMostReads = 2'000'000;
  if (miniatures_.reads() < kMostReads) return;
  miniatures_.scale_counts(0.5);
  earlier_hits_ = std::midpoint(earlier_hits_, static_cast<double>(keyspace_.stats().hits));
  earlier_misses_ = std::midpoint(earlier_misses_, static_cast<double>(keyspace_.stats().misses));
}

// A sample has too many or too few of the hottest keys, and that skews all miniatures alike. So each is scaled by how
// the one with the present size and policy compares with the real cache.
std::vector<Insight::Prediction> Insight::predict(std::size_t first, std::size_t end) const {
  constexpr double kLeastReads = 1000;
  const double misses = static_cast<double>(keyspace_.stats().misses) - earlier_misses_;
  const double reads = static_cast<double>(keyspace_.stats().hits) - earlier_hits_ + misses;
  if (settings_.maxmemory == 0 || reads < kLeastReads || miniatures_.reads() < kLeastReads / 2) return {};

  const double present = miniatures_.misses(Miniatures::kPresentSize);
  const bool is_comparable = present >= 100 && settings_.policy.ranking != Ranking::None;
  const double ratio_per_miss = is_comparable ? misses / reads / present : 1 / (reads * sampled_share());
  std::vector<Prediction> predictions;
  for (std::size_t index = first; index < end; ++index) {
    const double size = index < Miniatures::kSizes.size() ? Miniatures::kSizes[index] : 1;
    predictions.push_back({static_cast<std::uint64_t>(std::min(static_cast<double>(settings_.maxmemory) * size, 9e18)),
                           miniatures_.policy_of(index).name,
                           std::min(miniatures_.misses(index) * ratio_per_miss, 1.0)});
  }
  return predictions;
}

Insight::MissCounts Insight::misses_by_cause() const {
  const auto misses = static_cast<double>(keyspace_.stats().misses);
  const double sampled = std::reduce(sampled_misses_.begin(), sampled_misses_.end());
  MissCounts counts = sampled == 0 ? MissCounts{1} : sampled_misses_;
  for (double& count : counts) count *= misses / std::max(sampled, 1.0);
  return counts;
}

}  // namespace winnow
