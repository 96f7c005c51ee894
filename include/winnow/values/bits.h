// A string as a row of bits, numbered from the top bit of its first byte.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "winnow/values/sequence.h"

namespace winnow {

// Up to 64 bits, as the low bits of the result. Those past the end are zeros.
std::uint64_t read_bits(std::string_view bytes, std::uint64_t offset, unsigned width);
void write_bits(char* bytes, std::uint64_t offset, unsigned width, std::uint64_t bits);

// The range is of bits, and lies within the string.
std::size_t count_ones(std::string_view bytes, IndexRange range);
std::optional<std::size_t> find_bit(std::string_view bytes, IndexRange range, bool wanted);

// The last three compare the first source with the union of the others.
enum class BitOperation : std::uint8_t { And, Or, Xor, Not, ExactlyOne, OnlyFirst, OnlyOthers, FirstAndOthers };

// A source that is shorter than the result counts as padded with zeros.
void combine_bits(BitOperation operation, std::span<const std::string_view> sources, std::span<char> result);

}  // namespace winnow
