#include "winnow/commands/scripts.h"

#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"

namespace winnow {

Result<std::size_t> begin_script_call(Call& call, ErrorText bad_count) {
  Engine& engine = call.engine();
  if (!engine.settings.scripts.is_enabled) return kScriptingIsOff;
  // Before the commands that it runs.
  if (engine.monitors.any()) engine.monitors.show(call.client(), call.words());
  const std::optional<std::int64_t> count = parse_integer(call.arg(2));
  if (!count) return bad_count;
  if (std::cmp_greater(*count, call.arg_count() - 3))
    return ErrorText{"ERR Number of keys can't be greater than number of args"};
  if (*count < 0) return ErrorText{"ERR Number of keys can't be negative"};
  return static_cast<std::size_t>(*count);
}

bool is_flush_mode(Args args) { return (args.done() || args.accept("SYNC") || args.accept("ASYNC")) && args.done(); }

namespace {

Result<const Script*> find_by_sha(Scripting& scripting, std::string_view sha) {
  const Script* script = scripting.scripts().find(sha);
  return script != nullptr ? Result<const Script*>(script) : ErrorText{"NOSCRIPT No matching script. Please use EVAL."};
}

template <bool BySha>
Status eval(Call& call) {
  Result<std::size_t> key_count = begin_script_call(call, errors::kNotInteger);
  if (!key_count) return key_count.error();
  Scripting& scripting = Scripting::of(call.engine());
  Result<const Script*> script =
      BySha ? find_by_sha(scripting, call.arg(1)) : scripting.scripts().load(call.arg(1), false);
  if (!script) return script.error();
  return scripting.run(call, **script, Scripting::Kind::Eval, *key_count);
}

template <bool BySha>
bool declares_no_writes(const Call& call) {
  if (!BySha) {
    const Result<ScriptFlag> flags = parse_script_flags(call.arg(1));
    return flags && has(*flags, ScriptFlag::NoWrites);
  }
  const Script* script = Scripting::of(call.engine()).scripts().find(call.arg(1));
  return script != nullptr && has(script->flags, ScriptFlag::NoWrites);
}

template <bool BySha>
constexpr Command eval_command(std::string_view name, bool may_write, std::string_view summary) {
  return script_call_command(name, may_write, eval<BySha>, declares_no_writes<BySha>,
                             BySha ? "sha1 numkeys [key...] [argument...]" : "script numkeys [key...] [argument...]",
                             summary);
}

Status script_load(Call& call) {
  if (!call.engine().settings.scripts.is_enabled) return kScriptingIsOff;
  Result<const Script*> script = Scripting::of(call.engine()).scripts().load(call.arg(2), true);
  return script ? call.reply().bulk((*script)->name) : script.error();
}

Status script_exists(Call& call) {
  call.reply().array(call.arg_count() - 2);
  for (const std::string_view sha : call.args_from(2))
    call.reply().boolean(Scripting::of(call.engine()).scripts().find(sha) != nullptr);
  return {};
}

Status script_flush(Call& call) {
  if (!is_flush_mode(call.args_from(2))) return ErrorText{"ERR SCRIPT FLUSH only support SYNC|ASYNC option"};
  Scripting::of(call.engine()).flush(Scripting::Kind::Eval);
  return call.reply().ok();
}

Status script_kill(Call& call) {
  Status killed = Scripting::of(call.engine()).kill(Scripting::Kind::Eval);
  return killed ? call.reply().ok() : std::move(killed);
}

Status script_debug(Call& call) {
  if (equals_ignoring_case(call.arg(2), "NO")) return call.reply().ok();
  return ErrorText{"ERR Winnow has no Lua debugger"};
}

}  // namespace

Family script_commands() {
  return {"scripting",
          {
              eval_command<true>("evalsha", true, "Runs a script that the server has seen, by its SHA-1."),
              eval_command<false>("eval", true, "Runs a Lua script, with nothing in between its commands."),
              eval_command<true>("evalsha_ro", false, "EVALSHA that may not write."),
              eval_command<false>("eval_ro", false, "EVAL that may not write."),
              parent_command("script", "Manages the cache of scripts."),
              management_command("script|load", exactly(3), Flag::Stale, script_load, "script",
                                 "Keeps a script until SCRIPT FLUSH, and returns its SHA-1."),
              management_command("script|exists", at_least(3), Flag::None, script_exists, "sha1...",
                                 "Says which scripts the server has."),
              management_command("script|flush", at_least(2), Flag::None, script_flush, "[ASYNC|SYNC]",
                                 "Forgets all scripts."),
              management_command("script|kill", exactly(2), Flag::AllowBusy, script_kill, "",
                                 "Stops a long script that has not written."),
              management_command("script|debug", exactly(3), Flag::None, script_debug, "NO",
                                 "Accepts only NO, as there is no debugger."),
              help_command("script|help", Acl::Scripting),
          }};
}

}  // namespace winnow
