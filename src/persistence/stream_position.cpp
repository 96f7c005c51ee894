#include "winnow/persistence/stream_position.h"

#include "winnow/base/numbers.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

constexpr std::string_view kCommentLabel = "#REPL:";

std::optional<StreamPosition> parse_position(std::string_view id, std::string_view offset, std::string_view database) {
  const std::optional<std::int64_t> bytes = parse_integer(offset);
  const std::optional<int> index = parse_digits<int>(database);
  if (id.size() != StreamPosition::kIdSize || bytes < 0 || index < 0) return std::nullopt;
  return StreamPosition{std::string(id), static_cast<std::uint64_t>(*bytes), *index};
}

}  // namespace

void StreamPosition::write_to(RdbWriter& out) const {
  out.aux_field("repl-stream-db", std::to_string(database));
  out.aux_field("repl-id", id);
  out.aux_field("repl-offset", std::to_string(offset));
}

std::optional<StreamPosition> StreamPosition::in(const RdbHeader& header) {
  return parse_position(header.field("repl-id"), header.field("repl-offset"), header.field("repl-stream-db"));
}

std::string StreamPosition::as_comment() const {
  return fmt::format("{} {} {} {}\r\n", kCommentLabel, id, offset, database);
}

std::optional<StreamPosition> StreamPosition::in(std::string_view comment) {
  const std::vector<std::string_view> words = split(trim(comment), ' ');
  return words.size() == 4 && words[0] == kCommentLabel ? parse_position(words[1], words[2], words[3]) : std::nullopt;
}

}  // namespace winnow
