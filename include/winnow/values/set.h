#pragma once

#include "winnow/base/numbers.h"
#include "winnow/values/record_map.h"

namespace winnow {

// The payload of an integer set: a byte that gives their width, and the integers in order. Or nothing.
class SortedIntegers {
 public:
  explicit SortedIntegers(std::string_view payload = {}) : payload_(payload) {}

  std::size_t width() const { return payload_.empty() ? sizeof(std::int16_t) : static_cast<std::size_t>(payload_[0]); }
  std::size_t size() const { return payload_.size() >> std::countr_zero(width()); }
  std::size_t offset_of(std::size_t index) const { return 1 + index * width(); }

  std::int64_t at(std::size_t index) const {
    const char* bytes = payload_.data() + offset_of(index);
    if (width() == sizeof(std::int16_t)) return load<std::int16_t>(bytes);
    return width() == sizeof(std::int32_t) ? load<std::int32_t>(bytes) : load<std::int64_t>(bytes);
  }

  std::size_t count_below(std::int64_t number) const;
  bool holds_at(std::size_t index, std::int64_t number) const { return index < size() && at(index) == number; }

 private:
  std::string_view payload_;
};

// A member given to a visitor is valid only during that call.
class SetView {
 public:
  explicit SetView(Value value = {}) {
    if (value.encoding == Encoding::IntegerSet) integers_ = SortedIntegers(value.payload);
    else texts_ = RecordMap(value);
  }

  std::size_t size() const { return integers_.size() + texts_.size(); }

  bool contains(std::string_view member) const {
    if (integers_.size() == 0) return texts_.find(member).has_value();
    const std::optional<std::int64_t> number = parse_integer(member);
    return number && integers_.holds_at(integers_.count_below(*number), *number);
  }

  // Must not be empty.
  std::string random(Random& random) const {
    if (integers_.size() == 0) return std::string(texts_.random(random).first);
    return std::to_string(integers_.at(random.below(integers_.size())));
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; index < integers_.size(); ++index) visit(IntegerText(integers_.at(index)).view());
    texts_.for_each([&](const Record& record) { visit(record.first); });
  }

  // A packed one comes whole.
  template <typename Visit>
  std::uint64_t scan(std::uint64_t cursor, std::size_t wanted, Visit visit) const {
    if (integers_.size() == 0) return texts_.scan(cursor, wanted, [&](const Record& record) { visit(record.first); });
    for_each(visit);
    return 0;
  }

  // Calls visit(member) until it returns false.
  template <typename Visit>
  void visit_while(Visit visit) const {
    for (std::size_t index = 0; index < integers_.size(); ++index) {
      if (!visit(IntegerText(integers_.at(index)).view())) return;
    }
    texts_.visit_while([&](const Record& record) { return visit(record.first); });
  }

 private:
  // One of the two is empty.
  SortedIntegers integers_;
  RecordMap texts_;
};

// Edits a set. Members passed in must not be views into it.
class Set {
 public:
  using View = SetView;
  static constexpr Type kType = Type::Set;
  static constexpr Encoding kEmptyEncoding = Encoding::IntegerSet;

  static View view(Value value) { return View(value); }

  explicit Set(ValueCell& cell) : cell_(cell) {}

  View view() const { return view(cell_.value()); }
  std::size_t size() const { return view().size(); }

  // Both return whether they changed anything.
  bool add(std::string_view member);
  bool erase(std::string_view member);

 private:
  bool try_to_add_integer(std::int64_t number, std::size_t index);
  void unpack_integers();

  ValueCell& cell_;
};

}  // namespace winnow
