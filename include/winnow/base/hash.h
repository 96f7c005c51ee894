#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "winnow/base/random.h"

namespace winnow {

using HashCode = std::uint64_t;

// XXH3 under a random secret, so that clients cannot choose keys that collide.
class Hasher {
 public:
  explicit Hasher(Random& random) {
    for (std::uint64_t& word : secret_) word = random.next();
  }

  HashCode operator()(std::string_view bytes) const {
    return XXH3_64bits_withSecret(bytes.data(), bytes.size(), secret_.data(), sizeof secret_);
  }

 private:
  std::array<std::uint64_t, 24> secret_{};
};

}  // namespace winnow
