#include <functional>

#include "winnow/persistence/rdb_streams.h"
#include "winnow/persistence/rdb_values.h"
#include "winnow/values/hash.h"
#include "winnow/values/list.h"
#include "winnow/values/set.h"
#include "winnow/values/sorted_set.h"
#include "winnow/values/string.h"

namespace winnow {
namespace {

// In pieces, it cannot be compressed.
Steps write_string(RdbWriter& out, std::string_view text) {
  constexpr std::size_t kPiece = 64 * kKiB;
  out.length(text.size());
  for (; text.size() > kPiece; text.remove_prefix(kPiece)) {
    out.raw(text.substr(0, kPiece));
    co_yield {};
  }
  out.raw(text);
}

// For a list or a sorted set.
template <typename Item, typename View>
Steps write_in_order(RdbWriter& out, View view, Direction direction, std::function<void(const Item&)> write) {
  out.length(view.size());
  for (std::size_t written = 0;;) {
    const StepLimit step(out);
    const IndexRange rest{direction == Direction::Forwards ? written : 0, view.size() - written};
    view.visit_while(rest, direction, [&](const auto& item) {
      write(item);
      ++written;
      return step.has_room();
    });
    if (written == view.size()) co_return;
    co_yield {};
  }
}

// For a hash or a set.
template <typename Item, typename View>
Steps write_by_scan(RdbWriter& out, View view, std::function<void(const Item&)> write) {
  constexpr std::size_t kElementsAtOnce = 8;
  out.length(view.size());
  for (std::uint64_t cursor = 0;;) {
    for (const StepLimit step(out); step.has_room();) {
      cursor = view.scan(cursor, kElementsAtOnce, std::ref(write));
      if (cursor == 0) co_return;
    }
    co_yield {};
  }
}

// Redis writes a field's deadline as one more than its distance from the earliest, and none as zero.
Steps write_hash(RdbWriter& out, const HashView& hash, RdbType type, const Timeline& time) {
  const Millis earliest = type == RdbType::ExpiringHash ? hash.earliest_deadline() : kNoDeadline;
  if (type == RdbType::ExpiringHash) out.raw(bytes_of(time.to_unix(earliest)));
  return write_by_scan<Record>(
      out, hash, [&out, &time, hash, type, earliest, index = std::size_t{0}](const Record& field) mutable {
        const Millis deadline = type == RdbType::Hash ? kNoDeadline : hash.deadline_in_walk(index++, field.first);
        if (type == RdbType::ExpiringHash)
          out.length(deadline == kNoDeadline ? 0 : static_cast<std::uint64_t>(deadline - earliest + 1));
        out.string(field.first);
        out.string(field.second);
        if (type == RdbType::ValkeyExpiringHash)
          out.raw(bytes_of<Millis>(deadline == kNoDeadline ? -1 : time.to_unix(deadline)));
      });
}

}  // namespace

RdbType rdb_type_of(Value value, RdbDialect dialect) {
  switch (type_of(value.encoding)) {
    case Type::List: return RdbType::List;
    case Type::Hash:
      if (Hash::view(value).earliest_deadline() == kNoDeadline) return RdbType::Hash;
      return dialect == RdbDialect::Redis ? RdbType::ExpiringHash : RdbType::ValkeyExpiringHash;
    case Type::Set: return RdbType::Set;
    case Type::SortedSet: return RdbType::SortedSet;
    case Type::Stream: return RdbType::StreamWithActiveTimes;
    case Type::String: break;
  }
  return RdbType::String;
}

std::uint16_t rdb_version_for(bool has_field_ttls, RdbDialect dialect) {
  if (!has_field_ttls) return kCommonRdbVersion;
  return dialect == RdbDialect::Redis ? kFieldTtlRdbVersion : kFirstValkeyRdbVersion;
}

Steps write_value_in_steps(RdbWriter& out, Value value, RdbType type, const Timeline& time) {
  const auto write_text = [&out](std::string_view text) { out.string(text); };
  switch (type_of(value.encoding)) {
    case Type::List: return write_in_order<std::string_view>(out, List::view(value), Direction::Forwards, write_text);
    case Type::Hash: return write_hash(out, Hash::view(value), type, time);
    case Type::Set: return write_by_scan<std::string_view>(out, Set::view(value), write_text);
    case Type::SortedSet:
      // Highest first, which is the order that Redis loads fastest.
      return write_in_order<Scored>(out, SortedSet::view(value), Direction::Backwards, [&out](const Scored& item) {
        out.string(item.member);
        out.raw(bytes_of(item.score));
      });
    case Type::Stream: return write_stream(out, *Stream::view(value), time);
    case Type::String: break;
  }
  return write_string(out, String::view(value));
}

}  // namespace winnow
