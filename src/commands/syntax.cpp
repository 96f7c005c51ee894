#include "winnow/commands/syntax.h"

#include <algorithm>

#include "winnow/base/text.h"

namespace winnow {
namespace {

std::string_view type_of_argument(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kNamesByType[] = {
      {"key", "key key1 key2 newkey source destination"},
      {"integer",
       "seconds milliseconds count cursor offset start end increment decrement length db index index1 "
       "index2 numkeys numlocal numreplicas protover client-id stop numfields numids rank limit bit min-idle-time "
       "entries-read entries-added"},
      {"double", "amount score weight timeout longitude latitude radius width height"},
      {"unix-time", "unix-time-seconds unix-time-milliseconds"},
      {"pattern", "pattern"},
  };
  for (const auto& [type, names] : kNamesByType) {
    if (std::ranges::count(split(names, ' '), name) > 0) return type;
  }
  return "string";
}

Argument grouped(std::vector<Argument> parts, std::string_view type) {
  if (parts.size() == 1) return std::move(parts[0]);
  std::vector<std::string_view> names;
  for (const Argument& part : parts) names.push_back(part.name);
  return {.name = join(names, "-"), .type = type, .parts = std::move(parts)};
}

class SyntaxReader {
 public:
  explicit SyntaxReader(std::string_view syntax) : rest_(syntax) {}

  std::vector<Argument> sequence() {
    std::vector<Argument> arguments;
    while (!(rest_ = trim(rest_)).empty() && rest_.find_first_of("|)]") != 0) {
      Argument next = item();
      const bool follows_token =
          !arguments.empty() && arguments.back().type == "pure-token" && !arguments.back().optional;
      if (follows_token && next.token.empty() && !next.optional) {
        next.token = arguments.back().token;
        arguments.pop_back();
      }
      arguments.push_back(std::move(next));
    }
    return arguments;
  }

 private:
  bool accept(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  Argument item() {
    const bool optional = accept("[");
    Argument argument = optional || accept("(") ? alternatives() : word();
    argument.optional |= optional;
    if (accept("...")) {
      argument.multiple = true;
      argument.repeats_token = !argument.token.empty();
    }
    return argument;
  }

  // Up to and including the closing bracket.
  Argument alternatives() {
    std::vector<Argument> choices;
    do {
      choices.push_back(grouped(sequence(), "block"));
    } while (accept("|"));
    rest_.remove_prefix(1);
    return grouped(std::move(choices), "oneof");
  }

  Argument word() {
    const std::string_view text = rest_.substr(0, rest_.find_first_of(" |)]."));
    rest_.remove_prefix(text.size());
    if (text == uppercase(text)) return {.name = lowercase(text), .type = "pure-token", .token = text};
    return {.name = std::string(text), .type = type_of_argument(text)};
  }

  std::string_view rest_;
};

}  // namespace

std::vector<Argument> parse_syntax(std::string_view syntax) { return SyntaxReader(syntax).sequence(); }

}  // namespace winnow
