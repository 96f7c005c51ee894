#pragma once

#include <cstdint>

#include "winnow/base/pinned.h"

namespace winnow {

using Nanos = std::int64_t;
using Millis = std::int64_t;

inline constexpr Nanos kMicrosecond = 1'000;
inline constexpr Nanos kMillisecond = 1'000'000;
inline constexpr Nanos kSecond = 1'000'000'000;

class Clock : Pinned {
 public:
  virtual ~Clock() = default;

  // Since an arbitrary start. Never steps.
  virtual Nanos steady() const = 0;
  // Since 1970. May step either way.
  virtual Nanos wall() const = 0;
};

// The kernel's clocks. Steady time goes on while the machine is suspended, so TTLs do too.
class SystemClock final : public Clock {
 public:
  Nanos steady() const override;
  Nanos wall() const override;
};

}  // namespace winnow
