#include "winnow/persistence/payload.h"

#include <isa-l/crc64.h>
#include <lzf.h>

#include <limits>

#include "winnow/base/bytes.h"

namespace winnow {
namespace {

constexpr std::uint16_t kWrittenVersion = 11;
constexpr char kLibraryOpcode = '\xf5';

// The first byte of a length. Its top two bits tell the short forms apart.
constexpr std::uint8_t kLength14 = 0x40;
constexpr std::uint8_t kLength32 = 0x80;
constexpr std::uint8_t kCompressed = 0xc3;

// Redis's variant neither starts from nor ends in all ones.
std::uint64_t checksum_of(std::string_view bytes) {
  return ~crc64_jones_refl(~std::uint64_t{0}, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

void append_string(std::string& bytes, std::string_view text) {
  const auto size = static_cast<std::uint32_t>(text.size());
  if (size < 64) bytes += static_cast<char>(size);
  else if (size < 64 * 256) bytes += {static_cast<char>(kLength14 | size >> 8), static_cast<char>(size)};
  else bytes.append(1, static_cast<char>(kLength32)).append(bytes_of(__builtin_bswap32(size)));
  bytes += text;
}

std::optional<std::string_view> take_bytes(std::string_view& rest, std::optional<std::size_t> count) {
  if (!count || *count > rest.size()) return std::nullopt;
  return std::exchange(rest, rest.substr(*count)).substr(0, *count);
}

std::optional<std::size_t> take_length(std::string_view& rest) {
  if (rest.empty() || static_cast<std::uint8_t>(rest[0]) > kLength32) return std::nullopt;
  const auto first = static_cast<std::uint8_t>(take_bytes(rest, 1)->front());
  const std::optional<std::string_view> more = take_bytes(rest, first == kLength32 ? 4 : first / kLength14);
  if (!more) return std::nullopt;
  std::size_t length = first % kLength14;
  for (const char byte : *more) length = length << 8 | static_cast<std::uint8_t>(byte);
  return length;
}

std::optional<std::string> take_string(std::string_view& rest) {
  if (!rest.starts_with(static_cast<char>(kCompressed))) {
    const std::optional<std::string_view> text = take_bytes(rest, take_length(rest));
    return text ? std::optional(std::string(*text)) : std::nullopt;
  }
  constexpr std::size_t kGreatestExpansion = 88;
  rest.remove_prefix(1);
  const std::optional<std::size_t> packed_size = take_length(rest);
  const std::optional<std::size_t> size = take_length(rest);
  const std::optional<std::string_view> packed = take_bytes(rest, packed_size);
  if (!packed || !size || *size == 0 || *size > packed->size() * kGreatestExpansion) return std::nullopt;
  std::string text(*size, '\0');
  const unsigned written =
      lzf_decompress(packed->data(), static_cast<unsigned>(packed->size()), text.data(), static_cast<unsigned>(*size));
  return written == *size ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace

std::string dump_libraries(const std::vector<std::string_view>& sources) {
  std::string payload;
  for (const std::string_view source : sources) append_string(payload += kLibraryOpcode, source);
  payload += bytes_of(kWrittenVersion);
  return payload.append(bytes_of(checksum_of(payload)));
}

// Libraries are stored alike in every version, so any is accepted.
Result<std::vector<std::string>> restore_libraries(std::string_view payload) {
  constexpr std::size_t kFooter = sizeof kWrittenVersion + sizeof(std::uint64_t);
  const std::size_t checked = payload.size() - sizeof(std::uint64_t);
  if (payload.size() < kFooter ||
      load<std::uint64_t>(payload.data() + checked) != checksum_of(payload.substr(0, checked))) {
    return ErrorText{"ERR DUMP payload version or checksum are wrong"};
  }
  std::vector<std::string> sources;
  for (payload.remove_suffix(kFooter); !payload.empty();) {
    if (take_bytes(payload, 1)->front() != kLibraryOpcode) return ErrorText{"ERR given type is not a function"};
    std::optional<std::string> source = take_string(payload);
    if (!source) return ErrorText{"ERR Failed loading library payload"};
    sources.push_back(*std::move(source));
  }
  return sources;
}

}  // namespace winnow
