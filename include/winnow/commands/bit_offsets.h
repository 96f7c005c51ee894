#pragma once

#include "winnow/commands/string_growth.h"

namespace winnow {

inline constexpr Event kSetBitEvent{"setbit", '$'};

// With a width, "#n" stands for the nth field of that width.
inline std::uint64_t take_bit_offset(const Call& call, Args& args, unsigned width = 0) {
  std::string_view text = args.text();
  const bool counts_fields = width > 0 && text.starts_with('#');
  const std::optional<std::int64_t> number = parse_integer(text.substr(counts_fields ? 1 : 0));
  const Int128 offset = Int128{number.value_or(-1)} * (counts_fields ? width : 1);
  const bool is_valid = offset >= 0 && offset <= std::numeric_limits<std::int64_t>::max() &&
                        fits_in_string(call, static_cast<std::uint64_t>(offset / 8 + 1));
  args.require(is_valid, {"ERR bit offset is not an integer or out of range"});
  return is_valid ? static_cast<std::uint64_t>(offset) : 0;
}

}  // namespace winnow
