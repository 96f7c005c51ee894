#include "winnow/base/glob.h"

#include <algorithm>

namespace winnow {
namespace {

// Consumes a class from after its "[". One left open ends with the pattern.
bool take_class(std::string_view& pattern, char c) {
  const bool negated = pattern.starts_with('^');
  if (negated) pattern.remove_prefix(1);

  bool found = false;
  while (!pattern.empty() && pattern[0] != ']') {
    if (pattern[0] == '\\' && pattern.size() >= 2) {
      found |= pattern[1] == c;
      pattern.remove_prefix(2);
    } else if (pattern.size() >= 3 && pattern[1] == '-') {
      found |= c >= std::min(pattern[0], pattern[2]) && c <= std::max(pattern[0], pattern[2]);
      pattern.remove_prefix(3);
    } else {
      found |= pattern[0] == c;
      pattern.remove_prefix(1);
    }
  }
  if (!pattern.empty()) pattern.remove_prefix(1);
  return found != negated;
}

// Consumes the next element of the pattern, which stands for one character, and tests `c` against it.
bool take_element(std::string_view& pattern, char c) {
  char element = pattern[0];
  pattern.remove_prefix(1);
  if (element == '?') return true;
  if (element == '[') return take_class(pattern, c);
  if (element == '\\' && !pattern.empty()) {
    element = pattern[0];
    pattern.remove_prefix(1);
  }
  return element == c;
}

}  // namespace

// On a mismatch only the latest star needs to take more text: whatever an earlier one could
// gain by growing, the latest can gain too.
bool glob_matches(std::string_view pattern, std::string_view text) {
  std::string_view after_star;
  std::size_t star_took_until = 0;
  std::size_t at = 0;
  while (at < text.size()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      after_star = pattern;
      star_took_until = at;
    } else if (!pattern.empty() && take_element(pattern, text[at])) {
      ++at;
    } else if (!after_star.empty()) {
      pattern = after_star;
      at = ++star_took_until;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace winnow
