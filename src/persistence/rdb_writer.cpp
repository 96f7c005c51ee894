#include "winnow/persistence/rdb_writer.h"

#include <isa-l/crc64.h>
#include <lzf.h>

#include <algorithm>
#include <utility>

namespace winnow {

std::string_view Compressor::compress(const RdbWriter& plain) {
  constexpr unsigned kFailuresPerSkip = 8;
  constexpr unsigned kMostSkips = 15;
  constexpr std::size_t kLeastGain = 8;

  const std::string_view bytes = plain.bytes();
  std::size_t copied = 0;
  out_.clear();
  for (const auto& [start, text_start, text_size] : plain.long_strings_) {
    if (skips_left_ > 0 || !std::in_range<unsigned>(text_size)) {
      skips_left_ -= std::min(skips_left_, 1U);
      continue;
    }
    char* packed = packed_.reserve(text_size);
    const unsigned packed_size = lzf_compress(bytes.data() + text_start, static_cast<unsigned>(text_size), packed,
                                              static_cast<unsigned>(text_size - kLeastGain));
    failures_ = packed_size == 0 ? std::min(failures_ + 1, kFailuresPerSkip * kMostSkips) : 0;
    skips_left_ = failures_ / kFailuresPerSkip;
    if (packed_size == 0) continue;

    out_.raw(bytes.substr(copied, start - copied));
    out_.byte(rdb_length::kCompressed);
    out_.length(packed_size);
    out_.length(text_size);
    out_.raw({packed, packed_size});
    copied = text_start + text_size;
  }
  if (copied == 0) return bytes;
  out_.raw(bytes.substr(copied));
  return out_.bytes();
}

// Redis's variant neither starts from nor ends in all ones.
std::uint64_t rdb_checksum(std::string_view bytes, std::uint64_t so_far) {
  return ~crc64_jones_refl(~so_far, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

void RdbWriter::header(std::uint16_t version) {
  raw(version < kFirstValkeyRdbVersion ? fmt::format("{}{:04}", kRedisMagic, version)
                                       : fmt::format("{}{:03}", kValkeyMagic, version));
  aux_field("winnow-ver", WINNOW_VERSION);
}

void RdbWriter::libraries(const std::vector<std::string_view>& sources) {
  for (const std::string_view source : sources) {
    type(RdbType::Library);
    string(source);
  }
}

}  // namespace winnow
