#pragma once

#include <cstddef>

namespace winnow {

std::size_t physical_memory();
std::size_t system_page_size();
// Of this process.
std::size_t resident_memory();

}  // namespace winnow
