#include "winnow/scripting/scripting.h"

#include "winnow/base/log.h"
#include "winnow/scripting/conversions.h"

namespace winnow {

Scripting& Scripting::of(Engine& engine) {
  if (engine.scripting == nullptr) engine.scripting = std::make_shared<Scripting>(engine);
  return *engine.scripting;
}

Scripting::Scripting(Engine& engine) : engine_(engine) {
  client_.peer.address = "lua";
  client_.authenticated = true;
  engine.persistence.snapshot.libraries = [this] { return library_sources(); };
}

std::vector<std::string_view> Scripting::library_sources() const {
  std::vector<std::string_view> sources;
  if (functions_ == nullptr) return sources;
  for (const auto& [name, library] : functions_->libraries()) sources.emplace_back(library.source);
  return sources;
}

ScriptCache& Scripting::scripts() {
  if (scripts_ == nullptr)
    scripts_ = std::make_unique<ScriptCache>(*this, engine_.settings.scripts, engine_.cache.keyspace.context());
  return *scripts_;
}

FunctionStore& Scripting::functions() {
  if (functions_ == nullptr)
    functions_ = std::make_unique<FunctionStore>(*this, engine_.settings.scripts, engine_.cache.keyspace.context());
  return *functions_;
}

Status Scripting::run(Call& call, const Script& script, Kind kind, std::size_t key_count) {
  const bool is_read_only_call = has(call.command().flags, Flag::ReadOnly);
  const bool declares_writes = !has(script.flags, ScriptFlag::NoWrites | ScriptFlag::Undeclared);
  if (is_read_only_call && declares_writes)
    return ErrorText{"ERR Can not execute a script with write flag using *_ro command."};
  if (!engine_.cache.keyspace.is_replaying) {
    const std::string_view stale_refusal = engine_.standing.stale_refusal;
    if (!stale_refusal.empty() && !has(script.flags, ScriptFlag::AllowStale)) return ErrorText{stale_refusal};
    if (Status writable = declares_writes ? engine_.check_writable() : Status(); !writable) return writable;
  }
  const bool may_write = !is_read_only_call && !has(script.flags, ScriptFlag::NoWrites);
  // Nothing is evicted while a script or a transaction runs.
  Evictor& evictor = engine_.cache.evictor;
  const bool has_room =
      !may_write || (call.place() == Call::Place::TopLevel ? evictor.catch_up() : !evictor.is_stuck());
  Run run{call, script, kind, may_write, !has_room && !has(script.flags, ScriptFlag::AllowOom)};
  if (run.is_out_of_memory && declares_writes) return errors::kOutOfMemory;

  Client& caller = call.client();
  client_.caller = &caller;
  client_.user = caller.user;
  client_.database = caller.database;
  client_.no_touch = caller.no_touch;
  client_.protocol = Protocol::Resp2;
  client_.journaled_for = Readers::All;
  current_ = &run;
  started_ = engine_.time.steady();

  Interpreter& interpreter = kind == Kind::Eval ? scripts_->interpreter : functions_->interpreter;
  const std::size_t reply_start = caller.output.size();
  const std::optional<Interpreter::Failure> failure = interpreter.protect([&](lua_State* state) {
    lua_rawgeti(state, LUA_REGISTRYINDEX, script.reference);
    lua::push_array(state, call.words().subspan(3, key_count));
    lua::push_array(state, call.words().subspan(3 + key_count));
    if (kind == Kind::Eval) {
      interpreter.set_global("ARGV");
      interpreter.set_global("KEYS");
    }
    lua_call(state, kind == Kind::Eval ? 0 : 2, 1);
    write_result(state, caller, client_.protocol);
  });

  current_ = nullptr;
  const std::string_view reply = caller.output.view().substr(reply_start);
  call.error_is_counted = failure ? failure->is_from_command : reply.starts_with('-') && reply == client_.output.view();
  client_.output.clear(64 * kKiB);
  if (!std::exchange(engine_.busy_error, {}).empty()) interpreter.end_alarm();
  if (failure) {
    return failure->place.empty() ? ErrorText{failure->message}
                                  : fail("{} script: {}, on {}.", failure->message, script.name, failure->place);
  }
  return reply.starts_with('-') ? ErrorText{reply.substr(1, reply.size() - 3)} : Status();
}

Status Scripting::admit(KnownCommand& command, std::span<std::string_view> words) {
  if (!command.arity.accepts(words.size()))
    return ErrorText{"ERR Wrong number of args calling Redis command from script"};
  if (has(command.flags, Flag::NoScript)) return ErrorText{"ERR This Redis command is not allowed from script"};
  if (const Status allowed = engine_.users.check(client_, command, words); !allowed) {
    return fail("ERR ACL failure in script: {}", allowed.message().substr(allowed.message().find(' ') + 1));
  }
  if (!current_->may_write && has(command.flags, Flag::Write | Flag::MayReplicate)) {
    return ErrorText{"ERR Write commands are not allowed from read-only scripts."};
  }
  // Once it has written, a script goes on to its end, so that it stays atomic.
  if (current_->is_out_of_memory && !current_->has_written && has(command.flags, Flag::DenyOom))
    return errors::kOutOfMemory;
  if (!engine_.standing.stale_refusal.empty() && !has(command.flags, Flag::Stale) &&
      !engine_.cache.keyspace.is_replaying)
    return ErrorText{"ERR Can not execute the command on a stale replica"};
  if (!current_->has_written && has(command.flags, Flag::Write) && !engine_.cache.keyspace.is_replaying) {
    if (Status writable = engine_.check_writable(); !writable) return writable;
  }
  if (command.growth != nullptr) {
    Call call(engine_, client_, engine_.executor.changes(), command, words, kNoKey, Call::Place::Inside);
    if (!engine_.cache.evictor.could_ever_fit(command.growth(call))) return errors::kOutOfMemory;
  }
  current_->has_written |= has(command.flags, Flag::Write);
  return {};
}

std::string_view Scripting::run_command(std::span<std::string_view> words) {
  client_.output.truncate(0);
  KnownCommand* command = engine_.commands.resolve(words);
  if (const Status admitted =
          command == nullptr ? ErrorText{"ERR Unknown Redis command called from script"} : admit(*command, words);
      !admitted) {
    if (command != nullptr) ++command->stats.rejected;
    engine_.executor.changes().settle();
    engine_.executor.reply_error(client_, admitted.message());
    return client_.output.view();
  }

  // The script's first key has usually been looked up ahead already.
  const Key& declared = current_->call.known_key();
  const bool is_declared = command->first_key == 1 && words.size() > 1 && declared.name.data() != nullptr &&
                           same_bytes(words[1], declared.name);
  if (is_declared) words[1] = declared.name;
  const Clock& clock = engine_.time.clock();
  engine_.executor.run_inside(client_, *command, words, declared, clock.steady());
  return client_.output.view();
}

std::string_view Scripting::busy_error(Kind kind) {
  return kind == Kind::Eval
             ? "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE."
             : "BUSY Redis is busy running a script. You can only call FUNCTION KILL or SHUTDOWN NOSAVE.";
}

std::optional<std::string_view> Scripting::check_in() {
  constexpr Nanos kLongestLoad = 500 * kMillisecond;
  if (engine_.cache.keyspace.is_replaying) return std::nullopt;
  if (current_ == nullptr) return elapsed() > kLongestLoad ? std::optional("ERR FUNCTION LOAD timeout") : std::nullopt;

  const Millis threshold = engine_.settings.scripts.busy_threshold;
  if (!current_->is_killed && threshold > 0 && elapsed() / kMillisecond >= threshold) {
    if (engine_.busy_error.empty())
      log::warning("The script {} has run for {} ms, so other clients get BUSY", current_->script.name, threshold);
    engine_.busy_error = busy_error(current_->kind);
    engine_.serve_while_busy();
    if (engine_.shutdown.cuts_off_script(current_->has_written)) current_->is_killed = true;
  }
  if (!current_->is_killed) return std::nullopt;
  return current_->kind == Kind::Eval ? "ERR Script killed by user with SCRIPT KILL..."
                                      : "ERR Script killed by user with FUNCTION KILL...";
}

Status Scripting::kill(Kind kind) {
  if (current_ == nullptr) return ErrorText{"NOTBUSY No scripts in execution right now."};
  if (current_->has_written) {
    return ErrorText{
        "UNKILLABLE Sorry the script already executed write commands against the dataset. You can either wait the "
        "script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command."};
  }
  if (kind != current_->kind) return ErrorText{busy_error(current_->kind)};
  current_->is_killed = true;
  return {};
}

}  // namespace winnow
