#pragma once

#include <list>

#include "winnow/base/byte_buffer.h"
#include "winnow/engine/link.h"
#include "winnow/memory/leases.h"

namespace winnow {

// Long strings that belong between the bytes of a client's output, and are sent from where they are stored.
class LeasedStrings : Pinned {
 public:
  bool empty() const { return bytes_ == 0; }
  // Each counts in full until all of it is sent, since its pages are kept that long.
  std::size_t bytes() const { return bytes_; }

  // `place` is an offset in the output, after that of any other. More output must follow it.
  void add(std::size_t place, Leases::Lease start, std::size_t size);
  // Drops those that lie past this size of the strings and the output together.
  void drop_past(std::size_t size);
  // One write of the strings and the output, from which it removes what was taken. Returns as Link::send().
  std::optional<std::size_t> send(ByteBuffer& output, Link& link);

 private:
  struct Item {
    std::size_t output_before;  // Since the item before.
    Leases::Lease start;
    std::size_t size;
    std::size_t sent = 0;
  };

  void consume(ByteBuffer& output, std::size_t size);

  std::size_t bytes_ = 0;
  std::size_t last_place_ = 0;
  std::list<Item> items_;
};

}  // namespace winnow
