#include "winnow/persistence/rdb_streams.h"
#include "winnow/values/hash.h"
#include "winnow/values/list.h"
#include "winnow/values/set.h"
#include "winnow/values/sorted_set.h"
#include "winnow/values/string.h"

namespace winnow {
namespace {

void write_list(RdbWriter& out, const ListView& list) {
  out.length(list.size());
  list.for_each({0, list.size()}, Direction::Forwards, [&](std::string_view item) { out.string(item); });
}

void write_set(RdbWriter& out, const SetView& set) {
  out.length(set.size());
  set.for_each([&](std::string_view member) { out.string(member); });
}

// Highest first, which is the order that Redis loads fastest.
void write_sorted_set(RdbWriter& out, const SortedSetView& set) {
  out.length(set.size());
  set.for_each({0, set.size()}, Direction::Backwards, [&](const Scored& item) {
    out.string(item.member);
    out.raw(bytes_of(item.score));
  });
}

// A field's deadline is written as one more than its distance from the earliest, and none as zero.
void write_hash(RdbWriter& out, const HashView& hash, const Timeline& time) {
  const Millis earliest = hash.earliest_deadline();
  if (earliest != kNoDeadline) out.raw(bytes_of(time.to_unix(earliest)));
  out.length(hash.size());
  hash.for_each([&](const Record& field) {
    if (earliest != kNoDeadline) {
      const Millis deadline = hash.deadline_of(field.first);
      out.length(deadline == kNoDeadline ? 0 : static_cast<std::uint64_t>(deadline - earliest + 1));
    }
    out.string(field.first);
    out.string(field.second);
  });
}

}  // namespace

RdbType rdb_type_of(Value value) {
  switch (type_of(value.encoding)) {
    case Type::List: return RdbType::List;
    case Type::Hash:
      return Hash::view(value).earliest_deadline() == kNoDeadline ? RdbType::Hash : RdbType::ExpiringHash;
    case Type::Set: return RdbType::Set;
    case Type::SortedSet: return RdbType::SortedSet;
    case Type::Stream: return RdbType::StreamWithActiveTimes;
    case Type::String: break;
  }
  return RdbType::String;
}

void write_value(RdbWriter& out, Value value, const Timeline& time) {
  switch (type_of(value.encoding)) {
    case Type::String: out.string(String::view(value)); break;
    case Type::List: write_list(out, List::view(value)); break;
    case Type::Hash: write_hash(out, Hash::view(value), time); break;
    case Type::Set: write_set(out, Set::view(value)); break;
    case Type::SortedSet: write_sorted_set(out, SortedSet::view(value)); break;
    case Type::Stream: write_stream(out, *Stream::view(value), time); break;
  }
}

}  // namespace winnow
