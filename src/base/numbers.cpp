#include "winnow/base/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace winnow {
namespace {

// Enough for the largest long double written out in full.
constexpr std::size_t kMaxLongDoubleText = 5120;

enum class Strictness : std::uint8_t { Strict, Lenient };

template <typename T>
std::optional<T> parse_as_c_does(std::string_view text, T (*convert)(const char*, char**), Strictness strictness) {
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const T value = convert(terminated.c_str(), &stop);
  if (stop != terminated.c_str() + terminated.size() || std::isnan(value)) return std::nullopt;
  const bool is_out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  const bool is_odd = text.empty() || std::isspace(static_cast<unsigned char>(text[0])) != 0 || is_out_of_range;
  return is_odd && strictness == Strictness::Strict ? std::nullopt : std::optional(value);
}

// from_chars() is several times faster, but knows neither "+" nor hexadecimal.
std::optional<double> parse_any_double(std::string_view text, Strictness strictness) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && stop == text.end() && !std::isnan(value)) return value;
  return parse_as_c_does(text, std::strtod, strictness);
}

char* write_double(char* to, char* limit, double value) {
  constexpr double kLargestWhole = 0x1p62;
  if (std::abs(value) <= kLargestWhole) {
    const auto whole = static_cast<std::int64_t>(value);
    if (static_cast<double>(whole) == value && (whole != 0 || !std::signbit(value))) return write_integer(to, whole);
  }
  char* end = std::to_chars(to, limit, value, std::chars_format::scientific).ptr;
  char* mark = std::find(to, end, 'e');
  if (mark == end) return end;  // Infinity.

  const int size = parse_digits<int>({mark + 2, end}).value();
  const int exponent = mark[1] == '-' ? -size : size;
  const auto digits = static_cast<int>(std::count_if(to, mark, [](char c) { return c >= '0'; }));
  if (const int zeros = exponent - digits + 1; zeros >= 0 && zeros < 8) {
    return std::fill_n(std::remove(to, mark, '.'), zeros, '0');
  } else if (zeros < 0 && (zeros > -7 || size < 4)) {
    return std::to_chars(to, limit, value, std::chars_format::fixed).ptr;
  }
  return write_integer(mark + 2, size);
}

}  // namespace

std::optional<long double> parse_long_double(std::string_view text) {
  return text.size() < kMaxLongDoubleText ? parse_as_c_does(text, std::strtold, Strictness::Strict) : std::nullopt;
}

std::optional<double> parse_double(std::string_view text) { return parse_any_double(text, Strictness::Strict); }

std::optional<double> parse_double_leniently(std::string_view text) {
  return parse_any_double(text, Strictness::Lenient);
}

DoubleText::DoubleText(double value)
    : size_(static_cast<std::size_t>(write_double(text_, std::end(text_), value) - text_)) {}

std::string format_long_double(long double value) {
  char digits[kMaxLongDoubleText];
  std::string_view text(digits, std::to_chars(digits, std::end(digits), value, std::chars_format::fixed, 17).ptr);
  text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return std::string(text == "-0" ? "0" : text);
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{}B", bytes);
  const auto steps = (std::bit_width(bytes) - 1) / 10;
  return fmt::format("{:.2f}{}", std::ldexp(static_cast<double>(bytes), -10 * steps), "BKMGTPE"[steps]);
}

}  // namespace winnow
