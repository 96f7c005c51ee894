#pragma once

#include <cstddef>

#include "winnow/base/pinned.h"

namespace winnow {

// A range of addresses that never moves. It reads as zeros and takes memory only where it is written.
class Reservation : Pinned {
 public:
  // Settles for less if the process's address space is limited.
  explicit Reservation(std::size_t wanted);
  ~Reservation();

  char* base() const { return base_; }
  std::size_t size() const { return size_; }

  // Makes the first `bytes` usable. Throws std::bad_alloc if the kernel refuses.
  void extend_to(std::size_t bytes) {
    if (bytes > usable_) extend(bytes);
  }

 private:
  void extend(std::size_t bytes);

  char* base_ = nullptr;
  std::size_t size_;
  std::size_t usable_ = 0;
};

// Gives the memory behind a range back to the kernel. The range stays usable; its contents do not.
void discard_memory(char* start, std::size_t bytes);

}  // namespace winnow
