// Values to and from RDB, where times are Unix times.
#pragma once

#include "winnow/base/timeline.h"
#include "winnow/persistence/rdb_reader.h"
#include "winnow/persistence/rdb_writer.h"
#include "winnow/values/value.h"

namespace winnow {

// Of those that Winnow writes.
RdbType rdb_type_of(Value value);
void write_value(RdbWriter& out, Value value, const Timeline& time);

// Fills an empty value. After an error, which goes to the reader, it is incomplete but sound.
// A collection may come out empty.
void read_value(RdbReader& in, RdbType type, std::uint16_t version, const Timeline& time, DetachedValue& value);

}  // namespace winnow
