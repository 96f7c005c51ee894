#include "winnow/base/numbers.h"

#include <fmt/core.h>

#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace winnow {
namespace {

// Enough for the largest long double written out in full.
constexpr std::size_t kMaxLongDoubleText = 5120;

}  // namespace

std::optional<long double> parse_long_double(std::string_view text) {
  if (text.empty() || text.size() >= kMaxLongDoubleText) return std::nullopt;
  if (std::isspace(static_cast<unsigned char>(text[0])) != 0) return std::nullopt;

  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const long double value = std::strtold(terminated.c_str(), &stop);
  const bool out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  if (stop != terminated.c_str() + terminated.size() || out_of_range || std::isnan(value)) return std::nullopt;
  return value;
}

std::string format_long_double(long double value) {
  char digits[kMaxLongDoubleText];
  std::string_view text(digits, std::to_chars(digits, std::end(digits), value, std::chars_format::fixed, 17).ptr);
  text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return std::string(text == "-0" ? "0" : text);
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{}B", bytes);
  std::string_view units = "KMGTPE";
  double scaled = static_cast<double>(bytes) / 1024;
  for (; scaled >= 1024; scaled /= 1024) units.remove_prefix(1);
  return fmt::format("{:.2f}{}", scaled, units[0]);
}

}  // namespace winnow
