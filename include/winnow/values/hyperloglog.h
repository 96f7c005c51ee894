// HyperLogLog sketches in Redis's byte format, which clients can read and write as strings.
//
//   4 bytes   "HYLL"
//   4 bytes   the form, 0 for dense and 1 for sparse, and three zeros
//   8 bytes   the last estimate, whose top bit says that it is out of date
//   dense     16,384 registers of 6 bits, each from its lowest bit
//   sparse    runs: 00nnnnnn or 01nnnnnn nnnnnnnn for n + 1 zeros, and 1vvvvvnn for n + 1 registers of v + 1
#pragma once

#include <array>
#include <optional>

#include "winnow/values/string.h"

namespace winnow::hyperloglog {

inline constexpr std::size_t kRegisters = 16384;
inline constexpr std::size_t kHeaderSize = 16;
inline constexpr std::size_t kDenseSize = kHeaderSize + kRegisters * 6 / 8;

using Registers = std::array<std::uint8_t, kRegisters>;

// The rest need bytes that pass this. Sparse ones may still prove corrupt.
bool has_valid_header(std::string_view sketch);
bool is_dense(std::string_view sketch);

std::string empty();
// Raises each register to the sketch's. Returns false if that is corrupt.
bool merge_into(Registers& registers, std::string_view sketch);
std::int64_t estimate(const Registers& registers);
// Replaces a sketch or an empty string. It is sparse if that takes no more than `most_sparse_bytes`.
void encode_into(String& sketch, const Registers& registers, std::size_t most_sparse_bytes);

std::optional<std::int64_t> remembered_estimate(std::string_view sketch);
void remember_estimate(String& sketch, std::int64_t count);

enum class Outcome : std::uint8_t { Unchanged, Changed, Corrupt };
Outcome add(String& sketch, std::string_view element, std::size_t most_sparse_bytes);

}  // namespace winnow::hyperloglog
