#include "winnow/base/lines.h"

#include "winnow/base/text.h"

namespace winnow {

std::vector<std::string_view> lines_of(std::string_view contents) {
  std::vector<std::string_view> lines;
  while (!contents.empty()) {
    const std::size_t end = std::min(contents.find_first_of("\r\n"), contents.size());
    lines.push_back(contents.substr(0, end + (contents.substr(end).starts_with("\r\n") ? 2 : 1)));
    contents.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string_view without_margins(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  return trim(line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

Status check_encoding(std::string_view contents, std::string_view origin) {
  if (!contents.contains('\0')) return {};
  return fail("{} holds NUL bytes, as a UTF-16 file does; save it as UTF-8", origin);
}

// They would silently become part of a value.
Status refuse_lookalikes(std::string_view line) {
  const std::string_view unquoted = line.substr(0, line.find_first_of("\"'"));
  if (unquoted.contains("\u00a0")) return ErrorText{"the line holds a non-breaking space; use a plain one"};
  for (const std::string_view opening : {" \u201c", " \u2018", " \u201e"}) {
    if (unquoted.contains(opening)) return ErrorText{"the quotes are curly; use plain ones"};
  }
  return {};
}

}  // namespace winnow
