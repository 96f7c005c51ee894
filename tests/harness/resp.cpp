#include "harness/resp.h"

#include <fmt/format.h>

#include <stdexcept>

#include "winnow/base/numbers.h"
#include "winnow/base/text.h"

namespace winnow::harness {

std::optional<Resp> Resp::read(std::string_view& input) {
  const std::size_t line_end = input.find("\r\n");
  if (line_end == std::string_view::npos) return std::nullopt;
  Resp reply{.marker = input[0]};
  const std::string_view line = input.substr(1, line_end - 1);
  std::string_view rest = input.substr(line_end + 2);
  const auto is_one_of = [&](std::string_view markers) { return markers.contains(reply.marker); };

  if (is_one_of("+-:,_#(")) {
    reply.bytes = line;
  } else if (!is_one_of("$=*~>%")) {
    throw std::runtime_error("not a reply: " + quote_word(input.substr(0, line_end)));
  } else if (line == "-1") {
    reply.is_null = true;
  } else if (const std::size_t size = parse_digits<std::size_t>(line).value(); is_one_of("$=")) {
    if (rest.size() < size + 2) return std::nullopt;
    if (rest.substr(size, 2) != "\r\n") throw std::runtime_error("a bulk string is not of its stated length");
    reply.bytes = rest.substr(0, size);
    rest.remove_prefix(size + 2);
  } else {
    while (reply.items.size() < (reply.marker == '%' ? 2 * size : size)) {
      std::optional<Resp> item = read(rest);
      if (!item) return std::nullopt;
      reply.items.push_back(*std::move(item));
    }
  }
  input = rest;
  return reply;
}

std::string Resp::text() const {
  if (is_null) return marker == '$' ? "nil" : "*nil";
  switch (marker) {
    case '+':
    case ':': return bytes;
    case '$': return in_quotes(bytes);
    case '*':
    case '~':
    case '>':
    case '%': {
      std::vector<std::string> texts;
      for (const Resp& item : items) texts.push_back(item.text());
      return fmt::format("{}[{}]", marker == '*' ? "" : std::string(1, marker), join(texts, " "));
    }
    default: return marker + bytes;
  }
}

std::vector<std::string> Resp::strings() const {
  std::vector<std::string> all;
  for (const Resp& item : items) all.push_back(item.bytes);
  return all;
}

const Resp& Resp::field(std::string_view name) const {
  for (std::size_t at = 0; at + 1 < items.size(); at += 2) {
    if (items[at].bytes == name) return items[at + 1];
  }
  throw std::runtime_error(fmt::format("no field {} in {}", name, text()));
}

std::string encode_request(const std::vector<std::string>& words) {
  std::string bytes = fmt::format("*{}\r\n", words.size());
  for (const std::string& word : words) bytes += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return bytes;
}

}  // namespace winnow::harness
