#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace winnow {

inline constexpr std::size_t kMaxIntegerDigits = 20;

// The whole text as a number in `base`, with leading zeros allowed.
template <typename T>
std::optional<T> parse_digits(std::string_view text, int base = 10) {
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

// An integer in its one canonical spelling: no "+", spaces, leading zeros or "-0".
inline std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (text.size() > 1 && (text[0] == '0' || text.starts_with("-0"))) return std::nullopt;
  return parse_digits<std::int64_t>(text);
}

// Accepts infinities; refuses NaN, spaces, and values out of range.
std::optional<long double> parse_long_double(std::string_view text);

std::optional<double> parse_double(std::string_view text);
// All that strtod() takes but NaN: also leading spaces, numbers out of range, and nothing at all as 0.
std::optional<double> parse_double_leniently(std::string_view text);

// Writes at most kMaxIntegerDigits characters and returns their end.
inline char* write_integer(char* to, std::int64_t value) {
  return std::to_chars(to, to + kMaxIntegerDigits, value).ptr;
}

// An integer's digits, held without allocating.
class IntegerText {
 public:
  explicit IntegerText(std::int64_t value) : size_(static_cast<std::size_t>(write_integer(digits_, value) - digits_)) {}
  // The bound spares those who copy this their path for long text, which GCC would report as an overread.
  std::string_view view() const { return {digits_, std::min(size_, sizeof digits_)}; }

 private:
  char digits_[kMaxIntegerDigits];
  std::size_t size_;
};

// The fewest digits that read back as the same double, laid out as Redis does.
class DoubleText {
 public:
  explicit DoubleText(double value);
  std::string_view view() const { return {text_, size_}; }

 private:
  char text_[40];
  std::size_t size_;
};

// Up to 17 decimals and no exponent, which is how INCRBYFLOAT stores its result.
std::string format_long_double(long double value);

// "1.50M", as in INFO.
std::string format_bytes(std::uint64_t bytes);

}  // namespace winnow
