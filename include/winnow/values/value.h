#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "winnow/base/clock.h"
#include "winnow/base/hash.h"
#include "winnow/memory/heap.h"

namespace winnow {

inline constexpr Millis kNoDeadline = -1;
constexpr bool is_overdue(Millis deadline, Millis now) { return deadline != kNoDeadline && deadline < now; }

enum class Type : std::uint8_t { String, List, Hash, Set, SortedSet, Stream };

// How a payload is to be read. It has four bits in an entry.
enum class Encoding : std::uint8_t {
  Text,        // The payload is the string.
  EditedText,  // The same, after an edit in place, which OBJECT ENCODING shows.
  // The payload is the collection.
  PackedList,
  PackedHash,
  PackedExpiringHash,
  PackedSet,
  IntegerSet,
  PackedSortedSet,

  LargeText,  // The payload points to the string.
  // The payload points to a Collection.
  List,
  Hash,
  Set,
  SortedSet,
  Stream,
};

// The most that a payload can hold.
inline constexpr std::size_t kMaxPayload = 16 * kKiB - 1;

// A value as its entry holds it: small data whole, or a handle that owns memory elsewhere.
// A payload may be moved by copying its bytes.
struct Value {
  Encoding encoding = Encoding::Text;
  std::string_view payload;
};

// Up to what size collections are packed, or are said to be.
struct ValueSettings {
  std::int64_t hash_entries = 512;
  std::uint64_t hash_value = 64;
  std::int64_t set_integers = 512;
  std::int64_t set_entries = 128;
  std::uint64_t set_value = 64;
  std::int64_t sorted_set_entries = 128;
  std::uint64_t sorted_set_value = 64;
  int list_size = -2;  // A number of items, or -1 to -5 for 4 to 64 KiB.
  std::int64_t stream_node_entries = 100;
  std::uint64_t sparse_sketch_bytes = 3000;
};

// What all the values of a keyspace share.
struct ValueContext {
  Heap& heap;
  const Hasher& hasher;
  Random& salts;
  const ValueSettings& settings;
};

// The place of a value that is being edited. An editor may be given a cell that holds nothing yet, with an empty
// payload, and may find that it has nothing to change.
class ValueCell {
 public:
  virtual Value value() const = 0;
  virtual const ValueContext& context() const = 0;
  // Call before each change, once it is certain.
  virtual void will_change() = 0;
  // Changes the payload's length, keeping its leading bytes, and returns its new address.
  virtual char* reshape(Encoding encoding, std::size_t payload_size) = 0;
  virtual void field_will_expire(Millis deadline) = 0;

  Heap& heap() const { return context().heap; }
  // Replaces `removed` bytes at `offset` with a gap of `added`, and returns the payload's address.
  char* splice(Encoding encoding, std::size_t offset, std::size_t removed, std::size_t added);

 protected:
  ~ValueCell() = default;
};

constexpr Type type_of(Encoding encoding) {
  using enum Type;
  constexpr Type kTypes[] = {String,    String, List, Hash, Hash, Set,       Set,
                             SortedSet, String, List, Hash, Set,  SortedSet, Stream};
  return kTypes[static_cast<std::size_t>(encoding)];
}
constexpr bool owns_memory(Encoding encoding) { return encoding >= Encoding::LargeText; }
constexpr bool is_collection(Encoding encoding) { return encoding > Encoding::LargeText; }

std::string_view type_name(Type type);
// The name that Redis would give to this value's encoding.
std::string_view encoding_name(Value value);
// Whether it is a collection that cannot exist, for lack of elements. A stream can.
bool is_emptied(Value value);

// The heap bytes that the value owns beyond its payload.
std::size_t owned_bytes(Value value);
// Tells a value that owns memory from all others, for as long as it is not edited.
inline const void* owned_address(Value value) { return load<const void*>(value.payload.data()); }
// All at once, however many they are.
void release_owned(Value value, Heap& heap);
// Fills an empty cell with an independent copy.
void copy_value(Value value, ValueCell& to);

// A value that belongs to no key yet.
class DetachedValue final : public ValueCell, Pinned {
 public:
  explicit DetachedValue(const ValueContext& context) : context_(context) {}
  ~DetachedValue() { release_owned(value(), context_.heap); }

  template <typename T>
  T edit() {
    encoding_ = T::kEmptyEncoding;
    return T(*this);
  }
  // Call when something else has taken over what it owns.
  void disown() {
    encoding_ = Encoding::Text;
    payload_.clear();
  }

  Value value() const override { return {encoding_, payload_}; }
  const ValueContext& context() const override { return context_; }
  void will_change() override {}
  void field_will_expire(Millis /*deadline*/) override {}
  char* reshape(Encoding encoding, std::size_t payload_size) override {
    encoding_ = encoding;
    payload_.resize(payload_size);
    return payload_.data();
  }

 private:
  const ValueContext& context_;
  Encoding encoding_ = Encoding::Text;
  std::string payload_;
};

}  // namespace winnow
