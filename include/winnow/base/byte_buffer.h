#pragma once

#include <cstddef>
#include <string_view>

#include "winnow/base/bytes.h"
#include "winnow/base/pinned.h"

namespace winnow {

// A queue of bytes in one piece of memory. An unused one holds no memory.
class ByteBuffer : Pinned {
 public:
  static constexpr std::size_t kLargestSpare = 2 * kMiB;

  ByteBuffer() = default;
  ~ByteBuffer();

  std::string_view view() const { return {begin_, size()}; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  bool empty() const { return begin_ == end_; }
  std::size_t room() const { return static_cast<std::size_t>(limit_ - end_); }
  std::size_t capacity() const { return static_cast<std::size_t>(limit_ - storage_); }

  // Returns where at least `bytes` more can be written; commit() takes the end of what was.
  char* reserve(std::size_t bytes) {
    if (room() < bytes) [[unlikely]]
      make_room(bytes);
    return end_;
  }
  void commit(char* end) { end_ = end; }
  void append(std::string_view bytes) { commit(copy_bytes(reserve(bytes.size()), bytes)); }

  void insert(std::size_t offset, std::string_view bytes);
  void consume(std::size_t bytes) { begin_ += bytes; }
  void truncate(std::size_t size) { end_ = begin_ + size; }
  // Drops the contents, and the memory too if there is more than this.
  void clear(std::size_t most_kept) { capacity() > most_kept ? reset() : truncate(0); }
  // Drops the contents and the memory.
  void reset();
  void swap(ByteBuffer& other) noexcept;

  // One roomy block, kept in `spare`, serves whichever connection is being handled and so stays in the CPU's
  // cache. A buffer with a long backlog goes on with its own memory instead.
  void borrow(ByteBuffer& spare);
  void give_back(ByteBuffer& spare);
  bool has_long_backlog() const { return size() > 32 * kKiB; }
  // Shrinking at a quarter keeps the copying in proportion to the bytes that pass through.
  bool is_oversized_for(std::size_t bytes) const { return bytes < capacity() / 4; }
  // Leaves its memory, empty, in an unused buffer, and keeps its contents in as little as they need.
  void give_up_memory(ByteBuffer& unused);

 private:
  void make_room(std::size_t bytes);
  void move_to_front();
  void resize_storage(std::size_t capacity);

  char* storage_ = nullptr;
  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace winnow
