#include "winnow/base/large_spares.h"

#include <algorithm>

namespace winnow {
namespace {

constexpr std::size_t kMostKept = 64 * kMiB;

}  // namespace

void LargeSpares::enlarge(ByteBuffer& buffer, std::size_t size) {
  if (size <= ByteBuffer::kLargestSpare || buffer.capacity() > ByteBuffer::kLargestSpare || !buffer.has_long_backlog())
    return;
  const auto block =
      std::ranges::find_if(blocks_, [&](const ByteBuffer& kept) { return !kept.is_oversized_for(size); });
  if (block == blocks_.end()) return;
  block->append(buffer.view());
  buffer.swap(*block);
  blocks_.erase(block);
}

void LargeSpares::give_back_large(ByteBuffer& buffer, ByteBuffer& spare, std::size_t size) {
  const bool is_busy = buffer.has_long_backlog();
  if (is_busy && !buffer.is_oversized_for(size)) return;
  if (is_busy || bytes() + buffer.capacity() > kMostKept) buffer.give_back(spare);
  else buffer.give_up_memory(blocks_.emplace_front());
}

void LargeSpares::drop_oldest() {
  if (!blocks_.empty()) blocks_.pop_back();
}

std::size_t LargeSpares::bytes() const {
  std::size_t total = 0;
  for (const ByteBuffer& block : blocks_) total += block.capacity();
  return total;
}

}  // namespace winnow
