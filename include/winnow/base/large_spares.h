#pragma once

#include <list>

#include "winnow/base/byte_buffer.h"

namespace winnow {

// The memory of buffers that were too large to be the usual spare, kept briefly for the next that grows so far.
// Filling fresh pages costs several times as much as filling used ones.
class LargeSpares : Pinned {
 public:
  // Moves a buffer that is going to hold `size` into one of these blocks, if one suits it.
  void enlarge(ByteBuffer& buffer, std::size_t size);
  // ByteBuffer::give_back() for a buffer that may be large, and is going to hold `size`.
  void give_back(ByteBuffer& buffer, ByteBuffer& spare, std::size_t size) {
    if (buffer.capacity() <= ByteBuffer::kLargestSpare) [[likely]]
      buffer.give_back(spare);
    else give_back_large(buffer, spare, size);
  }
  // Call regularly, so that none stays for long unused.
  void drop_oldest();

  std::size_t bytes() const;

 private:
  void give_back_large(ByteBuffer& buffer, ByteBuffer& spare, std::size_t size);

  std::list<ByteBuffer> blocks_;  // The latest first.
};

}  // namespace winnow
