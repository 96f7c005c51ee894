#include "winnow/engine/args.h"

namespace winnow {

std::int64_t Args::integer_between(std::int64_t least, std::int64_t most) {
  const std::int64_t number = integer();
  if (number >= least && number <= most) return number;
  fail(winnow::fail("ERR value is out of range, value must between {} and {}", least, most));
  return least;
}

std::int64_t Args::integer_between(std::int64_t least, std::int64_t most, ErrorText error) {
  const std::int64_t number = integer(error);
  if (number >= least && number <= most) return number;
  fail(error);
  return least;
}

long double Args::long_double(ErrorText error) {
  const std::optional<long double> number = parse_long_double(text());
  if (!number) fail(error);
  return number.value_or(0);
}

bool Args::either(std::string_view first, std::string_view second) {
  if (accept(first)) return true;
  if (!accept(second)) fail(errors::kSyntax);
  return false;
}

Words Args::take(std::size_t count, ErrorText too_few) {
  if (count > rest_.size()) {
    fail(too_few);
    return {};
  }
  return std::exchange(rest_, rest_.subspan(count)).first(count);
}

}  // namespace winnow
