#pragma once

#include <string_view>

namespace winnow {

// Redis's patterns: *, ?, [a-z], [^a-z] and \ to escape. No recursion; at worst the product of the two lengths.
bool glob_matches(std::string_view pattern, std::string_view text);

// What every text that it matches starts with.
inline std::string_view literal_start_of(std::string_view pattern) {
  return pattern.substr(0, pattern.find_first_of("*?[\\"));
}
// Whether the pattern can match anything but itself.
inline bool is_glob(std::string_view pattern) { return literal_start_of(pattern).size() < pattern.size(); }

}  // namespace winnow
