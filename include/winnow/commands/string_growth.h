#pragma once

#include "winnow/engine/engine.h"

namespace winnow {

inline constexpr ErrorText kStringTooLong{"ERR string exceeds maximum allowed size (proto-max-bulk-len)"};

// What has run before may have run under a higher limit.
inline std::uint64_t longest_string(const Call& call) {
  const std::uint64_t limit = call.engine().settings.protocol.max_bulk_length;
  return call.keyspace().is_replaying ? std::max<std::uint64_t>(limit, 4 * kGiB) : limit;
}

inline bool fits_in_string(const Call& call, std::uint64_t size) { return size <= longest_string(call); }

// The first key's value, which is empty if it is missing. Nothing if it is not a string.
inline std::optional<Value> string_to_grow(const Call& call) {
  const Entry* entry = call.find(call.key(call.arg(1)));
  if (entry == nullptr) return Value();
  return entry->type() == Type::String ? std::optional(entry->value()) : std::nullopt;
}

// The memory that writing into it may take, unless the result is too long. Without an offset, for writing at its end.
inline std::size_t growth_by_writing(const Call& call, std::optional<std::size_t> offset, std::size_t length) {
  const std::optional<Value> value = string_to_grow(call);
  if (!value) return 0;
  const std::size_t size = offset.value_or(String::view(*value).size()) + length;
  return length > 0 && fits_in_string(call, size) ? String::growth_to(*value, size) : 0;
}

}  // namespace winnow
