#pragma once

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace winnow {

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }

constexpr bool equals_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (to_lower(a[i]) != to_lower(b[i])) return false;
  }
  return true;
}

std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
std::string_view trim(std::string_view text);

// The non-empty pieces between separators.
std::vector<std::string_view> split(std::string_view text, char separator);

template <typename Words>
std::string join(const Words& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

// Splits an inline command or a line of configuration into words. Double quotes allow \n, \xHH and
// the like; single quotes allow only \'. Fails if a quote is left open or runs into more text.
std::optional<std::vector<std::string>> split_words(std::string_view line);
// Its two steps. The first returns whether anything is left. The second gives a view of the line or, for a word with
// quotes, of `unquoted`.
bool skip_spaces(std::string_view& line);
std::optional<std::string_view> take_word(std::string_view& line, std::string& unquoted);

// One line of printable ASCII that split_words() reads back as exactly `word`.
std::string quote_word(std::string_view word);
// The same, in quotes even where it could do without.
std::string in_quotes(std::string_view word);

template <typename Words>
std::string quote_words(const Words& words) {
  std::vector<std::string> quoted;
  for (const auto& word : words) quoted.push_back(quote_word(word));
  return join(quoted, " ");
}

// Spaces of any kind, or NULs.
inline bool has_spaces(std::string_view text) {
  return text.find_first_of(std::string_view(" \t\r\n\v\f\0", 7)) != std::string_view::npos;
}

}  // namespace winnow
