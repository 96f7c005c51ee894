// The form in which Redis hands serialised data to clients: RDB bytes, a 2-byte RDB version and a CRC-64.
#pragma once

#include <string>
#include <vector>

#include "winnow/base/status.h"

namespace winnow {

// For FUNCTION DUMP and FUNCTION RESTORE: the source code of each library.
std::string dump_libraries(const std::vector<std::string_view>& sources);
Result<std::vector<std::string>> restore_libraries(std::string_view payload);

}  // namespace winnow
