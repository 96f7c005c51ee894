#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace winnow {

// In lower-case hexadecimal.
std::string sha1_of(std::string_view bytes);
std::string sha256_of(std::string_view bytes);
// Takes the same time wherever the first difference is.
bool are_same_digests(std::string_view a, std::string_view b);

// 40 digits, as in Redis's run and replication ids.
std::string random_id(const std::function<std::uint64_t()>& entropy);
// From the system's secure generator.
std::string secret_hex_digits(std::size_t count);

}  // namespace winnow
