#pragma once

#include "winnow/containers/tree.h"
#include "winnow/values/packed.h"

namespace winnow {

enum class Direction : std::uint8_t { Forwards, Backwards };

// Some neighbouring elements of a sequence, or bytes of a string.
struct IndexRange {
  std::size_t first = 0;
  std::size_t count = 0;

  std::size_t end() const { return first + count; }
};

// Reads records in order, whether they are packed or in a tree.
class Sequence {
 public:
  explicit Sequence(Packed packed = Packed()) : packed_(packed) {}
  explicit Sequence(const Tree& tree) : tree_(&tree) {}

  std::size_t size() const { return tree_ != nullptr ? tree_->size() : packed_.size(); }
  Record at(std::size_t index) const { return tree_ != nullptr ? tree_->at(index).record() : *packed_.at(index); }

  // How many records is_before(Record) is true of. See Tree::seek().
  template <typename IsBefore>
  std::size_t count_before(const SortPrefix& prefix, IsBefore is_before) const {
    if (tree_ != nullptr) return tree_->seek(prefix, is_before).rank();
    std::size_t count = 0;
    for (Run::Iterator at = packed_.run().begin(); count < packed_.size() && is_before(*at); ++at) ++count;
    return count;
  }

  // Calls visit(Record) for the records of the range, until it returns false.
  template <typename Visit>
  void visit_while(IndexRange range, Direction direction, Visit visit) const {
    if (range.count == 0) return;
    const auto visit_counted = [&, left = range.count](const Record& record) mutable {
      return visit(record) && --left > 0;
    };
    if (tree_ != nullptr) {
      if (direction == Direction::Forwards) tree_->visit_forwards(tree_->at(range.first), visit_counted);
      else tree_->visit_backwards(tree_->at(range.end()), visit_counted);
    } else if (auto counted = visit_counted; direction == Direction::Forwards) {
      for (Run::Iterator at = packed_.at(range.first); counted(*at);) ++at;
    } else {
      packed_.run().visit_backwards<Packed::kMostRecords>(range.end(), counted);
    }
  }

 protected:
  const Packed& packed() const { return packed_; }

 private:
  Packed packed_;
  const Tree* tree_ = nullptr;
};

}  // namespace winnow
