#include "winnow/persistence/rdb_reader.h"

#include <lzf.h>

#include <limits>

#include "winnow/base/bytes.h"
#include "winnow/base/numbers.h"
#include "winnow/persistence/rdb_format.h"

namespace winnow {

bool RdbReader::accept(std::uint8_t byte) {
  const bool is_next = rest_.starts_with(static_cast<char>(byte));
  if (is_next) rest_.remove_prefix(1);
  return is_next;
}

std::string_view RdbReader::take(std::size_t count) {
  if (!require(count <= rest_.size(), "the data ends too soon")) return "";
  return std::exchange(rest_, rest_.substr(count)).substr(0, count);
}

std::uint64_t RdbReader::little_endian(std::size_t width) {
  std::uint64_t number = 0;
  take(width).copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

std::uint64_t RdbReader::big_endian(std::size_t width) {
  return std::byteswap(little_endian(width)) >> (64 - 8 * width);
}

std::int64_t RdbReader::signed_little_endian(std::size_t width) {
  const std::size_t unused_bits = 64 - 8 * width;
  return static_cast<std::int64_t>(little_endian(width) << unused_bits) >> unused_bits;
}

std::uint64_t RdbReader::length_from(std::uint8_t first) {
  using namespace rdb_length;
  if (first < kIn14Bits) return first;
  if (first < kIn32Bits) return std::uint64_t{first} % kIn14Bits << 8 | byte();
  require(first <= kIn64Bits, "a length has an unknown form");
  return big_endian(first == kIn32Bits ? 4 : 8);
}

std::string_view RdbReader::string(std::string& scratch) {
  using namespace rdb_length;
  const std::uint8_t first = byte();
  if (first == kCompressed) return decompress(scratch);
  if (first < kInteger8 || first > kInteger32) return take(length_from(first));
  return scratch = IntegerText(signed_little_endian(std::size_t{1} << (first - kInteger8))).view();
}

std::string_view RdbReader::decompress(std::string& scratch) {
  constexpr std::size_t kGreatestExpansion = 88;
  constexpr std::size_t kLongestForLzf = std::numeric_limits<unsigned>::max();
  constexpr std::string_view kDamaged = "a compressed string is damaged";
  const std::uint64_t packed_size = length();
  const std::uint64_t size = length();
  const std::string_view packed = take(packed_size);
  require(size > 0 && size <= packed.size() * kGreatestExpansion, kDamaged);
  if (!require(std::max(size, packed_size) <= std::min(longest_string_, kLongestForLzf), "a string is too long"))
    return "";
  scratch.clear();
  scratch.resize_and_overwrite(size, [&](char* to, std::size_t /*room*/) {
    return lzf_decompress(packed.data(), static_cast<unsigned>(packed_size), to, static_cast<unsigned>(size));
  });
  return require(scratch.size() == size, kDamaged) ? std::string_view(scratch) : "";
}

void RdbReader::fail(Status cause) {
  if (status_) status_ = std::move(cause);
  unread_at_failure_ += std::exchange(rest_, {}).size();
}

Status RdbReader::finish() {
  require(done(), "bytes follow the end of the data");
  return std::move(status_);
}

}  // namespace winnow
