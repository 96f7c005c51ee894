#pragma once

#include <string>
#include <string_view>

namespace winnow {

// In lower-case hexadecimal.
std::string sha1_of(std::string_view bytes);
std::string sha256_of(std::string_view bytes);
// From the system's secure generator.
std::string secret_hex_digits(std::size_t count);

}  // namespace winnow
