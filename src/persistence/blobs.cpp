#include "winnow/persistence/blobs.h"

#include <algorithm>

namespace winnow {
namespace {

constexpr std::uint8_t kEnd = 0xff;
// In a ziplist or a zipmap, four bytes of length follow this one.
constexpr std::uint8_t kLongLength = 0xfe;
constexpr std::size_t kUnknownCount = 0xffff;

// The first byte of a listpack's item. The short forms keep bits of the number or the length in it.
constexpr std::uint8_t kText6 = 0x80;
constexpr std::uint8_t kInteger13 = 0xc0;
constexpr std::uint8_t kText12 = 0xe0;
constexpr std::uint8_t kText32 = 0xf0;
constexpr std::uint8_t kInteger16 = 0xf1;
constexpr std::uint8_t kInteger64 = 0xf4;

// A listpack's item ends in its own size, seven bits to a byte.
std::size_t trailer_size(std::size_t item_size) {
  return divide_up(static_cast<std::size_t>(std::bit_width(item_size)), 7);
}

}  // namespace

BlobReader::BlobReader(RdbReader& outer, BlobForm form) : outer_(outer) {
  const std::string_view bytes = outer.string(decoded_);
  size_in_bytes_ = bytes.size();
  RdbReader blob(bytes);
  if (form == BlobForm::Zipmap) unpack_zipmap(blob);
  else if (form == BlobForm::Intset) unpack_intset(blob);
  else unpack_listed(blob, form);
  if (Status unpacked = blob.finish(); !unpacked) outer.fail(std::move(unpacked));
}

std::int64_t BlobReader::integer() {
  const std::optional<std::int64_t> number = parse_integer(text());
  outer_.require(number.has_value(), "a packed value has text in place of a number");
  return number.value_or(0);
}

// The links that lead backwards are skipped, since nothing here follows them.
void BlobReader::unpack_listed(RdbReader& blob, BlobForm form) {
  blob.require(blob.little_endian(4) == size_in_bytes_, "a packed value has the wrong size");
  if (form == BlobForm::Ziplist) blob.take(4);
  const std::size_t count = blob.little_endian(2);
  while (!blob.failed() && !blob.accept(kEnd)) {
    if (form == BlobForm::Ziplist) unpack_ziplist_item(blob);
    else unpack_listpack_item(blob);
  }
  blob.require(count == kUnknownCount || count == items_.size(), "a packed value has the wrong count");
}

void BlobReader::unpack_listpack_item(RdbReader& blob) {
  const std::size_t first = blob.byte();
  std::size_t size = 1;
  const auto add_text = [&](std::size_t more_header, std::size_t length) {
    items_.push_back(blob.take(length));
    size += more_header + length;
  };
  if (first < kText6) {
    add_integer(static_cast<std::int64_t>(first));
  } else if (first < kInteger13) {
    add_text(0, first - kText6);
  } else if (first < kText12) {
    add_integer(static_cast<std::int16_t>((first << 8 | blob.byte()) << 3) >> 3);
  } else if (first < kText32) {
    add_text(1, (first - kText12) << 8 | blob.byte());
  } else if (first == kText32) {
    add_text(4, blob.little_endian(4));
  } else if (blob.require(first <= kInteger64, "a packed item has an unknown form")) {
    add_integer(blob.signed_little_endian(first == kInteger64 ? 8 : first - kInteger16 + 2));
  }
  // Redis 7 pads the trailer with a zero when all its bits are set.
  blob.accept(0);
  blob.take(trailer_size(size));
}

void BlobReader::unpack_ziplist_item(RdbReader& blob) {
  if (blob.byte() == kLongLength) blob.take(4);
  const std::size_t first = blob.byte();
  const auto add_integer_of = [&](std::size_t width) { add_integer(blob.signed_little_endian(width)); };
  if (first < 0x40) items_.push_back(blob.take(first));
  else if (first < 0x80) items_.push_back(blob.take((first - 0x40) << 8 | blob.byte()));
  else if (first == 0x80) items_.push_back(blob.take(blob.big_endian(4)));
  else if (first == 0xc0) add_integer_of(2);
  else if (first == 0xd0) add_integer_of(4);
  else if (first == 0xe0) add_integer_of(8);
  else if (first == 0xf0) add_integer_of(3);
  else if (first == 0xfe) add_integer_of(1);
  else if (blob.require(first > 0xf0 && first < kEnd, "a packed item has an unknown form"))
    add_integer(static_cast<std::int64_t>(first - 0xf1));
}

void BlobReader::unpack_zipmap(RdbReader& blob) {
  const auto take_length = [&] { return blob.little_endian(blob.accept(kLongLength) ? 4 : 1); };
  blob.take(1);  // A count that need not be exact.
  while (!blob.failed() && !blob.accept(kEnd)) {
    items_.push_back(blob.take(take_length()));
    const std::size_t length = take_length();
    const std::size_t padding = blob.byte();
    items_.push_back(blob.take(length));
    blob.take(padding);
  }
}

void BlobReader::unpack_intset(RdbReader& blob) {
  const std::size_t width = blob.little_endian(4);
  blob.require(width == 2 || width == 4 || width == 8, "an integer set has an unknown width");
  for (std::size_t left = blob.little_endian(4); left > 0 && !blob.failed(); --left)
    add_integer(blob.signed_little_endian(width));
}

void ListpackWriter::text(std::string_view text) {
  if (text.size() < kInteger13 - kText6) add(static_cast<std::uint8_t>(kText6 + text.size()), "", text);
  else add(kText32, bytes_of(static_cast<std::uint32_t>(text.size())), text);
}

void ListpackWriter::integer(std::int64_t number) {
  if (number >= 0 && std::cmp_less(number, kText6)) add(static_cast<std::uint8_t>(number), "", "");
  else if (std::in_range<std::int16_t>(number)) add(kInteger16, bytes_of(number).substr(0, 2), "");
  else add(kInteger64, bytes_of(number), "");
}

void ListpackWriter::add(std::uint8_t first, std::string_view number, std::string_view text) {
  items_.append(1, static_cast<char>(first)).append(number).append(text);
  const std::size_t size = 1 + number.size() + text.size();
  const std::size_t groups = trailer_size(size);
  for (std::size_t left = groups; left > 0; --left)
    items_ += static_cast<char>((size >> 7 * (left - 1) & 0x7f) | (left == groups ? 0 : 0x80));
  ++count_;
}

std::string ListpackWriter::finish() const {
  const auto count = static_cast<std::uint16_t>(std::min(count_, kUnknownCount));
  const auto size = static_cast<std::uint32_t>(sizeof(std::uint32_t) + sizeof count + items_.size() + sizeof kEnd);
  return std::string(bytes_of(size)).append(bytes_of(count)).append(items_).append(bytes_of(kEnd));
}

}  // namespace winnow
