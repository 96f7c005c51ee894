#pragma once

#include "winnow/base/steps.h"
#include "winnow/base/timeline.h"
#include "winnow/config/settings.h"
#include "winnow/persistence/rdb_reader.h"
#include "winnow/persistence/rdb_writer.h"
#include "winnow/values/string.h"

// Values to and from RDB, where times are Unix times.

namespace winnow {

// Of those that Winnow writes.
RdbType rdb_type_of(Value value, RdbDialect dialect);
// The oldest that can hold the data.
std::uint16_t rdb_version_for(bool has_field_ttls, RdbDialect dialect);

// The value must not change meanwhile, but its blocks may be moved, and `out` emptied.
Steps write_value_in_steps(RdbWriter& out, Value value, RdbType type, const Timeline& time);

inline void write_value(RdbWriter& out, Value value, RdbType type, const Timeline& time) {
  if (type == RdbType::String) out.string(String::view(value));
  else write_value_in_steps(out, value, type, time).finish();
}

// Ends a step of writing by how much it has written.
class StepLimit {
 public:
  explicit StepLimit(const RdbWriter& out) : out_(out), end_(out.size() + 8 * kKiB) {}
  bool has_room() const { return out_.size() < end_; }

 private:
  const RdbWriter& out_;
  std::size_t end_;
};

// The error for data that belongs to the module with this id.
Status refuse_module(std::uint64_t id);

// Fills an empty value. After an error, which goes to the reader, it is incomplete but sound.
// A collection may come out empty.
void read_value(RdbReader& in, RdbType type, std::uint16_t version, const Timeline& time, DetachedValue& value);

}  // namespace winnow
