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

void Reply::move_to(std::size_t place, std::size_t header_start) {
  if (place == header_start) return;
  std::array<char, kMaxHeader> header;
  const std::size_t size = output_.view().copy(header.data(), header.size(), header_start);
  char* start = output_.reserve(0) - (output_.size() - place);
  std::memmove(start + size, start, header_start - place);
  std::memcpy(start, header.data(), size);
}

Done Reply::big_number(std::string_view digits) {
  if (resp3_) return line('(', digits);
  std::string text(digits);
  std::ranges::replace_if(text, [](char c) { return c == '\r' || c == '\n'; }, ' ');
  return bulk(text);
}

Done Reply::verbatim(std::string_view text, std::string_view format) {
  if (!resp3_) return bulk(text);
  header('=', static_cast<std::int64_t>(format.size() + 1 + text.size()));
  raw(format);
  raw(":");
  raw(text);
  return raw("\r\n");
}

}  // namespace winnow
