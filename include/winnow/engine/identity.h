#pragma once

#include <algorithm>
#include <string_view>

#include "winnow/base/status.h"

namespace winnow {

// Client libraries choose their features by this, and some refuse to run without it.
inline constexpr std::string_view kRedisVersion = "7.4.0";
inline constexpr int kRedisVersionNumber = 0x070400;

// CLIENT LIST separates its fields with spaces and its clients with newlines.
inline bool is_plain_label(std::string_view label) {
  return std::ranges::all_of(label, [](char c) { return c >= '!' && c <= '~'; });
}
inline constexpr ErrorText kBadClientName{"ERR Client names cannot contain spaces, newlines or special characters."};

}  // namespace winnow
