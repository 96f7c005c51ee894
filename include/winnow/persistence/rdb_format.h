// The numbers of Redis's RDB format.
#pragma once

#include <cstdint>
#include <string_view>

namespace winnow {

// The byte before a value.
enum class RdbType : std::uint8_t {
  String = 0,
  List = 1,
  Set = 2,
  SortedSetWithTextScores = 3,
  Hash = 4,
  SortedSet = 5,
  Module = 7,
  HashZipmap = 9,
  ListZiplist = 10,
  Intset = 11,
  SortedSetZiplist = 12,
  HashZiplist = 13,
  ListOfZiplists = 14,
  Stream = 15,
  HashListpack = 16,
  SortedSetListpack = 17,
  ListOfListpacks = 18,
  StreamWithCounters = 19,
  SetListpack = 20,
  StreamWithActiveTimes = 21,
  ValkeyExpiringHash = 22,
  ExpiringHash = 24,
  ExpiringHashListpack = 25,
  StreamWithProducers = 26,
  StreamWithNacks = 27,
  // From here on they start something other than a key, or say more about the next.
  FirstOpcode = 240,
  SlotSizes = 244,
  Library = 245,
  ModuleAux = 247,
  IdleSeconds = 248,
  Frequency = 249,
  AuxField = 250,
  TableSizes = 251,
  DeadlineInMillis = 252,
  DeadlineInSeconds = 253,
  Database = 254,
  End = 255,
};

// A file starts with one of these, and its version in digits up to nine bytes.
inline constexpr std::string_view kRedisMagic = "REDIS";
inline constexpr std::string_view kValkeyMagic = "VALKEY";

inline constexpr std::uint16_t kFirstRdbVersionWithChecksum = 5;
// Redis 7.2's, which Valkey reads too.
inline constexpr std::uint16_t kCommonRdbVersion = 11;
// Redis 7.4's, the first with TTLs on hash fields.
inline constexpr std::uint16_t kFieldTtlRdbVersion = 12;
inline constexpr std::uint16_t kFirstValkeyRdbVersion = 80;

// The first byte of a length. Below 0x80, its top two bits tell the short forms apart.
namespace rdb_length {
inline constexpr std::uint8_t kIn14Bits = 0x40;
inline constexpr std::uint8_t kIn32Bits = 0x80;
inline constexpr std::uint8_t kIn64Bits = 0x81;
// These start a string that has no plain length.
inline constexpr std::uint8_t kInteger8 = 0xc0;
inline constexpr std::uint8_t kInteger32 = 0xc2;
inline constexpr std::uint8_t kCompressed = 0xc3;
}  // namespace rdb_length

}  // namespace winnow
