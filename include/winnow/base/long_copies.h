#pragma once

#include <cstddef>
#include <string_view>

#include "winnow/base/bytes.h"

// Copies between a buffer that is in the CPU's cache and stored data that is not. With long values they are most of
// the work outside the kernel, and memcpy, which cannot know where the bytes are, runs at half the speed or less.
namespace winnow {

inline constexpr std::size_t kLongCopy = 2 * kKiB;

// Both return the end of the copy.
char* copy_from_storage(char* to, std::string_view bytes);
// `to` starts a cache line.
char* copy_to_storage(char* to, std::string_view bytes);

}  // namespace winnow
