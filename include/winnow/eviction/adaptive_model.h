#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "winnow/base/timeline.h"
#include "winnow/eviction/ghost_table.h"

namespace winnow {

// What the adaptive policy knows. It follows LHD (Beckmann, Chen and Cidon, NSDI 2018).
//
// A key's class says how often it was used, and how long the gap before its last use was. For each class and age, the
// model measures the hits that such keys earn and the time that they stay. From that follows a key's worth: the hits
// to expect for each turn that it is kept. Time is counted in insertions, a turn being as many as there are keys, so
// the rate of requests does not matter. Ghosts give a returning key its class back, and show what evictions cost.
class AdaptiveModel : Pinned {
 public:
  // The tick of last use (19 bits), a logarithmic count of uses (3) and the gap (2).
  using Bits = std::uint32_t;
  static constexpr unsigned kMostUses = 7;
  static constexpr unsigned kTicksPerTurn = 256;

  AdaptiveModel(const Timeline& time, Random& random);

  // `candidates` are those that the policy may evict.
  void set_population(std::size_t keys, std::size_t candidates) {
    keys_ = keys;
    candidates_ = candidates;
  }

  Bits inserted(HashCode hash);
  // A hit on a key that cannot be evicted teaches nothing.
  Bits hit(Bits bits, bool teaches) { return after_hit(class_of(bits), age_of(bits), teaches); }
  // For a key whose past is known from elsewhere.
  Bits made(unsigned uses, unsigned age = 0) const {
    return ((now_ - age) & kTickMask) << kClassBits | uses << kGapBits;
  }

  // An eviction is these three, in order, with about `samples` keys sampled from `evictable`.
  void begin_eviction(int samples, std::size_t evictable);
  // Returns the key's worth for each byte. Classes cannot tell how very hot a key is, so size would doom a big
  // leaderboard that is read all the time. It does not count against keys in steady use.
  float sampled(Bits bits, std::size_t bytes) {
    constexpr std::size_t kSmallKey = 256;
    if (bytes > kSmallKey && uses_of(bits) >= 4 && age_of(bits) < kTicksPerTurn) bytes = kSmallKey;
    const std::size_t cell = cell_of(class_of(bits), age_of(bits));
    exposure_[cell] += sample_weight_;
    return worth_[cell] / static_cast<float>(bytes);
  }
  void evicted(HashCode hash, Bits bits);
  void prefetch_ghost(HashCode hash) const { ghosts_.prefetch_place(hash); }

  static unsigned uses_of(Bits bits) { return class_of(bits) >> kGapBits; }
  // An estimate, from how fast the ticks have come lately.
  Millis last_use(Bits bits) const {
    const unsigned age = age_of(bits);
    return age == 0 ? time_.now() : last_tick_time_ - static_cast<Millis>((age - 1) * millis_per_tick_);
  }

  std::size_t ghost_bytes() const { return ghosts_.bytes(); }
  void drop_ghosts_if_oversized(bool is_in_use);

 private:
  static constexpr unsigned kGapBits = 2;
  static constexpr unsigned kClassBits = 5;
  static constexpr std::size_t kClasses = 1 << kClassBits;
  static constexpr std::size_t kAges = 32;
  static constexpr unsigned kTickMask = (1 << 19) - 1;
  // After so many insertions without an eviction, nothing is learnt.
  static constexpr unsigned kMostPending = 256;

  static unsigned class_of(Bits bits) { return bits & (kClasses - 1); }
  unsigned age_of(Bits bits) const { return (now_ - (bits >> kClassBits)) & kTickMask; }
  // Two ranges of ages for each doubling.
  static std::size_t cell_of(unsigned key_class, unsigned age) {
    const auto doublings = static_cast<unsigned>(std::bit_width(age | 2U)) - 2;
    return key_class * kAges + std::min<std::size_t>(kAges - 1, 2 * doublings + (age >> doublings));
  }
  unsigned age_of_ghost(GhostTable::Note note) const;

  Bits after_hit(unsigned key_class, unsigned age, bool teaches) {
    if (teaches && pending_ < kMostPending) hits_[cell_of(key_class, age)] += 1;
    unsigned uses = key_class >> kGapBits;
    if (uses < 2 || (uses < kMostUses && (random_.next() & ((1U << (uses - 1)) - 1)) == 0)) ++uses;
    return made(uses) | ((age > 0 ? 1U : 0U) + (age >= 16 ? 1U : 0U) + (age >= kTicksPerTurn ? 1U : 0U));
  }
  void tick();
  void refresh();
  void refresh_class(std::size_t key_class);

  const Timeline& time_;
  Random& random_;
  std::size_t keys_ = 0;
  std::size_t candidates_ = 0;
  unsigned now_ = 0;
  std::size_t towards_tick_ = 0;
  Millis last_tick_time_;
  double millis_per_tick_ = 0;

  unsigned pending_ = kMostPending;
  double insertions_per_eviction_ = 1;
  double sample_weight_ = 0;
  std::size_t evictions_ = 0;  // Since the last refresh.
  std::size_t evictions_with_these_ghosts_ = 0;
  GhostTable ghosts_;

  // By class and range of ages. Exposure is in turns that a key has stayed.
  std::array<double, kClasses * kAges> hits_{};
  std::array<double, kClasses * kAges> exposure_{};
  std::array<float, kClasses * kAges> worth_{};
};

}  // namespace winnow
