#include "winnow/resp/request_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "winnow/base/numbers.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

constexpr std::size_t kMaxLine = 64 * kKiB;
constexpr std::int64_t kMaxArguments = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t kMaxArgumentsBeforeAuth = 10;
constexpr std::uint64_t kMaxBulkBeforeAuth = 16 * kKiB;
// An entry records a key's length in 32 bits.
constexpr std::uint64_t kMaxBulkEver = std::numeric_limits<std::uint32_t>::max();

}  // namespace

void ParsedWords::clear() {
  constexpr std::size_t kViewsKept = 4096;
  if (views.capacity() > kViewsKept) views = std::vector<std::string_view>();
  views.clear();
  if (!unquoted.empty()) unquoted.clear();
}

RequestParser::RequestParser(const ProtocolSettings& settings, bool authenticated, ParsedWords& words)
    : max_bulk_length_(std::min(settings.max_bulk_length, kMaxBulkEver)),
      allowed_bulk_length_(authenticated ? max_bulk_length_ : kMaxBulkBeforeAuth),
      authenticated_(authenticated),
      words_(words) {}

RequestParser::Outcome RequestParser::parse(std::string_view& input, PartialRequest& partial) {
  if (input.empty()) return Outcome::Incomplete;
  const std::size_t words_before = words_.views.size();
  const Outcome outcome = input[0] == '*' ? parse_array(input, partial) : parse_inline(input);
  if (outcome != Outcome::Complete) words_.views.resize(words_before);
  return outcome;
}

// Views cannot be kept while a request trickles in, because the buffer moves as it grows. So each new part
// is only checked, and the whole is read once more when the last part is there.
RequestParser::Outcome RequestParser::parse_array(std::string_view& input, PartialRequest& partial) {
  const char* const end = input.data() + input.size();
  const char* at = input.data() + partial.offset;
  std::int64_t left = partial.arguments_left;
  const bool resumed = partial.offset != 0;

  if (!resumed) [[likely]] {
    if (const Outcome header = read_length(at, end, '*', left); header != Outcome::Complete) return header;
    if (left > kMaxArguments) return malformed("invalid multibulk length");
    if (left > kMaxArgumentsBeforeAuth && !authenticated_) return malformed("unauthenticated multibulk length");
  }

  const std::size_t words_before = words_.views.size();
  std::size_t missing = 0;
  const Outcome outcome = read_bulks(at, end, left, missing);
  const auto offset = static_cast<std::size_t>(at - input.data());
  if (outcome != Outcome::Complete) [[unlikely]] {
    partial = {offset, left, input.size() + missing};
    return outcome;
  }
  if (resumed) [[unlikely]] {
    words_.views.resize(words_before);
    partial = {};
    return parse_array(input, partial);
  }
  input.remove_prefix(offset);
  return Outcome::Complete;
}

// Leaves `at` and `left` at the first bulk string that is not whole.
inline RequestParser::Outcome RequestParser::read_bulks(const char*& at, const char* end, std::int64_t& left,
                                                        std::size_t& missing) {
  for (; left > 0; --left) {
    const char* data = at;
    std::int64_t length = 0;
    if (const Outcome header = read_length(data, end, '$', length); header != Outcome::Complete) return header;

    const auto size = static_cast<std::uint64_t>(length);
    if (size > allowed_bulk_length_) [[unlikely]]
      return malformed(size > max_bulk_length_ ? "invalid bulk length" : "unauthenticated bulk length");
    if (end - data < length + 2) {
      missing = size + 2 - static_cast<std::size_t>(end - data);
      return Outcome::Incomplete;
    }
    words_.views.emplace_back(data, size);
    at = data + size + 2;
  }
  return Outcome::Complete;
}

// Reads "<marker><number>\r\n". Like Redis, it takes the byte after the "\r" on trust.
inline RequestParser::Outcome RequestParser::read_length(const char*& at, const char* end, char marker,
                                                         std::int64_t& length) {
  if (end - at >= 6 && at[0] == marker) [[likely]] {
    const auto digit = [&](int i) { return static_cast<unsigned>(at[i] - '0'); };
    const auto accept = [&](unsigned value, int digits) {
      length = value;
      at += digits + 3;
      return Outcome::Complete;
    };
    if (digit(1) - 1 < 9) {
      if (at[2] == '\r') return accept(digit(1), 1);
      if (digit(2) < 10) {
        if (at[3] == '\r') return accept(digit(1) * 10 + digit(2), 2);
        if (digit(3) < 10 && at[4] == '\r') return accept(digit(1) * 100 + digit(2) * 10 + digit(3), 3);
      }
    }
  }
  // Copies, so that the caller's variables can stay in registers.
  const char* unusual_at = at;
  std::int64_t unusual_length = 0;
  const Outcome outcome = read_unusual_length(unusual_at, end, marker, unusual_length);
  at = unusual_at;
  length = unusual_length;
  return outcome;
}

[[gnu::noinline]] RequestParser::Outcome RequestParser::read_unusual_length(const char*& at, const char* end,
                                                                            char marker, std::int64_t& length) {
  const std::string_view rest(at, end);
  const std::size_t line_size = rest.find('\r');
  if (line_size == std::string_view::npos) {
    if (rest.size() <= kMaxLine) return Outcome::Incomplete;
    return malformed(marker == '*' ? "too big mbulk count string" : "too big bulk count string");
  }
  if (line_size + 2 > rest.size()) return Outcome::Incomplete;
  if (rest[0] != marker) return malformed(fmt::format("expected '{}', got '{}'", marker, rest[0]));

  const std::optional<std::int64_t> number = parse_integer(rest.substr(1, line_size - 1));
  if (!number) return malformed(marker == '*' ? "invalid multibulk length" : "invalid bulk length");
  length = *number;
  at += line_size + 2;
  return Outcome::Complete;
}

[[gnu::noinline]] RequestParser::Outcome RequestParser::parse_inline(std::string_view& input) {
  const std::size_t line_size = input.find('\n');
  if (std::min(line_size, input.size()) > kMaxLine) return malformed("too big inline request");
  if (line_size == std::string_view::npos) return Outcome::Incomplete;

  std::string unquoted;
  for (std::string_view line = input.substr(0, line_size); skip_spaces(line);) {
    const std::optional<std::string_view> word = take_word(line, unquoted);
    if (!word) return malformed("unbalanced quotes in request");
    words_.views.push_back(word->data() == unquoted.data() ? std::string_view(words_.unquoted.emplace_back(unquoted))
                                                           : *word);
  }
  input.remove_prefix(line_size + 1);
  return Outcome::Complete;
}

[[gnu::cold, gnu::noinline]] RequestParser::Outcome RequestParser::malformed(std::string_view cause) {
  error_ = fmt::format("ERR Protocol error: {}", cause);
  return Outcome::Malformed;
}

}  // namespace winnow
