#include "winnow/persistence/replay.h"

#include <algorithm>
#include <limits>

#include "winnow/base/text.h"

namespace winnow {
namespace {

using Outcome = RequestParser::Outcome;

constexpr ProtocolSettings kNoLimits{std::numeric_limits<std::uint64_t>::max()};

bool has_line_breaks(std::string_view word) {
  return std::string_view(word.data() - 1, 1) == "\n" && std::string_view(word.end(), 2) == "\r\n";
}

// Stricter than with clients, since nothing else here would show damage. False if the command is not whole.
Result<bool> parse_command(std::string_view& input, PartialRequest& partial, ParsedWords& words) {
  if (input[0] != '*') return ErrorText{"a command does not start with '*'"};
  const std::size_t first_word = words.views.size();
  RequestParser parser(kNoLimits, true, words);
  const Outcome outcome = parser.parse(input, partial);
  if (outcome == Outcome::Malformed) return fail("a command is malformed: {}", quote_word(parser.error()));
  if (outcome == Outcome::Incomplete) return false;
  const std::span own = std::span(words.views).subspan(first_word);
  if (own.empty() || !std::ranges::all_of(own, has_line_breaks)) return ErrorText{"a command is malformed"};
  return true;
}

}  // namespace

Replay::Progress Replay::apply_some(std::string_view input) {
  const bool was_unfinished = position_.offset != 0;
  Progress progress = parse_batch(input);
  if (was_unfinished && progress.status && progress.bytes > 0) progress = parse_batch(input);
  if (!progress.status) return progress;

  commands_.clear();
  for (const Parsed& parsed : parsed_) {
    if (parsed.start < progress.bytes) commands_.emplace_back(&words_.views[parsed.first_word], parsed.word_count);
  }
  if (!sink_.expect(commands_)) return {.is_put_off = true};
  for (std::size_t i = 0; i < commands_.size(); ++i) {
    if (Status applied = sink_.apply(commands_[i]); !applied) return {parsed_[i].start, std::move(applied)};
  }
  return progress;
}

// Returns the bytes up to the end of the last whole command that is outside a transaction.
Replay::Progress Replay::parse_batch(std::string_view input) {
  constexpr std::size_t kBatchSize = 64;
  words_.clear();
  parsed_.clear();
  std::size_t whole = 0;
  auto& [offset, partial, is_in_transaction] = position_;
  while (offset < input.size() && (parsed_.size() < kBatchSize || is_in_transaction)) {
    std::string_view rest = input.substr(offset);
    if (rest[0] == '#') {  // Such as Redis's timestamps.
      const std::size_t end = rest.find('\n');
      if (end == std::string_view::npos) break;
      last_comment_ = rest.substr(0, end);
      rest.remove_prefix(end + 1);
    } else {
      last_comment_.clear();
      const std::size_t first_word = words_.views.size();
      Result<bool> is_whole = parse_command(rest, partial, words_);
      if (!is_whole) return {offset, is_whole.error()};
      if (!*is_whole) break;
      parsed_.push_back({offset, first_word, words_.views.size() - first_word});
      const std::string_view name = words_.views[first_word];
      if (equals_ignoring_case(name, is_in_transaction ? "exec" : "multi")) is_in_transaction = !is_in_transaction;
    }
    offset = input.size() - rest.size();
    if (!is_in_transaction) whole = offset;
  }
  if (whole > 0) position_ = {};
  return {whole, {}};
}

// One command would be too little: a value may well hold one, and be cut right after it.
bool Replay::ends_in_whole_commands(std::string_view bytes) {
  constexpr std::string_view kStart = "\r\n*";
  ParsedWords words;
  for (std::size_t start = bytes.find(kStart); start != std::string_view::npos; start = bytes.find(kStart)) {
    bytes.remove_prefix(start + 2);
    int count = 0;
    for (std::string_view rest = bytes; !rest.empty(); bytes = rest, ++count) {
      PartialRequest partial;
      words.clear();
      if (const Result<bool> is_whole = parse_command(rest, partial, words); !is_whole || !*is_whole) break;
    }
    if (bytes.empty()) return count > 1;
  }
  return false;
}

}  // namespace winnow
