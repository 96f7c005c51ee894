#include "winnow/base/clock.h"

#include <ctime>

namespace winnow {
namespace {

Nanos read_clock(clockid_t id) {
  timespec time{};
  clock_gettime(id, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

}  // namespace

Nanos SystemClock::steady() const { return read_clock(CLOCK_BOOTTIME); }
Nanos SystemClock::wall() const { return read_clock(CLOCK_REALTIME); }

}  // namespace winnow
