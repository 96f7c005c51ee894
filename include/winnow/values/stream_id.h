#pragma once

#include <compare>
#include <limits>
#include <optional>

#include "winnow/base/numbers.h"

namespace winnow {

struct StreamId {
  static constexpr std::uint64_t kMost = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t time = 0;
  std::uint64_t sequence = 0;

  static constexpr StreamId last() { return {kMost, kMost}; }

  auto operator<=>(const StreamId&) const = default;
  bool is_zero() const { return *this == StreamId(); }

  std::optional<StreamId> next() const {
    if (*this == last()) return std::nullopt;
    return sequence == kMost ? StreamId{time + 1, 0} : StreamId{time, sequence + 1};
  }
  std::optional<StreamId> previous() const {
    if (is_zero()) return std::nullopt;
    return sequence == 0 ? StreamId{time - 1, kMost} : StreamId{time, sequence - 1};
  }
};

// "time-sequence", held without allocating.
class StreamIdText {
 public:
  explicit StreamIdText(StreamId id) {
    char* end = std::to_chars(text_, text_ + kMaxIntegerDigits, id.time).ptr;
    *end++ = '-';
    size_ = static_cast<std::size_t>(std::to_chars(end, end + kMaxIntegerDigits, id.sequence).ptr - text_);
  }
  std::string_view view() const { return {text_, size_}; }

 private:
  char text_[2 * kMaxIntegerDigits + 1];
  std::size_t size_;
};

}  // namespace winnow
