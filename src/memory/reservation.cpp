#include "winnow/memory/reservation.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "winnow/base/bytes.h"
#include "winnow/base/process.h"
#include "winnow/memory/poison.h"

namespace winnow {
namespace {

constexpr std::size_t kExtensionStep = 16 * kMiB;

}  // namespace

Reservation::Reservation(std::size_t wanted) : size_(round_up(wanted, kExtensionStep)) {
  for (; size_ >= kExtensionStep; size_ = size_ / 2 / kExtensionStep * kExtensionStep) {
    void* range = ::mmap(nullptr, size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED) continue;
    base_ = static_cast<char*>(range);
    // The kernel would otherwise fill in the holes that discard_memory() makes.
    ::madvise(base_, size_, MADV_NOHUGEPAGE);
    return;
  }
  throw std::bad_alloc();
}

Reservation::~Reservation() {
  unpoison(base_, usable_);
  ::munmap(base_, size_);
}

void Reservation::extend(std::size_t bytes) {
  const std::size_t usable = round_up(bytes, kExtensionStep);
  if (usable > size_ || ::mprotect(base_ + usable_, usable - usable_, PROT_READ | PROT_WRITE) != 0) {
    throw std::bad_alloc();
  }
  usable_ = usable;
}

void discard_memory(char* start, std::size_t bytes) {
  const std::size_t page = system_page_size();
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::size_t lead = round_up(address, page) - address;
  if (bytes >= lead + page) ::madvise(start + lead, (bytes - lead) / page * page, MADV_DONTNEED);
}

}  // namespace winnow
