#include "winnow/base/timeline.h"

#include <cstdlib>

namespace winnow {

Timeline::Timeline(const Clock& clock) : clock_(clock), started_(clock.steady()), origin_(clock.wall() - started_) {
  refresh();
}

Millis Timeline::follow_wall_clock() {
  constexpr Millis kSmallestStep = 10;

  const Nanos before = clock_.steady();
  const Nanos wall = clock_.wall();
  // Losing the CPU between the readings would look like a step.
  if (clock_.steady() - before > kMillisecond) return 0;

  const Millis step = (wall - before - origin_) / kMillisecond - skew_;
  if (std::abs(step) < kSmallestStep) return 0;
  skew_ += step;
  return step;
}

}  // namespace winnow
