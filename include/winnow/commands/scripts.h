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

// A form of EVAL or FCALL.
constexpr Command script_call_command(std::string_view name, bool may_write, Status (*run)(Call&),
                                      bool (*only_reads)(const Call&), std::string_view syntax,
                                      std::string_view summary) {
  return {
      .name = name,
      .arity = at_least(3),
      .flags = kRunsScripts | (may_write ? Flag::MayReplicate : Flag::ReadOnly),
      .acl = Acl::Scripting,
      .keys = keys_counted_at(2, may_write ? Access::Modify : Access::Read),
      .run = run,
      .only_reads = only_reads,
      .syntax = syntax,
      .summary = summary,
  };
}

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
