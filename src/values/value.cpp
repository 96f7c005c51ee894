#include "winnow/values/value.h"

#include "winnow/values/hash.h"
#include "winnow/values/list.h"
#include "winnow/values/set.h"
#include "winnow/values/sorted_set.h"
#include "winnow/values/string.h"

namespace winnow {

char* ValueCell::splice(Encoding encoding, std::size_t offset, std::size_t removed, std::size_t added) {
  const std::size_t old_size = value().payload.size();
  const std::size_t new_size = old_size - removed + added;
  char* payload = reshape(encoding, std::max(old_size, new_size));
  if (added == removed) return payload;
  std::memmove(payload + offset + added, payload + offset + removed, old_size - offset - removed);
  return added > removed ? payload : reshape(encoding, new_size);
}

std::string_view type_name(Type type) {
  constexpr std::string_view kNames[] = {"string", "list", "hash", "set", "zset", "stream"};
  return kNames[std::to_underlying(type)];
}

std::string_view encoding_name(Value value) {
  if (is_collection(value.encoding)) return Collection::in(value).encoding_name();
  if (type_of(value.encoding) == Type::String) return String::encoding_name(value);
  if (value.encoding == Encoding::IntegerSet) return "intset";
  return value.encoding == Encoding::PackedExpiringHash ? "listpackex" : "listpack";
}

bool is_emptied(Value value) {
  switch (type_of(value.encoding)) {
    case Type::List: return List::view(value).size() == 0;
    case Type::Hash: return Hash::view(value).size() == 0;
    case Type::Set: return Set::view(value).size() == 0;
    case Type::SortedSet: return SortedSet::view(value).size() == 0;
    case Type::String:
    case Type::Stream: break;
  }
  return false;
}

std::size_t owned_bytes(Value value) {
  if (is_collection(value.encoding)) return Collection::in(value).bytes();
  return owns_memory(value.encoding) ? LargeText::in(value).capacity : 0;
}

void release_owned(Value value, Heap& heap) {
  if (is_collection(value.encoding)) Collection::in(value).destroy();
  else if (owns_memory(value.encoding)) LargeText::in(value).release(heap);
}

void copy_value(Value value, ValueCell& to) {
  if (is_collection(value.encoding)) Collection::in(value).copy_to(to);
  else if (owns_memory(value.encoding)) String(to).assign(String::view(value));
  else copy_bytes(to.reshape(value.encoding, value.payload.size()), value.payload);
}

}  // namespace winnow
