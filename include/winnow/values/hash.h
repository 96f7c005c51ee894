#pragma once

#include <string>
#include <vector>

#include "winnow/values/record_map.h"

namespace winnow {

// The latest deadline that a command may give to a field.
inline constexpr Millis kLatestFieldUnixTime = (Millis{1} << 46) - 1;

class HashView : public RecordMap {
 public:
  explicit HashView(Value value = {}) : RecordMap(value), value_(value) {}

  // Stays true after the last TTL is gone.
  bool has_had_deadlines() const;
  // kNoDeadline if it has none or is missing.
  Millis deadline_of(std::string_view field) const;
  // kNoDeadline if no field has one.
  Millis earliest_deadline() const;

 private:
  Value value_;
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
