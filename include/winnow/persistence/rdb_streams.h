// The part of rdb_values.h that deals with streams.
#pragma once

#include "winnow/persistence/rdb_values.h"
#include "winnow/values/stream.h"

namespace winnow {

// A stream is a series of listpacks, each with a first id and a list of names that its entries may share.
// An entry starts with these flags.
inline constexpr std::int64_t kEntryIsDeleted = 1;
inline constexpr std::int64_t kEntrySharesNames = 2;

// As RdbType::StreamWithActiveTimes.
Steps write_stream(RdbWriter& out, const StreamData& stream, const Timeline& time);
void read_stream(RdbReader& in, RdbType type, const Timeline& time, StreamData& stream);

}  // namespace winnow
