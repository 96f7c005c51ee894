#pragma once

#include <optional>
#include <string_view>

#include "winnow/base/flags.h"
#include "winnow/base/status.h"

namespace winnow {

// In the order of kScriptFlagNames.
enum class ScriptFlag : std::uint8_t {
  None = 0,
  NoWrites = 1 << 0,
  AllowOom = 1 << 1,
  AllowStale = 1 << 2,
  NoCluster = 1 << 3,
  AllowCrossSlotKeys = 1 << 4,
  Undeclared = 1 << 5,  // A script without a "#!" line, which says nothing about itself.
};
template <>
inline constexpr bool kIsFlags<ScriptFlag> = true;

inline constexpr std::string_view kScriptFlagNames[] = {"no-writes", "allow-oom", "allow-stale", "no-cluster",
                                                        "allow-cross-slot-keys"};

std::optional<ScriptFlag> find_script_flag(std::string_view name);

// Of an EVAL body.
Result<ScriptFlag> parse_script_flags(std::string_view source);
// Of a library's source.
Result<std::string> parse_library_name(std::string_view source);
// Keeps the line break, so that line numbers stay right.
inline std::string_view without_shebang(std::string_view source) {
  return source.starts_with("#!") ? source.substr(source.find('\n')) : source;
}

// Of a library or a function.
Status check_function_name(std::string_view name);

}  // namespace winnow
