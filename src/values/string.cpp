#include "winnow/values/string.h"

#include <algorithm>

#include "winnow/base/long_copies.h"
#include "winnow/base/numbers.h"

namespace winnow {
namespace {

// A string that grows gets an eighth to spare, so that appending copies each byte a bounded number of times.
std::size_t capacity_for_growing(std::size_t old_size, std::size_t size) {
  return round_up(std::max(size, old_size + old_size / 8), kPageSize);
}

}  // namespace

LargeText LargeText::copy_of(std::string_view text, std::size_t capacity, Heap& heap) {
  capacity = round_up(capacity, kPageSize);
  char* data = heap.allocate_fixed(capacity);
  copy_to_storage(data, text);
  return {data, text.size(), capacity};
}

std::string_view String::encoding_name(Value value) {
  constexpr std::size_t kLongestEmbstr = 44;
  if (value.encoding != Encoding::Text || value.payload.size() > kLongestEmbstr) return "raw";
  return parse_integer(value.payload) ? "int" : "embstr";
}

std::size_t String::growth_to(Value value, std::size_t size) {
  const std::size_t old_size = view(value).size();
  const std::size_t held = std::max(old_size, owned_bytes(value));
  if (size <= held) return 0;
  return (size <= kMaxPayload ? size : capacity_for_growing(old_size, size)) - held;
}

void String::assign(std::string_view text) {
  cell_.will_change();
  release_owned(cell_.value(), cell_.heap());
  if (text.size() <= kMaxPayload) copy_bytes(cell_.reshape(Encoding::Text, text.size()), text);
  else hold(LargeText::copy_of(text, text.size(), cell_.heap()));
}

char* String::overwrite(std::size_t size) {
  cell_.will_change();
  release_owned(cell_.value(), cell_.heap());
  if (size <= kMaxPayload) return cell_.reshape(Encoding::EditedText, size);
  LargeText large = LargeText::copy_of({}, size, cell_.heap());
  large.size = size;
  hold(large);
  return large.data;
}

void String::write_at(std::size_t offset, std::string_view text) {
  copy_bytes(pad_to(offset + text.size(), offset) + offset, text);
}

char* String::pad_to(std::size_t size, std::size_t zeros_end) {
  cell_.will_change();
  const std::size_t old_size = this->size();
  char* data = grow_to(std::max(old_size, size));
  if (zeros_end > old_size) std::memset(data + old_size, 0, zeros_end - old_size);
  return data;
}

char* String::grow_to(std::size_t size) {
  const Value value = cell_.value();
  if (size <= kMaxPayload) return cell_.reshape(Encoding::EditedText, size);

  const std::string_view text = view(value);
  const bool fits = size <= owned_bytes(value);
  LargeText large{};
  if (fits && !cell_.heap().leases().covers(text.data())) {
    large = LargeText::in(value);
  } else {
    large = LargeText::copy_of(text, fits ? owned_bytes(value) : capacity_for_growing(text.size(), size), cell_.heap());
    release_owned(value, cell_.heap());
  }
  large.size = size;
  hold(large);
  return large.data;
}

void String::hold(const LargeText& large) { store(cell_.reshape(Encoding::LargeText, sizeof large), large); }

}  // namespace winnow
