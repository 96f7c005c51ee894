#pragma once

#include <optional>

#include "winnow/base/random.h"
#include "winnow/base/timeline.h"
#include "winnow/eviction/policy.h"
#include "winnow/keyspace/observers.h"

namespace winnow {

// Gives meaning to the 26 bits of an entry's Usage: two name a format, and 24 hold one of
//
//   Recent      the time of last use in ticks of 4 ms, which wraps after 18 hours
//   Old         the same in seconds, which wraps after 194 days
//   Frequency   Redis's logarithmic counter (8 bits) and the second of last use (16), which wraps after 18 hours
//   OldFrequency  the same with the minute, which wraps after 45 days
//
// The fine ticks let LRU tell keys apart in a cache that turns over within seconds. UsageAging converts
// them before they wrap. Because the format is recorded, a change of policy needs no pass over the keys,
// and no key is judged by bits that meant something else.
class UsageTracker final : public UsageRecorder {
 public:
  // A key idle for this long must be aged(); from then on there are nine hours to do it in.
  static constexpr Millis kAgeAfter = Millis{9} * 3600 * 1000;

  UsageTracker(const EvictionSettings& settings, const Timeline& time, Random& random)
      : settings_(settings), time_(time), random_(random) {}

  bool counts_frequency() const { return settings_.policy.ranking == Ranking::LeastFrequentlyUsed; }

  bool ranks_by_age() const { return settings_.policy.ranking == Ranking::LeastRecentlyUsed || counts_only_writes(); }

  Usage created() override { return counts_frequency() ? frequency_stamp(kNewKeyFrequency) : recent_stamp(); }

  Usage accessed(Usage usage) override {
    if (counts_frequency()) return frequency_stamp(incremented(frequency(usage)));
    return counts_only_writes() ? usage : recent_stamp();
  }

  Usage modified(Usage usage) override { return counts_only_writes() ? recent_stamp() : usage; }

  // For a key with a past in another server. A counter is at most 255.
  Usage restored(std::int64_t idle_seconds, std::optional<std::int64_t> counter) const {
    constexpr std::int64_t kLongestIdleSeconds = std::int64_t{100} * 24 * 3600;
    if (counts_frequency()) return frequency_stamp(static_cast<unsigned>(counter.value_or(kNewKeyFrequency)));
    const Millis idle = std::min(idle_seconds, kLongestIdleSeconds) * kSecondMillis;
    return idle < kAgeAfter ? stamp(Format::Recent, (time_.now() - idle) / kTickMillis)
                            : stamp(Format::Old, (time_.now() - idle) / kSecondMillis);
  }

  Usage aged(Usage usage) const {
    if (idle_time(usage) < kAgeAfter) return usage;
    if (!has_counter(usage)) return stamp(Format::Old, last_use(usage) / kSecondMillis);
    return stamp(Format::OldFrequency, last_use(usage) / kMinuteMillis << kCounterBits | (usage & kMaxFrequency));
  }

  // In server time, so it does not change while the key is left alone.
  Millis last_use(Usage usage) const {
    if (format_of(usage) == Format::Recent) [[likely]]
      return unwrap(usage, kStampMask, kTickMillis);
    if (format_of(usage) == Format::Frequency) return unwrap(usage >> kCounterBits, kShortMask, kSecondMillis);
    if (format_of(usage) == Format::Old) return unwrap(usage, kStampMask, kSecondMillis);
    return unwrap(usage >> kCounterBits, kShortMask, kMinuteMillis);
  }
  Millis idle_time(Usage usage) const { return time_.now() - last_use(usage); }

  // The counter after decay. A key last used under another policy counts as new.
  unsigned frequency(Usage usage) const {
    if (!has_counter(usage)) return kNewKeyFrequency;
    const unsigned counter = usage & kMaxFrequency;
    const Millis idle = idle_time(usage);
    if (idle < kMinuteMillis || settings_.lfu_decay_minutes == 0) return counter;
    return counter -
           static_cast<unsigned>(std::min<Millis>(counter, idle / kMinuteMillis / settings_.lfu_decay_minutes));
  }

 private:
  enum class Format : std::uint8_t { Recent, Old, Frequency, OldFrequency };

  static constexpr unsigned kStampBits = 24;
  static constexpr Usage kStampMask = (1U << kStampBits) - 1;
  static constexpr unsigned kCounterBits = 8;
  static constexpr Usage kShortMask = kStampMask >> kCounterBits;
  static constexpr unsigned kMaxFrequency = (1U << kCounterBits) - 1;
  static constexpr unsigned kNewKeyFrequency = 5;
  static constexpr Millis kTickMillis = 4;
  static constexpr Millis kSecondMillis = 1000;
  static constexpr Millis kMinuteMillis = 60'000;

  static Format format_of(Usage usage) { return static_cast<Format>(usage >> kStampBits); }
  static bool has_counter(Usage usage) { return format_of(usage) >= Format::Frequency; }
  static Usage stamp(Format format, Millis bits) {
    return static_cast<Usage>(format) << kStampBits | (static_cast<Usage>(bits) & kStampMask);
  }

  bool counts_only_writes() const { return settings_.policy.ranking == Ranking::LeastRecentlyModified; }

  Usage recent_stamp() const { return stamp(Format::Recent, time_.now() / kTickMillis); }
  Usage frequency_stamp(unsigned counter) const {
    return stamp(Format::Frequency, time_.now() / kSecondMillis << kCounterBits | counter);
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
