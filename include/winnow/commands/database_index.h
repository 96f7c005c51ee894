#pragma once

#include <limits>

#include "winnow/engine/call.h"

namespace winnow {

inline constexpr ErrorText kNoSuchDatabase{"ERR DB index is out of range"};

inline bool is_database(const Call& call, std::int64_t index) {
  return index >= 0 && index < call.keyspace().database_count();
}

inline int take_database_index(const Call& call, Args& args) {
  const std::int64_t index = args.integer_between(std::numeric_limits<int>::min(), std::numeric_limits<int>::max());
  args.require(is_database(call, index), kNoSuchDatabase);
  return static_cast<int>(index);
}

}  // namespace winnow
