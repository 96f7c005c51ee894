#include "winnow/base/byte_buffer.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

namespace winnow {
namespace {

constexpr std::size_t kSmallestSpare = 64 * kKiB;

}  // namespace

ByteBuffer::~ByteBuffer() { std::free(storage_); }

void ByteBuffer::reset() { ByteBuffer().swap(*this); }

void ByteBuffer::insert(std::size_t offset, std::string_view bytes) {
  const std::size_t moved = size() - offset;
  commit(reserve(bytes.size()) + bytes.size());
  std::memmove(begin_ + offset + bytes.size(), begin_ + offset, moved);
  copy_bytes(begin_ + offset, bytes);
}

void ByteBuffer::borrow(ByteBuffer& spare) {
  if (has_long_backlog()) return;
  spare.reserve(kSmallestSpare);
  if (storage_ != nullptr) {
    spare.append(view());
    reset();
  }
  swap(spare);
}

void ByteBuffer::give_back(ByteBuffer& spare) {
  if (has_long_backlog()) {
    if (is_oversized_for(size())) resize_storage(size());
    return;
  }
  ByteBuffer block;
  give_up_memory(block);
  if (block.capacity() > spare.capacity() && block.capacity() <= kLargestSpare) spare.swap(block);
}

void ByteBuffer::give_up_memory(ByteBuffer& unused) {
  swap(unused);
  if (!unused.empty()) append(unused.view());
  unused.begin_ = unused.end_ = unused.storage_;
}

[[gnu::noinline]] void ByteBuffer::make_room(std::size_t bytes) {
  const std::size_t needed = size() + bytes;
  if (needed <= capacity() && size() <= capacity() / 2) move_to_front();
  else resize_storage(std::max(needed, size() + size() / 2));
}

void ByteBuffer::move_to_front() {
  if (begin_ == storage_) return;
  const std::size_t kept = size();
  std::memmove(storage_, begin_, kept);
  begin_ = storage_;
  end_ = storage_ + kept;
}

// realloc grows a large block by remapping it, not by copying.
void ByteBuffer::resize_storage(std::size_t capacity) {
  move_to_front();
  const std::size_t kept = size();
  char* storage = static_cast<char*>(std::realloc(storage_, capacity));
  if (storage == nullptr) throw std::bad_alloc();
  storage_ = begin_ = storage;
  end_ = storage + kept;
  limit_ = storage + capacity;
}

void ByteBuffer::swap(ByteBuffer& other) noexcept {
  std::swap(storage_, other.storage_);
  std::swap(begin_, other.begin_);
  std::swap(end_, other.end_);
  std::swap(limit_, other.limit_);
}

}  // namespace winnow
