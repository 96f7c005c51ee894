// The form in which Redis hands serialised data to clients: RDB bytes, a 2-byte RDB version and a CRC-64.
#pragma once

#include <string>
#include <vector>

#include "winnow/base/status.h"
#include "winnow/base/timeline.h"
#include "winnow/config/settings.h"
#include "winnow/values/value.h"

namespace winnow {

// Adds the version and the checksum.
std::string seal_payload(std::string body, std::uint16_t version);

// For DUMP and RESTORE.
std::string dump_value(Value value, const SnapshotSettings& settings, const Timeline& time);
Status restore_value(std::string_view payload, std::size_t longest_string, const Timeline& time, DetachedValue& value);

// For FUNCTION DUMP and FUNCTION RESTORE: the source code of each library.
std::string dump_libraries(const std::vector<std::string_view>& sources);
Result<std::vector<std::string>> restore_libraries(std::string_view payload, std::size_t longest_string);
// The same as a whole RDB file, for redis-cli --functions-rdb.
std::string libraries_as_file(const std::vector<std::string_view>& sources);

}  // namespace winnow
