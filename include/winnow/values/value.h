#pragma once

#include <cstdint>
#include <string_view>

#include "winnow/memory/heap.h"

namespace winnow {

enum class Type : std::uint8_t { String };

// How a payload is to be read. It has four bits in an entry.
enum class Encoding : std::uint8_t {
  Text,        // The payload is the string.
  EditedText,  // The same, after an edit in place, which OBJECT ENCODING shows.
  LargeText,   // The payload points to the string.
};

// The most that a payload can hold.
inline constexpr std::size_t kMaxPayload = 16 * kKiB - 1;

// A value as its entry holds it: small data whole, or a handle that owns memory elsewhere.
// A payload may be moved by copying its bytes.
struct Value {
  Encoding encoding = Encoding::Text;
  std::string_view payload;
};

// The place of a value that is being edited.
class ValueCell {
 public:
  virtual Value value() const = 0;
  // Changes the payload's length, keeping its leading bytes, and returns its new address.
  virtual char* reshape(Encoding encoding, std::size_t payload_size) = 0;
  virtual Heap& heap() const = 0;

 protected:
  ~ValueCell() = default;
};

constexpr Type type_of(Encoding /*encoding*/) { return Type::String; }
constexpr bool owns_memory(Encoding encoding) { return encoding == Encoding::LargeText; }

std::string_view type_name(Type type);
// The name that Redis would give to this value's encoding.
std::string_view encoding_name(Value value);

// The heap bytes that the value owns beyond its payload.
std::size_t owned_bytes(Value value);
void release_owned(Value value, Heap& heap);

// Fills an empty cell with an independent copy.
void copy_value(Value value, ValueCell& to);

}  // namespace winnow
