#pragma once

#include "winnow/values/value.h"

namespace winnow {

// The payload of a string too long for its entry.
struct LargeText {
  char* data;
  std::size_t size;
  std::size_t capacity;

  static LargeText in(Value value) { return load<LargeText>(value.payload.data()); }
  static LargeText copy_of(std::string_view text, std::size_t capacity, Heap& heap);
  void release(Heap& heap) const { heap.release_fixed(data, capacity); }
};

// Edits a string value. Text passed in must not be part of that value.
class String {
 public:
  using View = std::string_view;
  static constexpr Type kType = Type::String;
  static constexpr Encoding kEmptyEncoding = Encoding::Text;

  static View view(Value value) {
    if (value.encoding != Encoding::LargeText) [[likely]]
      return value.payload;
    const LargeText large = LargeText::in(value);
    return {large.data, large.size};
  }
  static std::string_view encoding_name(Value value);
  // The most heap that growing the value to `size` can take.
  static std::size_t growth_to(Value value, std::size_t size);

  explicit String(ValueCell& cell) : cell_(cell) {}

  View view() const { return view(cell_.value()); }
  std::size_t size() const { return view().size(); }
  void assign(std::string_view text);
  void append(std::string_view text) { write_at(size(), text); }
  // Pads with zeros up to `offset` if the string is shorter.
  void write_at(std::size_t offset, std::string_view text);

  // The string's bytes for editing in place, padded with zeros to at least `size`.
  char* bytes(std::size_t size) { return pad_to(size, size); }

  // Makes it `size` bytes long, all of which the caller must then write.
  char* overwrite(std::size_t size);

 private:
  char* pad_to(std::size_t size, std::size_t zeros_end);
  char* grow_to(std::size_t size);
  void hold(const LargeText& large);

  ValueCell& cell_;
};

}  // namespace winnow
