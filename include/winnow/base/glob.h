#pragma once

#include <string_view>

namespace winnow {

// Redis's patterns: *, ?, [a-z], [^a-z] and \ to escape. No recursion; at worst the product of the two lengths.
bool glob_matches(std::string_view pattern, std::string_view text);

// Whether the pattern can match anything but itself.
inline bool is_glob(std::string_view pattern) { return pattern.find_first_of("*?[\\") != std::string_view::npos; }

}  // namespace winnow
