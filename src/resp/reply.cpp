#include "winnow/resp/reply.h"

#include <algorithm>

namespace winnow {

Done Reply::line(char marker, std::string_view text) {
  char* at = output_.reserve(text.size() + 3);
  *at++ = marker;
  at = std::ranges::transform(text, at, [](char c) { return c == '\r' || c == '\n' ? ' ' : c; }).out;
  output_.commit(end_line(at));
  return {};
}

Done Reply::real(double value) { return decimal(fmt::format("{}", value)); }

Done Reply::verbatim(std::string_view text) {
  if (!resp3_) return bulk(text);
  constexpr std::string_view kFormat = "txt:";
  header('=', static_cast<std::int64_t>(kFormat.size() + text.size()));
  raw(kFormat);
  raw(text);
  return raw("\r\n");
}

}  // namespace winnow
