#pragma once

#include <string>
#include <string_view>

#include "winnow/base/bytes.h"
#include "winnow/persistence/rdb_format.h"

namespace winnow {

// Appends RDB bytes to a string.
class RdbWriter {
 public:
  explicit RdbWriter(std::string& bytes) : bytes_(bytes) {}

  void raw(std::string_view bytes) { bytes_ += bytes; }
  void byte(std::uint64_t low_bits) { bytes_ += static_cast<char>(low_bits); }
  void type(RdbType type) { byte(static_cast<std::uint8_t>(type)); }

  void length(std::uint64_t length) {
    using namespace rdb_length;
    if (length < kIn14Bits) {
      byte(length);
    } else if (length >> 8 < kIn14Bits) {
      byte(kIn14Bits | length >> 8);
      byte(length);
    } else {
      const bool is_long = length >> 32 != 0;
      byte(is_long ? kIn64Bits : kIn32Bits);
      raw(bytes_of(__builtin_bswap64(length)).substr(is_long ? 0 : 4));
    }
  }

  void string(std::string_view text) {
    length(text.size());
    raw(text);
  }

 private:
  std::string& bytes_;
};

}  // namespace winnow
