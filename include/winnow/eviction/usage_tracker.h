#pragma once

#include <optional>

#include "winnow/base/random.h"
#include "winnow/base/timeline.h"
#include "winnow/eviction/adaptive_model.h"
#include "winnow/eviction/candidate_pool.h"
#include "winnow/eviction/policy.h"
#include "winnow/keyspace/observers.h"

namespace winnow {

// Gives meaning to the 26 bits of an entry's Usage, and ranks keys by them. Two name a format, and 24 hold one of
//
//   Recent      the time of last use in ticks of 4 ms, which wraps after 18 hours
//   Frequency   Redis's logarithmic counter (8 bits) and the second of last use (16), which wraps after 18 hours
//   Old         a bit that says which: the second of last use (23), which wraps after 97 days, or the counter and
//               the time in steps of two minutes (15), which wraps after 45
//   Adaptive    AdaptiveModel::Bits
//
// The fine ticks let LRU tell keys apart in a cache that turns over within seconds. UsageAging converts
// them before they wrap. Because the format is recorded, a change of policy needs no pass over the keys,
// and no key is judged by bits that meant something else.
class UsageTracker final : public UsageRecorder {
 public:
  // A key idle for this long must be aged(); from then on there are nine hours to do it in.
  static constexpr Millis kAgeAfter = Millis{9} * 3600 * 1000;

  UsageTracker(const EvictionSettings& settings, const Timeline& time, Random& random)
      : model(time, random), settings_(settings), time_(time), random_(random) {}

  bool is_adaptive() const { return settings_.policy.ranking == Ranking::Adaptive; }
  bool counts_frequency() const { return settings_.policy.ranking == Ranking::LeastFrequentlyUsed || is_adaptive(); }
  bool ranks_by_age() const { return settings_.policy.ranking == Ranking::LeastRecentlyUsed || counts_only_writes(); }

  Usage created(HashCode hash) override {
    if (is_adaptive()) return stamp(Format::Adaptive, model.inserted(hash));
    return counts_frequency() ? frequency_stamp(kNewKeyFrequency) : recent_stamp();
  }
  Usage accessed(Usage usage, bool has_deadline) override {
    if (is_adaptive()) {
      const bool teaches = format_of(usage) == Format::Adaptive && (has_deadline || !settings_.policy.needs_deadline);
      return stamp(Format::Adaptive, model.hit(adaptive_bits(usage), teaches));
    }
    if (counts_frequency()) return frequency_stamp(incremented(frequency(usage)));
    return counts_only_writes() ? usage : recent_stamp();
  }
  Usage modified(Usage usage) override { return counts_only_writes() ? recent_stamp() : usage; }

  // For a key with a past in another server. A counter is at most 255.
  Usage restored(std::int64_t idle_seconds, std::optional<std::int64_t> counter) const {
    constexpr std::int64_t kLongestIdleSeconds = std::int64_t{80} * 24 * 3600;
    const auto frequency = static_cast<unsigned>(counter.value_or(kNewKeyFrequency));
    if (is_adaptive()) return stamp(Format::Adaptive, model.made(uses_for(frequency)));
    if (counts_frequency()) return frequency_stamp(frequency);
    const Millis idle = std::min(idle_seconds, kLongestIdleSeconds) * kSecondMillis;
    return idle < kAgeAfter ? stamp(Format::Recent, (time_.now() - idle) / kTickMillis) : old_stamp(time_.now() - idle);
  }

  Usage aged(Usage usage) const {
    if (format_of(usage) >= Format::Old || idle_time(usage) < kAgeAfter) return usage;
    if (!has_counter(usage)) return old_stamp(last_use(usage));
    return stamp(Format::Old,
                 kOldHasCounter | last_use(usage) / kOldStepMillis << kCounterBits | (usage & kMaxFrequency));
  }

  // An eviction is begin_eviction(), a call of rank() for each key that is sampled, and evicted().
  // `evictable` are those of the policy's candidates that are not known to be protected.
  void begin_eviction(std::size_t keys, std::size_t candidates, std::size_t evictable) {
    model.set_population(keys, candidates);
    model.begin_eviction(settings_.samples, evictable);
  }
  Rank rank(Usage usage, Millis deadline, std::size_t bytes) {
    switch (settings_.policy.ranking) {
      case Ranking::LeastRecentlyUsed:
      case Ranking::LeastRecentlyModified: return last_use(usage);
      // Most keys share a few counter values, and among them the one unused for longest goes first.
      case Ranking::LeastFrequentlyUsed: return Rank{frequency(usage)} << 48 | last_use(usage);
      // Positive floats are in the order of their bits.
      case Ranking::Adaptive: return std::bit_cast<std::int32_t>(model.sampled(adaptive_bits(usage), bytes));
      case Ranking::NearestDeadline: return deadline;
      case Ranking::Random:
      case Ranking::None: break;
    }
    return 0;
  }
  void evicted(HashCode hash, Usage usage) {
    if (is_adaptive()) model.evicted(hash, adaptive_bits(usage));
  }

  // In server time. It does not change while the key is left alone, but under the adaptive policy it is an estimate.
  Millis last_use(Usage usage) const {
    if (format_of(usage) == Format::Recent) [[likely]]
      return unwrap(usage, kStampMask, kTickMillis);
    if (format_of(usage) == Format::Frequency)
      return unwrap(usage >> kCounterBits, kStampMask >> kCounterBits, kSecondMillis);
    if (format_of(usage) == Format::Adaptive) return model.last_use(usage & kStampMask);
    if (has_counter(usage)) return unwrap(usage >> kCounterBits, kOldMask >> kCounterBits, kOldStepMillis);
    return unwrap(usage, kOldMask, kSecondMillis);
  }
  Millis idle_time(Usage usage) const { return time_.now() - last_use(usage); }

  // The counter after decay. A key last used under a policy that counts nothing is as good as new.
  unsigned frequency(Usage usage) const {
    if (format_of(usage) == Format::Adaptive) return kNewKeyFrequency + (1U << AdaptiveModel::uses_of(usage)) / 2;
    if (!has_counter(usage)) return kNewKeyFrequency;
    const unsigned counter = usage & kMaxFrequency;
    // Counting the clock's minutes, as Redis does, lets it decay however often the key is used.
    const Millis minutes = time_.now() / kMinuteMillis - last_use(usage) / kMinuteMillis;
    if (minutes == 0 || settings_.lfu_decay_minutes == 0) return counter;
    return counter - static_cast<unsigned>(std::min<Millis>(counter, minutes / settings_.lfu_decay_minutes));
  }

  AdaptiveModel model;

 private:
  enum class Format : std::uint8_t { Recent, Frequency, Old, Adaptive };

  static constexpr unsigned kStampBits = 24;
  static constexpr Usage kStampMask = (1U << kStampBits) - 1;
  static constexpr Usage kOldMask = kStampMask >> 1;
  static constexpr Usage kOldHasCounter = kOldMask + 1;
  static constexpr unsigned kCounterBits = 8;
  static constexpr unsigned kMaxFrequency = (1U << kCounterBits) - 1;
  static constexpr unsigned kNewKeyFrequency = 5;
  static constexpr Millis kTickMillis = 4;
  static constexpr Millis kSecondMillis = 1000;
  static constexpr Millis kMinuteMillis = 60'000;
  static constexpr Millis kOldStepMillis = 2 * kMinuteMillis;

  static Format format_of(Usage usage) { return static_cast<Format>(usage >> kStampBits); }
  static bool has_counter(Usage usage) {
    return format_of(usage) == Format::Frequency || (format_of(usage) == Format::Old && (usage & kOldHasCounter) != 0);
  }
  static Usage stamp(Format format, Millis bits) {
    return static_cast<Usage>(format) << kStampBits | (static_cast<Usage>(bits) & kStampMask);
  }
  static Usage old_stamp(Millis last_use) { return stamp(Format::Old, last_use / kSecondMillis & kOldMask); }
  static unsigned uses_for(unsigned frequency) {
    return std::min(static_cast<unsigned>(std::bit_width(frequency - std::min(frequency, kNewKeyFrequency))),
                    AdaptiveModel::kMostUses);
  }

  bool counts_only_writes() const { return settings_.policy.ranking == Ranking::LeastRecentlyModified; }
  Usage recent_stamp() const { return stamp(Format::Recent, time_.now() / kTickMillis); }
  Usage frequency_stamp(unsigned counter) const {
    return stamp(Format::Frequency, time_.now() / kSecondMillis << kCounterBits | counter);
  }

  // A key that has not been used since the switch to the adaptive policy counts as older than those that have, and
  // as the older the longer it has been idle.
  AdaptiveModel::Bits adaptive_bits(Usage usage) const {
    if (format_of(usage) == Format::Adaptive) [[likely]]
      return usage & kStampMask;
    const auto doublings = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(idle_time(usage))));
    return model.made(uses_for(frequency(usage)), AdaptiveModel::kTicksPerTurn + doublings * doublings * doublings);
  }

  // The latest time, up to now, whose count of `unit` ends in the stamp's bits.
  Millis unwrap(Usage bits, Usage mask, Millis unit) const {
    const Millis now = time_.now() / unit;
    return (now - ((now - bits) & mask)) * unit;
  }

  unsigned incremented(unsigned counter) {
    if (counter == kMaxFrequency) return counter;
    const std::uint64_t above_new = counter - std::min(counter, kNewKeyFrequency);
    return counter + (random_.one_in(above_new * static_cast<unsigned>(settings_.lfu_log_factor) + 1) ? 1 : 0);
  }

  const EvictionSettings& settings_;
  const Timeline& time_;
  Random& random_;
};

}  // namespace winnow
