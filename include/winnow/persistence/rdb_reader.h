#pragma once

#include <string>
#include <string_view>

#include "winnow/base/status.h"

namespace winnow {

// A cursor over RDB bytes, which are never trusted. It remembers its first error and from then on gives zeros and
// empty strings, so a parser reads on and checks only in its loops and at the end.
class RdbReader {
 public:
  // `longest_string` bounds what a compressed string may expand to.
  explicit RdbReader(std::string_view bytes, std::size_t longest_string = 0)
      : rest_(bytes), longest_string_(longest_string) {}

  bool done() const { return rest_.empty(); }
  // After an error, as it was then.
  std::size_t remaining() const { return rest_.size() + unread_at_failure_; }
  // Takes the next byte if it is this one.
  bool accept(std::uint8_t byte);

  std::string_view take(std::size_t count);
  std::uint8_t byte() { return static_cast<std::uint8_t>(big_endian(1)); }
  // Of one to eight bytes.
  std::uint64_t big_endian(std::size_t width);
  std::uint64_t little_endian(std::size_t width);
  std::int64_t signed_little_endian(std::size_t width);

  std::uint64_t length() { return length_from(byte()); }
  // A view of the input or, if it had to be decoded, of `scratch`.
  std::string_view string(std::string& scratch);

  // Takes a length and calls read_one() so many times, or until an error. Each call must take at least a byte.
  template <typename ReadOne>
  void repeat(ReadOne read_one) {
    for (std::uint64_t left = length(); left > 0 && !failed(); --left) read_one();
  }

  void fail(Status cause);
  // Returns whether all is still well.
  bool require(bool condition, std::string_view cause) {
    if (!condition) fail(ErrorText{cause});
    return !failed();
  }
  bool failed() const { return !status_; }
  const Status& status() const { return status_; }
  // Bytes left over are an error.
  Status finish();

 private:
  std::uint64_t length_from(std::uint8_t first);
  std::string_view decompress(std::string& scratch);

  std::string_view rest_;
  std::size_t longest_string_;
  Status status_;
  std::size_t unread_at_failure_ = 0;
};

}  // namespace winnow
