#include "winnow/base/text.h"

#include <fmt/core.h>

#include "winnow/base/numbers.h"

namespace winnow {
namespace {

constexpr std::string_view kSpaces = " \t\r\n\v\f";
constexpr std::string_view kEscapeLetters = "nrtba";
constexpr std::string_view kEscapedBytes = "\n\r\t\b\a";

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

char take_char(std::string_view& text) {
  const char c = text.front();
  text.remove_prefix(1);
  return c;
}

// Reads what follows a backslash inside double quotes.
char take_escape(std::string_view& text) {
  const char letter = take_char(text);
  if (letter == 'x' && text.size() >= 2) {
    if (const auto byte = parse_digits<unsigned char>(text.substr(0, 2), 16)) {
      text.remove_prefix(2);
      return static_cast<char>(*byte);
    }
  }
  const std::size_t known = kEscapeLetters.find(letter);
  return known == std::string_view::npos ? letter : kEscapedBytes[known];
}

bool take_quoted(std::string_view& text, char quote, std::string& word) {
  while (!text.empty()) {
    const char c = take_char(text);
    if (c == quote) return text.empty() || is_space(text.front());
    const bool escapes = c == '\\' && !text.empty() && (quote == '"' || text.front() == quote);
    word += escapes ? take_escape(text) : c;
  }
  return false;
}

std::string transformed(std::string_view text, char (*change)(char)) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), change);
  return result;
}

}  // namespace

std::string lowercase(std::string_view text) { return transformed(text, to_lower); }
std::string uppercase(std::string_view text) { return transformed(text, to_upper); }

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return pieces;
}

bool skip_spaces(std::string_view& line) {
  while (!line.empty() && is_space(line.front())) line.remove_prefix(1);
  return !line.empty();
}

std::optional<std::string_view> take_word(std::string_view& line, std::string& unquoted) {
  const auto is_special = [](char c) { return c <= '\'' && (is_space(c) || c == '"' || c == '\''); };
  const std::string_view plain(line.begin(), std::ranges::find_if(line, is_special));
  line.remove_prefix(plain.size());
  if (line.empty() || is_space(line.front())) return plain;
  unquoted = plain;
  const char quote = take_char(line);
  return take_quoted(line, quote, unquoted) ? std::optional<std::string_view>(unquoted) : std::nullopt;
}

std::optional<std::vector<std::string>> split_words(std::string_view line) {
  std::vector<std::string> words;
  for (std::string unquoted; skip_spaces(line);) {
    const std::optional<std::string_view> word = take_word(line, unquoted);
    if (!word) return std::nullopt;
    words.emplace_back(*word);
  }
  return words;
}

[[gnu::noinline]] std::string quote_word(std::string_view word) {
  const auto is_plain = [](char c) { return c > ' ' && c <= '~' && c != '"' && c != '\'' && c != '\\' && c != '#'; };
  return !word.empty() && std::ranges::all_of(word, is_plain) ? std::string(word) : in_quotes(word);
}

std::string in_quotes(std::string_view word) {
  std::string quoted = "\"";
  for (const char c : word) {
    const std::size_t known = kEscapedBytes.find(c);
    if (known != std::string_view::npos) quoted += {'\\', kEscapeLetters[known]};
    else if (c == '"' || c == '\\') quoted += {'\\', c};
    else if (c >= ' ' && c <= '~') quoted += c;
    else quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return quoted + '"';
}

}  // namespace winnow
