#include "winnow/eviction/adaptive_model.h"

#include <cmath>
#include <utility>

namespace winnow {
namespace {

// A ghost has six bits of its tick, in steps of 64, and is dropped before they wrap.
constexpr unsigned kGhostTickStep = 64;
constexpr unsigned kGhostTickRange = 64 * kGhostTickStep;
constexpr unsigned kGhostLifetime = 14 * AdaptiveModel::kTicksPerTurn;

// In turns.
double start_of_ages(std::size_t range) {
  const double ticks = range < 2 ? static_cast<double>(range) : static_cast<double>((2 + range % 2) << (range / 2 - 1));
  return ticks / AdaptiveModel::kTicksPerTurn;
}

// What keeping a key through some ranges of ages comes to.
struct Span {
  double hit_chance;
  double time;
  double survival;  // The chance of no hit.

  bool earns_more_than(const Span& other) const { return hit_chance * other.time > other.hit_chance * time; }
  void extend(const Span& later) {
    hit_chance += survival * later.hit_chance;
    time += survival * later.time;
    survival *= later.survival;
  }
};

}  // namespace

AdaptiveModel::AdaptiveModel(const Timeline& time, Random& random)
    : time_(time), random_(random), last_tick_time_(time.now()) {
  refresh();
}

unsigned AdaptiveModel::age_of_ghost(GhostTable::Note note) const {
  const unsigned since_step = (now_ - (note >> kClassBits) * kGhostTickStep) % kGhostTickRange;
  return since_step < kGhostTickStep ? since_step / 2 : since_step - kGhostTickStep / 2;
}

AdaptiveModel::Bits AdaptiveModel::inserted(HashCode hash) {
  const std::optional<GhostTable::Note> ghost = ghosts_.take(hash);
  const Bits bits = ghost ? after_hit(class_of(*ghost), age_of_ghost(*ghost), true) : made(0);

  pending_ = std::min(pending_ + 1, kMostPending);
  const std::size_t tick_length = std::max<std::size_t>(++keys_, 64);
  for (towards_tick_ += kTicksPerTurn; towards_tick_ >= tick_length; towards_tick_ -= tick_length) tick();
  return bits;
}

void AdaptiveModel::tick() {
  ++now_;
  const Millis length = time_.now() - std::exchange(last_tick_time_, time_.now());
  millis_per_tick_ += (static_cast<double>(length) - millis_per_tick_) / std::min(now_ | 1, kTicksPerTurn);
}

void AdaptiveModel::drop_ghosts_if_oversized(bool is_in_use) {
  if (!is_in_use || ghosts_.words() > keys_ + 1) ghosts_.reset(0);
}

// The hand over the keys and the one over the ghosts each stand for all of theirs during the insertions since the
// last eviction.
void AdaptiveModel::begin_eviction(int samples, std::size_t evictable) {
  constexpr std::size_t kEvictionsPerPage = 256;
  const auto keys = static_cast<double>(std::max<std::size_t>(keys_, 1));
  // The first eviction after a lull would outweigh the rest.
  const double insertions = std::exchange(pending_, 0) % kMostPending;
  // Samples come a bucket at a time, and not with every eviction.
  insertions_per_eviction_ += (insertions - insertions_per_eviction_) / 8;
  sample_weight_ = insertions_per_eviction_ * static_cast<double>(candidates_) / (keys * samples);

  // Ghosts for keys that cannot be evicted would take the room of those that can.
  if (ghosts_.words() * 6 < evictable || ghosts_.words() * 7 > evictable * 2 + 7) {
    ghosts_.reset(evictable / 4 + 1);
    evictions_with_these_ghosts_ = 0;
  }
  if (evictions_with_these_ghosts_++ % kEvictionsPerPage == 0) ghosts_.add_page_if_missing();

  const double weight = insertions * static_cast<double>(ghosts_.words()) / keys;
  ghosts_.sweep_word([&](GhostTable::Note note) {
    const unsigned age = age_of_ghost(note);
    if (age < kGhostLifetime) exposure_[cell_of(class_of(note), age)] += weight;
    return age < kGhostLifetime;
  });
}

void AdaptiveModel::evicted(HashCode hash, Bits bits) {
  if (age_of(bits) < kGhostLifetime) {
    const GhostTable::Note note =
        (bits >> kClassBits) % kGhostTickRange / kGhostTickStep << kClassBits | class_of(bits);
    ghosts_.put(hash, note,
                [&](GhostTable::Note other) { return worth_[cell_of(class_of(other), age_of_ghost(other))]; });
  }
  if (++evictions_ >= std::max<std::size_t>(256, keys_ / 64)) refresh();
}

void AdaptiveModel::refresh() {
  for (std::size_t key_class = 0; key_class < kClasses; ++key_class) refresh_class(key_class);

  const auto half_life = static_cast<double>(std::max<std::size_t>(4 * keys_, 16'384));
  const double fading = std::exp2(-static_cast<double>(std::exchange(evictions_, 0)) / half_life);
  for (double& hits : hits_) hits = hits < 1e-9 ? 0 : hits * fading;
  for (double& exposure : exposure_) exposure = exposure < 1e-9 ? 0 : exposure * fading;
}

// A key's worth is the best ratio of hits to time that it can reach by being kept for one or more ranges. Looking
// ahead keeps a key whose hit is not due yet, as in a loop. Going from old to young, one stack finds them all.
void AdaptiveModel::refresh_class(std::size_t key_class) {
  // Where there is little data, a guess rules: frequency over age. It also makes the policy try what it has not seen.
  constexpr double kGuessWeight = 4;
  constexpr double kGuessedUses[] = {0.1, 0.4, 0.7, 1.3, 2.5, 3, 3, 3};
  // In a long flood of one-off keys no class earns anything, and all would come to look alike. This keeps keys that
  // were once popular above those, and below any that earn a few hits in a hundred turns.
  constexpr double kLeastWorth[] = {0, 0, 0.002, 0.008, 0.012, 0.016, 0.02, 0.024};
  const std::size_t uses = key_class >> kGapBits;
  // A small cache has so little data that the guess keeps even one-off keys' worth up.
  const double least_worth = kLeastWorth[uses] * (1 + 2000.0 / static_cast<double>(std::max<std::size_t>(keys_, 500)));

  std::array<Span, kAges> stack{};
  std::size_t depth = 0;
  for (std::size_t range = kAges; range-- > 0;) {
    const std::size_t cell = key_class * kAges + range;
    const double width = start_of_ages(range + 1) - start_of_ages(range);
    const double guess = kGuessedUses[uses] / (start_of_ages(range) + width / 2 + 0.1);
    const double rate = (hits_[cell] + kGuessWeight) / (exposure_[cell] + kGuessWeight / guess);
    const double expected = rate * width;
    const double survival = 1 / (1 + expected + expected * expected / 2);

    Span span{1 - survival, (1 - survival) / rate, survival};
    while (depth > 0 && stack[depth - 1].earns_more_than(span)) span.extend(stack[--depth]);
    stack[depth++] = span;
    worth_[cell] = static_cast<float>(
        std::max(span.hit_chance / span.time, least_worth * (1 - 0.002 * static_cast<double>(range))));
  }
}

}  // namespace winnow
