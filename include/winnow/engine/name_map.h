#pragma once

#include <string>
#include <unordered_map>

#include "winnow/base/hash.h"

namespace winnow {

// Clients choose the names, so they go through the keyspace's secret hash.
struct NameHash {
  using is_transparent = void;
  const Hasher* hasher;
  std::size_t operator()(std::string_view name) const { return (*hasher)(name); }
};

template <typename T>
class NameMap : public std::unordered_map<std::string, T, NameHash, std::equal_to<>> {
 public:
  explicit NameMap(const Hasher& secret) : NameMap::unordered_map(0, NameHash{&secret}) {}

  // Null if there is none.
  T* get(std::string_view name) {
    if (this->empty()) return nullptr;
    const auto found = this->find(name);
    return found == this->end() ? nullptr : &found->second;
  }
  T& get_or_add(std::string_view name) {
    T* found = get(name);
    return found != nullptr ? *found : (*this)[std::string(name)];
  }
  void remove(std::string_view name) { this->erase(this->find(name)); }
};

}  // namespace winnow
