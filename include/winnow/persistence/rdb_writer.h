#pragma once

#include <vector>

#include "winnow/base/byte_buffer.h"
#include "winnow/persistence/rdb_format.h"

namespace winnow {

// Collects RDB bytes. It compresses nothing, but notes the strings on which a Compressor may work later.
class RdbWriter {
 public:
  std::string_view bytes() const { return bytes_.view(); }
  std::size_t size() const { return bytes_.size(); }
  std::size_t capacity() const { return bytes_.capacity(); }

  void clear() {
    bytes_.truncate(0);
    long_strings_.clear();
  }
  void swap(RdbWriter& other) noexcept {
    bytes_.swap(other.bytes_);
    long_strings_.swap(other.long_strings_);
  }

  void raw(std::string_view bytes) { bytes_.append(bytes); }
  void byte(std::uint64_t low_bits) { raw(bytes_of(static_cast<char>(low_bits))); }
  void type(RdbType type) { byte(std::to_underlying(type)); }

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
      raw(bytes_of(std::byteswap(length)).substr(is_long ? 0 : 4));
    }
  }

  void string(std::string_view text) {
    const std::size_t start = size();
    length(text.size());
    if (text.size() >= kShortestCompressed) long_strings_.push_back({start, size(), text.size()});
    raw(text);
  }

  void header(std::uint16_t version);
  void libraries(const std::vector<std::string_view>& sources);
  void aux_field(std::string_view name, std::string_view value) {
    type(RdbType::AuxField);
    string(name);
    string(value);
  }

 private:
  friend class Compressor;

  // A shorter string rarely repeats enough of itself.
  static constexpr std::size_t kShortestCompressed = 64;

  struct LongString {
    std::size_t start;  // Of its length.
    std::size_t text_start;
    std::size_t text_size;
  };

  ByteBuffer bytes_;
  std::vector<LongString> long_strings_;
};

// Replaces long strings with their LZF form where that is shorter. It tries less often while it has no success.
class Compressor {
 public:
  // Valid until the next call, and while `plain` is.
  std::string_view compress(const RdbWriter& plain);

 private:
  RdbWriter out_;
  ByteBuffer packed_;
  unsigned failures_ = 0;
  unsigned skips_left_ = 0;
};

// Redis's CRC-64 of `bytes`, after those whose checksum is `so_far`.
std::uint64_t rdb_checksum(std::string_view bytes, std::uint64_t so_far = 0);

}  // namespace winnow
