#pragma once

#include "winnow/base/status.h"
#include "winnow/base/text.h"
#include "winnow/engine/key_specs.h"

// Redis's words for the errors that many commands share.
namespace winnow::errors {

inline constexpr ErrorText kSyntax{"ERR syntax error"};
inline constexpr ErrorText kWrongType{"WRONGTYPE Operation against a key holding the wrong kind of value"};
inline constexpr ErrorText kNotInteger{"ERR value is not an integer or out of range"};
inline constexpr ErrorText kNotFloat{"ERR value is not a valid float"};
inline constexpr ErrorText kNotPositive{"ERR value is out of range, must be positive"};
inline constexpr ErrorText kNoSuchKey{"ERR no such key"};
inline constexpr ErrorText kOverflow{"ERR increment or decrement would overflow"};
inline constexpr ErrorText kNotFinite{"ERR increment would produce NaN or Infinity"};
inline constexpr ErrorText kOutOfMemory{"OOM command not allowed when used memory > 'maxmemory'."};

inline Status wrong_arity(std::string_view command) {
  return fail("ERR wrong number of arguments for '{}' command", command);
}

inline Status bad_subcommand(Words words) {
  return fail("ERR unknown subcommand or wrong number of arguments for '{}'. Try {} HELP.", words[1],
              uppercase(words[0]));
}

}  // namespace winnow::errors
