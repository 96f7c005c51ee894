// The `redis` table.

#include <fmt/format.h>

#include "winnow/base/digests.h"
#include "winnow/base/log.h"
#include "winnow/engine/identity.h"
#include "winnow/scripting/conversions.h"
#include "winnow/scripting/scripting.h"

namespace winnow {
namespace {

Scripting& scripting_of(lua_State* state) { return Interpreter::of(state).owner(); }

// The arguments of a call from Lua as a command's words. Unlike tostring(), it keeps every digit of a number.
class CommandWords {
 public:
  explicit CommandWords(lua_State* state) {
    const int count = lua_gettop(state);
    if (count == 0) error = "ERR Please specify at least one argument for this redis lib call";
    for (int index = 1; index <= count; ++index) {
      const int type = lua_type(state, index);
      if (type == LUA_TSTRING) {
        words_.push_back(lua::text_at(state, index));
      } else if (type == LUA_TNUMBER) {
        if (digits_.size() == 0) digits_.reserve(static_cast<std::size_t>(count - index + 1) * sizeof(DoubleText));
        const DoubleText number(lua_tonumber(state, index));
        words_.push_back({digits_.end(), number.view().size()});
        digits_.append(number.view());
      } else {
        error = "ERR Lua redis lib command arguments must be strings or integers";
      }
    }
  }

  std::span<std::string_view> all() { return {words_.data(), words_.size()}; }

  std::string_view error;

 private:
  fmt::basic_memory_buffer<std::string_view, 16> words_;
  fmt::memory_buffer digits_;
};

int push_error_table(lua_State* state, std::string_view message) {
  lua::push(state, message);
  lua::wrap_in_table(state, "err");
  return 1;
}

template <bool Raises>
int call_command(lua_State* state) {
  Scripting& scripting = scripting_of(state);
  if (scripting.current() == nullptr) Interpreter::raise_error(state, "ERR commands cannot run while a library loads");
  CommandWords words(state);
  if (!words.error.empty()) {
    if (Raises) Interpreter::raise_error(state, words.error);
    return push_error_table(state, words.error);
  }
  std::string_view reply = scripting.run_command(words.all());
  if (Raises && reply.starts_with('-')) Interpreter::raise_error(state, reply.substr(1, reply.size() - 3), true);
  push_reply(state, reply);
  return 1;
}

int check_command(lua_State* state) {
  Scripting& scripting = scripting_of(state);
  if (scripting.current() == nullptr) Interpreter::raise_error(state, "ERR there is no user while a library loads");
  CommandWords words(state);
  if (!words.error.empty()) Interpreter::raise_error(state, words.error);
  const KnownCommand* command = scripting.engine().commands.resolve(words.all());
  if (command == nullptr) Interpreter::raise_error(state, "ERR Invalid command passed to redis.acl_check_cmd()");
  if (!command->arity.accepts(words.all().size()))
    Interpreter::raise_error(state, "ERR Wrong number of args for redis.acl_check_cmd()");
  lua_pushboolean(state, scripting.client().user->check(*command, words.all()) ? 0 : 1);
  return 1;
}

constexpr std::string_view kBadReplyArguments = "ERR wrong number or type of arguments";

bool has_one_string(lua_State* state) { return lua_gettop(state) == 1 && lua_type(state, 1) == LUA_TSTRING; }

// A message of one word has no code of its own.
int error_reply(lua_State* state) {
  if (!has_one_string(state)) return push_error_table(state, kBadReplyArguments);
  std::string_view message = lua::text_at(state, 1);
  if (message.starts_with('-')) message.remove_prefix(1);
  message = message.substr(0, message.find_last_not_of("\r\n") + 1);
  return push_error_table(state, fmt::format("{}{}", message.contains(' ') ? "" : "ERR ", message));
}

int status_reply(lua_State* state) {
  if (!has_one_string(state)) return push_error_table(state, kBadReplyArguments);
  lua::wrap_in_table(state, "ok");
  return 1;
}

int sha1_hex(lua_State* state) {
  if (lua_gettop(state) != 1) Interpreter::raise_error(state, "ERR wrong number of arguments");
  lua::push(state, sha1_of(lua::text_at(state, 1)));
  return 1;
}

int write_log(lua_State* state) {
  if (lua_gettop(state) < 2) Interpreter::raise_error(state, "ERR redis.log() requires two arguments or more.");
  if (lua_isnumber(state, 1) == 0) Interpreter::raise_error(state, "ERR First argument must be a number (log level).");
  const std::int64_t level = lua::truncated(lua_tonumber(state, 1));
  if (level < 0 || level > static_cast<int>(LogLevel::Warning))
    Interpreter::raise_error(state, "ERR Invalid log level.");
  std::vector<std::string_view> parts;
  for (int index = 2; index <= lua_gettop(state); ++index) parts.push_back(lua::text_at(state, index));
  const std::string text = in_quotes(join(parts, " "));
  log::write(static_cast<LogLevel>(level), "A script says {}", fmt::make_format_args(text));
  return 0;
}

std::int64_t only_number(lua_State* state, std::string_view function) {
  if (lua_gettop(state) != 1)
    Interpreter::raise_error(state, fmt::format("ERR redis.{}() requires one argument.", function));
  return lua::truncated(lua_tonumber(state, 1));
}

int set_protocol(lua_State* state) {
  const std::int64_t version = only_number(state, "setresp");
  if (version != 2 && version != 3) Interpreter::raise_error(state, "ERR RESP version must be 2 or 3.");
  scripting_of(state).client().protocol = static_cast<Protocol>(version);
  return 0;
}

int set_replication(lua_State* state) {
  const std::int64_t targets = only_number(state, "set_repl");
  if (targets < 0 || targets > 3)
    Interpreter::raise_error(state,
                             "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
  scripting_of(state).client().journaled_for = static_cast<Readers>(targets);
  return 0;
}

template <bool Answer>
int answer_with(lua_State* state) {
  lua_pushboolean(state, Answer ? 1 : 0);
  return 1;
}

void add_constants(lua_State* state, std::initializer_list<std::pair<const char*, int>> constants) {
  for (const auto& [name, value] : constants) {
    lua_pushinteger(state, value);
    lua_setfield(state, -2, name);
  }
}

}  // namespace

// From the first error on, every instruction raises it again, so that pcall() cannot outlast it.
void check_on_script(lua_State* state, lua_Debug* /*event*/) {
  const std::optional<std::string_view> reason = scripting_of(state).check_in();
  if (!reason) return;
  Interpreter::of(state).alarm(state);
  Interpreter::raise_error(state, *reason);
}

void push_redis_library(lua_State* state, Interpreter::Phase phase) {
  lua::push(state, kRedisVersion);
  lua::wrap_in_table(state, "REDIS_VERSION");
  add_constants(state, {{"REDIS_VERSION_NUM", kRedisVersionNumber},
                        {"LOG_DEBUG", 0},
                        {"LOG_VERBOSE", 1},
                        {"LOG_NOTICE", 2},
                        {"LOG_WARNING", 3}});
  lua::add_functions(state, {{"log", write_log}});
  if (phase == Interpreter::Phase::LoadingLibrary) {
    lua::add_functions(state, {{"register_function", FunctionStore::register_function}});
    return;
  }
  add_constants(state, {{"REPL_NONE", 0}, {"REPL_AOF", 1}, {"REPL_SLAVE", 2}, {"REPL_REPLICA", 2}, {"REPL_ALL", 3}});
  lua::add_functions(state, {
                                {"call", call_command<true>},
                                {"pcall", call_command<false>},
                                {"acl_check_cmd", check_command},
                                {"error_reply", error_reply},
                                {"status_reply", status_reply},
                                {"sha1hex", sha1_hex},
                                {"setresp", set_protocol},
                                {"set_repl", set_replication},
                                {"replicate_commands", answer_with<true>},
                                // What Redis answers outside its debugger.
                                {"breakpoint", answer_with<false>},
                                {"debug", [](lua_State* /*state*/) { return 0; }},
                            });
}

}  // namespace winnow
