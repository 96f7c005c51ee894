#include "winnow/values/value.h"

#include "winnow/values/string.h"

namespace winnow {

std::string_view type_name(Type /*type*/) { return "string"; }

std::string_view encoding_name(Value value) { return String::encoding_name(value); }

std::size_t owned_bytes(Value value) { return owns_memory(value.encoding) ? LargeText::in(value).capacity : 0; }

void release_owned(Value value, Heap& heap) {
  if (owns_memory(value.encoding)) LargeText::in(value).release(heap);
}

void copy_value(Value value, ValueCell& to) {
  if (owns_memory(value.encoding)) String(to).assign(String::view(value));
  else copy_bytes(to.reshape(value.encoding, value.payload.size()), value.payload);
}

}  // namespace winnow
