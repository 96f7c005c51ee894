#pragma once

#include <cstdint>
#include <limits>

#include "winnow/memory/heap_array.h"

namespace winnow {

// A power-of-two number of values that knows which one is smallest.
class MinTree {
 public:
  static constexpr std::int64_t kNone = std::numeric_limits<std::int64_t>::max();

  MinTree() = default;
  MinTree(Heap& heap, std::size_t leaves) : nodes_(heap, 2 * leaves, kNone) {}

  std::int64_t min() const { return nodes_.size() == 0 ? kNone : nodes_[1]; }
  std::int64_t at(std::size_t leaf) const { return nodes_[leaves() + leaf]; }
  std::size_t bytes() const { return nodes_.bytes(); }

  std::size_t min_leaf() const {
    std::size_t node = 1;
    while (node < leaves()) node = 2 * node + (nodes_[2 * node] == nodes_[node] ? 0 : 1);
    return node - leaves();
  }

  // Does nothing if the leaf is that low already.
  void lower(std::size_t leaf, std::int64_t value) {
    for (std::size_t node = leaves() + leaf; node > 0 && nodes_[node] > value; node /= 2) nodes_[node] = value;
  }

  void set(std::size_t leaf, std::int64_t value) {
    std::size_t node = leaves() + leaf;
    nodes_[node] = value;
    for (node /= 2; node > 0; node /= 2) nodes_[node] = std::min(nodes_[2 * node], nodes_[2 * node + 1]);
  }

 private:
  std::size_t leaves() const { return nodes_.size() / 2; }

  HeapArray<std::int64_t> nodes_;  // The children of node n are 2n and 2n + 1; the root is 1.
};

}  // namespace winnow
