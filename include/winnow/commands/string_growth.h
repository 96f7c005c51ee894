#pragma once

#include "winnow/engine/engine.h"

namespace winnow {

inline constexpr ErrorText kStringTooLong{"ERR string exceeds maximum allowed size (proto-max-bulk-len)"};

inline bool fits_in_string(const Call& call, std::uint64_t size) {
  return size <= call.engine().settings.protocol.max_bulk_length;
}

// The memory that writing into the first key's string may take. Without an offset, for writing at its end.
inline std::size_t growth_by_writing(const Call& call, std::optional<std::size_t> offset, std::size_t length) {
  const Entry* entry = call.find(call.key(call.arg(1)));
  if (entry != nullptr && entry->type() != Type::String) return 0;
  const Value value = entry == nullptr ? Value() : entry->value();
  const std::size_t size = offset.value_or(String::view(value).size()) + length;
  return length > 0 && fits_in_string(call, size) ? String::growth_to(value, size) : 0;
}

}  // namespace winnow
