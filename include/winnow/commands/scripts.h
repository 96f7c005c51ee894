// What the commands for scripts and for functions share.
#pragma once

#include "winnow/scripting/scripting.h"

namespace winnow {

inline constexpr ErrorText kScriptingIsOff{"ERR scripting is switched off by enable-scripting"};
inline constexpr Flag kRunsScripts = Flag::NoScript | Flag::Stale | Flag::RunsScript;

// Does what EVAL and FCALL do before they look for their script, and returns the number of keys.
Result<std::size_t> begin_script_call(Call& call, ErrorText bad_count);
// Takes the optional SYNC or ASYNC, which come to the same.
bool is_flush_mode(Args args);

// A subcommand of SCRIPT or FUNCTION.
constexpr Command management_command(std::string_view name, Arity arity, Flag flags, Status (*run)(Call&),
                                     std::string_view syntax, std::string_view summary) {
  return {
      .name = name,
      .arity = arity,
      .flags = flags | Flag::NoScript,
      .acl = Acl::Scripting,
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

}  // namespace winnow
