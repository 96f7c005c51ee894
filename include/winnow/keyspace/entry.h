#pragma once

#include <cstdint>
#include <string_view>

#include "winnow/base/bytes.h"
#include "winnow/base/clock.h"
#include "winnow/values/value.h"

namespace winnow {

class Database;

// What the eviction policy remembers about a key. Only the eviction layer gives it meaning.
using Usage = std::uint32_t;
inline constexpr unsigned kUsageBits = 26;

// A key with its value, in one heap block:
//
//   4 bytes   encoding (4 bits), has a deadline (1), the snapshot mark (1), usage (26)
//   3 bytes   key length (10 bits), payload length (14)
//   8 bytes   deadline, if there is one
//   4 bytes   key length, if it does not fit above
//   key, payload
class Entry {
 public:
  static constexpr std::size_t size_for(std::size_t key_size, std::size_t payload_size, bool has_deadline) {
    return kHeaderSize + (has_deadline ? sizeof(Millis) : 0) + (key_size >= kLongKey ? sizeof(std::uint32_t) : 0) +
           key_size + payload_size;
  }

  // Writes everything but the payload into a block of size_for() bytes.
  static Entry* create(char* block, std::string_view key, Encoding encoding, std::size_t payload_size, Millis deadline,
                       Usage usage, bool mark) {
    const bool has_deadline = deadline != kNoDeadline;
    const auto key_field = static_cast<std::uint32_t>(std::min(key.size(), kLongKey));
    store(block, static_cast<std::uint32_t>(encoding) | (has_deadline ? kHasDeadline : 0) | (mark ? kMark : 0) |
                     usage << kUsageShift);
    store(block + 4, key_field | static_cast<std::uint32_t>(payload_size) << kKeyBits);

    char* rest = block + kHeaderSize;
    if (has_deadline) {
      store(rest, deadline);
      rest += sizeof deadline;
    }
    if (key_field == kLongKey) [[unlikely]] {
      store(rest, static_cast<std::uint32_t>(key.size()));
      rest += sizeof(std::uint32_t);
    }
    copy_bytes(rest, key);
    return reinterpret_cast<Entry*>(block);
  }

  Entry() = delete;
  Entry(const Entry&) = delete;

  std::string_view key() const {
    const char* start = block() + kHeaderSize + (has_deadline() ? sizeof(Millis) : 0);
    const std::size_t size = lengths() & kLongKey;
    if (size == kLongKey) [[unlikely]]
      return {start + sizeof(std::uint32_t), load<std::uint32_t>(start)};
    return {start, size};
  }

  Encoding encoding() const { return static_cast<Encoding>(flags() & kEncodingMask); }
  Type type() const { return type_of(encoding()); }
  std::size_t payload_size() const { return (lengths() >> kKeyBits) & kMaxPayload; }
  Value value() const { return {encoding(), {key().end(), payload_size()}}; }

  bool has_deadline() const { return (flags() & kHasDeadline) != 0; }
  Millis deadline() const { return has_deadline() ? load<Millis>(block() + kHeaderSize) : kNoDeadline; }
  // As in Redis, a key lives through the millisecond of its deadline.
  bool is_due(Millis now) const { return has_deadline() && deadline() < now; }

  // See Keyspace::is_unsaved().
  bool mark() const { return (flags() & kMark) != 0; }
  void flip_mark() { store(block(), flags() ^ kMark); }

  Usage usage() const { return flags() >> kUsageShift; }
  void set_usage(Usage usage) { store(block(), (flags() & ((1U << kUsageShift) - 1)) | usage << kUsageShift); }

  std::size_t size() const { return static_cast<std::size_t>(value().payload.end() - block()); }
  // All that the key counts toward maxmemory, apart from its slots in the tables.
  std::size_t heap_bytes() const { return Heap::block_size(size()) + owned_bytes(value()); }

  // About what a key's slot in one table costs.
  static constexpr std::size_t kTableBytes = 9;
  // Nearly the same with that slot, and quicker.
  std::size_t rough_bytes() const {
    return size() + kTableBytes + (owns_memory(encoding()) ? owned_bytes(value()) : 0);
  }

  char* block() { return reinterpret_cast<char*>(this); }
  const char* block() const { return reinterpret_cast<const char*>(this); }

 private:
  friend class Database;

  static constexpr std::size_t kHeaderSize = 7;
  static constexpr std::uint32_t kEncodingMask = 0xf;
  static constexpr std::uint32_t kHasDeadline = 0x10;
  static constexpr std::uint32_t kMark = 0x20;
  static constexpr unsigned kUsageShift = 32 - kUsageBits;
  static constexpr unsigned kKeyBits = 10;
  static constexpr std::size_t kLongKey = (std::size_t{1} << kKeyBits) - 1;

  // A block has at least 8 bytes, so the lengths can be read and written as a word of four.
  std::uint32_t flags() const { return load<std::uint32_t>(block()); }
  std::uint32_t lengths() const { return load<std::uint32_t>(block() + 4); }

  char* payload() { return block() + (key().end() - block()); }
  void set_deadline(Millis deadline) { store(block() + kHeaderSize, deadline); }
  void set_shape(Encoding encoding, std::size_t payload_size) {
    constexpr auto kPayloadMask = static_cast<std::uint32_t>(kMaxPayload << kKeyBits);
    store(block(), (flags() & ~kEncodingMask) | static_cast<std::uint32_t>(encoding));
    store(block() + 4, (lengths() & ~kPayloadMask) | static_cast<std::uint32_t>(payload_size << kKeyBits));
  }
};

}  // namespace winnow
