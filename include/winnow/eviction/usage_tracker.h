#pragma once

#include "winnow/base/random.h"
#include "winnow/base/timeline.h"
#include "winnow/eviction/policy.h"
#include "winnow/keyspace/observers.h"

namespace winnow {

// Gives meaning to the 26 bits of an entry's Usage: two name a format, and 24 hold one of
//
//   Recent      the time of last use in ticks of 4 ms, which wraps after 18 hours
//   Old         the same in seconds, which wraps after 194 days
//   Frequency   a logarithmic counter (8 bits) and the minute of last use (16), as in Redis
//
// The fine ticks let LRU tell keys apart in a cache that turns over within seconds. UsageAging converts
// them before they wrap. Because the format is recorded, a change of policy needs no pass over the keys,
// and no key is judged by bits that meant something else. The fourth format is free.
class UsageTracker final : public UsageRecorder {
 public:
  // A key idle for this long must be aged(); from then on there are nine hours to do it in.
  static constexpr Millis kAgeAfter = Millis{9} * 3600 * 1000;

  UsageTracker(const EvictionSettings& settings, const Timeline& time, Random& random)
      : settings_(settings), time_(time), random_(random) {}

  bool counts_frequency() const { return settings_.policy.ranking == Ranking::LeastFrequentlyUsed; }

  Usage created() override { return counts_frequency() ? frequency_stamp(kNewKeyFrequency) : recent_stamp(); }

  Usage accessed(Usage usage) override {
    if (counts_frequency()) return frequency_stamp(incremented(frequency(usage)));
    return counts_only_writes() ? usage : recent_stamp();
  }

  Usage modified(Usage usage) override { return counts_only_writes() ? recent_stamp() : usage; }

  Usage aged(Usage usage) const {
    if (format_of(usage) != Format::Recent || idle_time(usage) < kAgeAfter) return usage;
    return stamp(Format::Old, last_use(usage) / kSecondMillis);
  }

  // In server time, so it does not change while the key is left alone.
  Millis last_use(Usage usage) const {
    if (format_of(usage) == Format::Recent) [[likely]]
      return unwrap(usage, kStampMask, kTickMillis);
    if (format_of(usage) == Format::Old) return unwrap(usage, kStampMask, kSecondMillis);
    return unwrap(usage >> kCounterBits, kMinuteMask, kMinuteMillis);
  }
  Millis idle_time(Usage usage) const { return time_.now() - last_use(usage); }

  // The counter after decay. A key last used under another policy counts as new.
  unsigned frequency(Usage usage) const {
    if (format_of(usage) != Format::Frequency) return kNewKeyFrequency;
    const unsigned counter = usage & kMaxFrequency;
    const unsigned idle_minutes = (current_minute() - (usage >> kCounterBits)) & kMinuteMask;
    if (idle_minutes == 0 || settings_.lfu_decay_minutes == 0) return counter;
    return counter - std::min(counter, idle_minutes / static_cast<unsigned>(settings_.lfu_decay_minutes));
  }

 private:
  enum class Format : std::uint8_t { Recent, Old, Frequency };

  static constexpr unsigned kStampBits = 24;
  static constexpr Usage kStampMask = (1U << kStampBits) - 1;
  static constexpr unsigned kCounterBits = 8;
  static constexpr Usage kMinuteMask = kStampMask >> kCounterBits;
  static constexpr unsigned kMaxFrequency = (1U << kCounterBits) - 1;
  static constexpr unsigned kNewKeyFrequency = 5;
  static constexpr Millis kTickMillis = 4;
  static constexpr Millis kSecondMillis = 1000;
  static constexpr Millis kMinuteMillis = 60'000;

  static Format format_of(Usage usage) { return static_cast<Format>(usage >> kStampBits); }
  static Usage stamp(Format format, Millis bits) {
    return static_cast<Usage>(format) << kStampBits | (static_cast<Usage>(bits) & kStampMask);
  }

  bool counts_only_writes() const { return settings_.policy.ranking == Ranking::LeastRecentlyModified; }
  Usage current_minute() const { return static_cast<Usage>(time_.now() / kMinuteMillis); }
  Usage recent_stamp() const { return stamp(Format::Recent, time_.now() / kTickMillis); }
  Usage frequency_stamp(unsigned counter) const {
    return stamp(Format::Frequency, current_minute() << kCounterBits | counter);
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
