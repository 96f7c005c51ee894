#include "winnow/memory/heap.h"

#include <algorithm>

#include "winnow/base/process.h"

namespace winnow {
namespace {

// Addresses cost nothing, and with plenty of them the holes between large blocks do not matter.
std::size_t address_range() {
  return std::clamp(8 * physical_memory(), 64 * kGiB, (std::size_t{1} << kBlockRefBits) * kBlockAlignment);
}

}  // namespace

Heap::Heap() : pages_(address_range()), movable_(pages_), held_(pages_), fixed_(pages_), leases_(pages_) {}

char* Heap::allocate_fixed(std::size_t bytes) {
  if (bytes >= kPageSize) return take_pages(bytes);
  other_used_ += block_size(bytes);
  return fixed_.allocate(bytes);
}

void Heap::release_fixed(char* block, std::size_t bytes) {
  if (bytes >= kPageSize) {
    return_pages(block, bytes);
    return;
  }
  other_used_ -= block_size(bytes);
  fixed_.release(block, bytes);
}

void Heap::flush_caches() {
  movable_.flush_caches();
  held_.flush_caches();
  fixed_.flush_caches();
}

char* Heap::take_pages(std::size_t bytes) {
  char* block = pages_.allocate(divide_up(bytes, kPageSize));
  other_used_ += round_up(bytes, kPageSize);
  return block;
}

void Heap::return_pages(const char* block, std::size_t bytes) {
  other_used_ -= round_up(bytes, kPageSize);
  leases_.release(block, divide_up(bytes, kPageSize));
}

}  // namespace winnow
