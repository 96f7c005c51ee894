#include "winnow/base/glob.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/commands/scripts.h"
#include "winnow/commands/string_growth.h"
#include "winnow/commands/subcommands.h"
#include "winnow/persistence/payload.h"

namespace winnow {
namespace {

FunctionStore& functions_of(const Call& call) { return Scripting::of(call.engine()).functions(); }

Status fcall(Call& call) {
  Result<std::size_t> key_count = begin_script_call(call, {"ERR Bad number of keys provided"});
  const Script* function = functions_of(call).find(call.arg(1));
  if (function == nullptr && call.engine().settings.scripts.is_enabled) return ErrorText{"ERR Function not found"};
  if (!key_count) return key_count.error();
  return Scripting::of(call.engine()).run(call, *function, Scripting::Kind::Function, *key_count);
}

bool function_only_reads(const Call& call) {
  const Script* function = functions_of(call).find(call.arg(1));
  return function != nullptr && has(function->flags, ScriptFlag::NoWrites);
}

constexpr Command fcall_command(std::string_view name, bool may_write, std::string_view summary) {
  return script_call_command(name, may_write, fcall, function_only_reads, "function numkeys [key...] [argument...]",
                             summary);
}

Status load_libraries(const Call& call, const std::vector<std::string>& sources, FunctionStore::Policy policy) {
  Status loaded =
      call.engine().settings.scripts.is_enabled ? functions_of(call).load(sources, policy) : kScriptingIsOff;
  if (loaded) call.changes().count_other_changes(1);
  return loaded;
}

Status function_load(Call& call) {
  Args options(call.words().subspan(2, call.arg_count() - 3));
  FunctionStore::Policy policy = FunctionStore::Policy::Append;
  while (options.accept("REPLACE")) policy = FunctionStore::Policy::Replace;
  if (!options.done()) return fail("ERR Unknown option given: {}", options.text());
  const std::string_view source = call.words().back();
  if (Status loaded = load_libraries(call, {std::string(source)}, policy); !loaded) return loaded;
  return call.reply().bulk(*parse_library_name(source));
}

Status function_delete(Call& call) {
  if (!functions_of(call).remove(call.arg(2))) return ErrorText{"ERR Library not found"};
  call.changes().count_other_changes(1);
  return call.reply().ok();
}

Status function_flush(Call& call) {
  if (call.arg_count() > 3) return errors::bad_subcommand(call.words());
  if (!is_flush_mode(call.args_from(2))) return ErrorText{"ERR FUNCTION FLUSH only supports SYNC|ASYNC option"};
  Scripting::of(call.engine()).flush(Scripting::Kind::Function);
  call.changes().count_other_changes(1);
  return call.reply().ok();
}

void write_function(Reply reply, const Script& function) {
  std::vector<std::string_view> flags;
  for (const std::string_view name : kScriptFlagNames) {
    if (has(function.flags, *find_script_flag(name))) flags.push_back(name);
  }
  reply.map(3);
  reply.field("name").bulk(function.name);
  reply.field("description").bulk_or_null(function.description);
  reply.field("flags").name_set(flags);
}

Status function_list(Call& call) {
  bool with_code = false;
  std::optional<std::string> pattern;
  Args args = call.args_from(2);
  while (!args.done()) {
    if (!with_code && args.accept("WITHCODE")) {
      with_code = true;
    } else if (!pattern && args.accept("LIBRARYNAME")) {
      args.require(!args.done(), {"ERR library name argument was not given"});
      pattern = lowercase(args.text());
    } else {
      args.fail(fail("ERR Unknown argument {}", args.text()));
    }
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  Reply reply = call.reply();
  return reply.counted_array([&] {
    std::size_t count = 0;
    for (const auto& [name, library] : functions_of(call).libraries()) {
      if (pattern && !glob_matches(*pattern, lowercase(name))) continue;
      ++count;
      reply.map(with_code ? 4 : 3);
      reply.field("library_name").bulk(name);
      reply.field("engine").bulk("LUA");
      reply.field("functions").array(library.functions.size());
      for (const Script& function : library.functions) write_function(reply, function);
      if (with_code) reply.field("library_code").bulk(library.source);
    }
    return count;
  });
}

Status function_stats(Call& call) {
  Scripting& scripting = Scripting::of(call.engine());
  const Scripting::Run* run = scripting.current();
  if (run != nullptr && run->kind == Scripting::Kind::Eval) return ErrorText{call.engine().busy_error};
  Reply reply = call.reply();
  reply.map(2);
  reply.field("running_script");
  if (run == nullptr) {
    reply.null();
  } else {
    reply.map(3);
    reply.field("name").bulk(run->script.name);
    reply.field("command").bulks(run->call.words());
    reply.field("duration_ms").integer(scripting.elapsed() / kMillisecond);
  }
  reply.field("engines").map(1);
  reply.field("LUA").map(2);
  reply.field("libraries_count").integer(scripting.functions().libraries().size());
  return reply.field("functions_count").integer(scripting.functions().function_count());
}

Status function_kill(Call& call) {
  Status killed = Scripting::of(call.engine()).kill(Scripting::Kind::Function);
  return killed ? call.reply().ok() : std::move(killed);
}

Status function_dump(Call& call) {
  return call.reply().bulk(dump_libraries(Scripting::of(call.engine()).library_sources()));
}

Status function_restore(Call& call) {
  if (call.arg_count() > 4) return errors::bad_subcommand(call.words());
  Args args = call.args_from(3);
  FunctionStore::Policy policy = FunctionStore::Policy::Append;
  if (args.accept("FLUSH")) policy = FunctionStore::Policy::Flush;
  else if (args.accept("REPLACE")) policy = FunctionStore::Policy::Replace;
  else if (!args.done() && !args.accept("APPEND"))
    return ErrorText{"ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE."};

  Result<std::vector<std::string>> sources = restore_libraries(call.arg(2), longest_string(call));
  if (!sources) return sources.error();
  // Redis words this clash otherwise for RESTORE than for LOAD.
  for (const std::string& source : *sources) {
    const Result<std::string> name = parse_library_name(source);
    const bool clashes =
        policy == FunctionStore::Policy::Append && name && functions_of(call).libraries().contains(*name);
    if (clashes) return fail("ERR Library {} already exists", *name);
  }
  if (Status loaded = load_libraries(call, *sources, policy); !loaded) return loaded;
  // The payload may be of a version that the journal's reader does not know.
  const std::vector<std::string_view> texts(sources->begin(), sources->end());
  if (is_journaled(call))
    restate(call, {"FUNCTION", "RESTORE", dump_libraries(texts), call.arg_count() > 3 ? call.arg(3) : "APPEND"});
  return call.reply().ok();
}

}  // namespace

Family function_commands() {
  return {"scripting",
          {
              fcall_command("fcall", true, "Runs a function of a library."),
              fcall_command("fcall_ro", false, "FCALL for a function with the flag no-writes."),
              parent_command("function", "Manages libraries of functions."),
              management_command("function|load", at_least(3), kGrowingWrite, function_load, "[REPLACE] code",
                                 "Adds a library, and returns its name."),
              management_command("function|delete", exactly(3), Flag::Write, function_delete, "library",
                                 "Deletes a library."),
              management_command("function|flush", at_least(2), Flag::Write, function_flush, "[ASYNC|SYNC]",
                                 "Deletes all libraries."),
              management_command("function|list", at_least(2), Flag::None, function_list,
                                 "[LIBRARYNAME pattern] [WITHCODE]", "Describes the libraries."),
              management_command("function|stats", exactly(2), Flag::AllowBusy, function_stats, "",
                                 "Describes the running function, and counts them all."),
              management_command("function|kill", exactly(2), Flag::AllowBusy, function_kill, "",
                                 "Stops a long function that has not written."),
              management_command("function|dump", exactly(2), Flag::None, function_dump, "",
                                 "Returns all libraries in a form that Redis reads too."),
              management_command("function|restore", at_least(3), kGrowingWrite, function_restore,
                                 "payload [FLUSH|APPEND|REPLACE]", "Loads what FUNCTION DUMP returned."),
              help_command("function|help", Acl::Scripting),
          }};
}

}  // namespace winnow
