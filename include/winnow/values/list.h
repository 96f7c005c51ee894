#pragma once

#include "winnow/values/collection.h"
#include "winnow/values/sequence.h"

namespace winnow {

class ListView : private Sequence {
 public:
  using Sequence::Sequence;
  using Sequence::size;

  std::string_view at(std::size_t index) const { return Sequence::at(index).first; }

  // Calls visit(item) until it returns false.
  template <typename Visit>
  void visit_while(IndexRange range, Direction direction, Visit visit) const {
    Sequence::visit_while(range, direction, [&](const Record& record) { return visit(record.first); });
  }
  template <typename Visit>
  void for_each(IndexRange range, Direction direction, Visit visit) const {
    visit_while(range, direction, [&](std::string_view item) {
      visit(item);
      return true;
    });
  }
};

// Edits a list. Items passed in must not be part of it.
class List {
 public:
  using View = ListView;
  static constexpr Type kType = Type::List;
  static constexpr Encoding kEmptyEncoding = Encoding::PackedList;

  static View view(Value value);

  explicit List(ValueCell& cell) : cell_(cell) {}

  View view() const { return view(cell_.value()); }
  std::size_t size() const { return view().size(); }

  void insert(std::size_t index, std::string_view item);
  void replace(std::size_t index, std::string_view item);
  void erase(IndexRange range);

 private:
  class Big;

  // Null while the list is packed, and can stay so with one more `item`.
  Big* big_to_take(std::string_view item);

  ValueCell& cell_;
};

}  // namespace winnow
