#pragma once

#include <string>
#include <vector>

#include "winnow/values/record_map.h"

namespace winnow {

// The latest deadline that a command may give to a field.
inline constexpr Millis kLatestFieldUnixTime = (Millis{1} << 46) - 1;

class HashView : private RecordMap {
 public:
  explicit HashView(Value value = {}) : RecordMap(value), value_(value) {}

  // The same hash as if the fields whose deadline is before `time` were gone. It is slower if there are any.
  HashView without_due(Millis time) const {
    HashView view = *this;
    if (time != kNoDeadline && has_had_deadlines()) view.hide_before(time);
    return view;
  }

  std::size_t size() const { return RecordMap::size() - hidden_count_; }
  std::optional<std::string_view> find(std::string_view field) const {
    return is_hidden(field) ? std::nullopt : RecordMap::find(field);
  }
  // With hidden fields, it takes about as many draws as there are fields for each that is visible.
  Record random(Random& random) const {
    Record field = RecordMap::random(random);
    while (is_hidden(field.first)) field = RecordMap::random(random);
    return field;
  }
  template <typename Visit>
  void for_each(Visit visit) const {
    RecordMap::for_each(unless_hidden(visit));
  }
  template <typename Visit>
  std::uint64_t scan(std::uint64_t cursor, std::size_t wanted, Visit visit) const {
    return RecordMap::scan(cursor, wanted, unless_hidden(visit));
  }

  bool hides_any() const { return hidden_count_ > 0; }
  // Stays true after the last TTL is gone.
  bool has_had_deadlines() const;
  // kNoDeadline if it has none or is missing.
  Millis deadline_of(std::string_view field) const {
    return is_hidden(field) ? kNoDeadline : stored_deadline_of(field);
  }
  // The same without a search, for the `index`th field of a walk that hides none.
  Millis deadline_in_walk(std::size_t index, std::string_view field) const;
  // kNoDeadline if no field has one.
  Millis earliest_deadline() const;

 private:
  void hide_before(Millis time);
  Millis stored_deadline_of(std::string_view field) const;
  bool is_hidden(std::string_view field) const {
    return hides_any() && is_overdue(stored_deadline_of(field), hidden_before_);
  }
  template <typename Visit>
  auto unless_hidden(Visit& visit) const {
    return [this, &visit, index = std::size_t{0}](const Record& field) mutable {
      if (!hides_any() || !is_overdue(deadline_in_walk(index++, field.first), hidden_before_)) visit(field);
    };
  }

  Value value_;
  std::size_t hidden_count_ = 0;
  Millis hidden_before_ = 0;
};

// Edits a hash. Text passed in must not be part of it.
class Hash {
 public:
  using View = HashView;
  static constexpr Type kType = Type::Hash;
  static constexpr Encoding kEmptyEncoding = Encoding::PackedHash;

  enum class Ttl : std::uint8_t { Cleared, Kept };

  static View view(Value value) { return View(value); }

  explicit Hash(ValueCell& cell) : cell_(cell) {}

  View view() const { return view(cell_.value()); }
  std::size_t size() const { return view().size(); }

  // Returns whether the field is new.
  bool set(std::string_view field, std::string_view text, Ttl ttl = Ttl::Cleared);
  bool erase(std::string_view field);

  // The field must exist. kNoDeadline removes its TTL.
  void set_deadline(std::string_view field, Millis deadline);
  // Erases up to `most` of the fields whose deadline is before `now`, and returns their names.
  std::vector<std::string> erase_due(Millis now, std::size_t most);

 private:
  ValueCell& cell_;
};

}  // namespace winnow
