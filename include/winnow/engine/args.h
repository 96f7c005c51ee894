#pragma once

#include <cstdint>
#include <limits>

#include "winnow/base/numbers.h"
#include "winnow/base/text.h"
#include "winnow/engine/errors.h"
#include "winnow/engine/key_specs.h"

namespace winnow {

// A cursor over a command's arguments. It remembers its first error and from then on reports itself done,
// so a parser reads on without checking and asks once, at the end.
class Args {
 public:
  explicit Args(Words words) : rest_(words) {}

  bool done() const { return rest_.empty(); }
  std::size_t remaining() const { return rest_.size(); }
  Words rest() const { return rest_; }
  auto begin() const { return rest_.begin(); }
  auto end() const { return rest_.end(); }

  // Takes the next word if it is `token` in any case and at least `values` more follow.
  bool accept(std::string_view token, std::size_t values = 0) {
    if (rest_.size() <= values || !equals_ignoring_case(rest_.front(), token)) return false;
    rest_ = rest_.subspan(1);
    return true;
  }

  // Each of these is a syntax error if no word is left.
  std::string_view text() {
    if (done()) {
      fail(errors::kSyntax);
      return {};
    }
    const std::string_view word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }
  std::int64_t integer(ErrorText error = errors::kNotInteger) {
    const std::optional<std::int64_t> number = parse_integer(text());
    if (!number) fail(error);
    return number.value_or(0);
  }
  // With Redis's error for a range.
  std::int64_t integer_between(std::int64_t least, std::int64_t most);
  // With `error` both for a number out of range and for a word that is no number.
  std::int64_t integer_between(std::int64_t least, std::int64_t most, ErrorText error);
  std::int64_t integer_at_least(std::int64_t least, ErrorText error) {
    return integer_between(least, std::numeric_limits<std::int64_t>::max(), error);
  }
  double real(ErrorText error = errors::kNotFloat) {
    const std::optional<double> number = parse_double(text());
    if (!number) fail(error);
    return number.value_or(0);
  }
  long double long_double(ErrorText error = errors::kNotFloat);
  // Returns whether the word is the first of the two.
  bool either(std::string_view first, std::string_view second);
  Words take(std::size_t count, ErrorText too_few = errors::kSyntax);

  void fail(Status error) {
    if (status_) status_ = std::move(error);
    rest_ = {};
  }
  void require(bool condition, ErrorText error) {
    if (!condition) fail(error);
  }
  bool failed() const { return !status_; }

  // Words left over are a syntax error.
  Status finish() {
    if (!done()) fail(errors::kSyntax);
    return std::move(status_);
  }
  template <typename T>
  Result<T> finish(T parsed) {
    if (Status status = finish(); !status) return status;
    return parsed;
  }

 private:
  Words rest_;
  Status status_;
};

}  // namespace winnow
