#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "winnow/memory/heap.h"

namespace winnow {

// An array of plain values that counts toward the heap's use. Its length is fixed.
template <typename T>
class HeapArray {
 public:
  HeapArray() = default;
  HeapArray(Heap& heap, std::size_t size, const T& initial)
      : heap_(&heap), items_(reinterpret_cast<T*>(heap.allocate_fixed(size * sizeof(T))), size) {
    std::ranges::fill(items_, initial);
  }
  HeapArray(HeapArray&& other) noexcept : heap_(other.heap_), items_(std::exchange(other.items_, {})) {}
  HeapArray& operator=(HeapArray&& other) noexcept {
    std::swap(heap_, other.heap_);
    std::swap(items_, other.items_);
    return *this;
  }
  ~HeapArray() {
    if (!items_.empty()) heap_->release_fixed(reinterpret_cast<char*>(items_.data()), bytes());
  }

  T& operator[](std::size_t index) const { return items_[index]; }
  T* data() const { return items_.data(); }
  std::size_t size() const { return items_.size(); }
  std::size_t bytes() const { return items_.size_bytes(); }

 private:
  Heap* heap_ = nullptr;
  std::span<T> items_;
};

}  // namespace winnow
