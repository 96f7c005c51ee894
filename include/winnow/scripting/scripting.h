#pragma once

#include "winnow/engine/engine.h"
#include "winnow/scripting/function_store.h"

namespace winnow {

// Runs scripts and functions, one at a time, on behalf of clients.
class Scripting : Pinned {
 public:
  enum class Kind : std::uint8_t { Eval, Function };

  struct Run {
    const Call& call;
    const Script& script;
    Kind kind;
    bool may_write;
    bool is_out_of_memory;
    bool has_written = false;
    bool is_killed = false;
  };

  // It is made on first use, as are its two interpreters.
  static Scripting& of(Engine& engine);
  explicit Scripting(Engine& engine);

  Engine& engine() const { return engine_; }
  ScriptCache& scripts();
  FunctionStore& functions();
  // Null if it was never used.
  const ScriptCache* scripts_if_any() const { return scripts_.get(); }
  const FunctionStore* functions_if_any() const { return functions_.get(); }
  std::vector<std::string_view> library_sources() const;
  void flush(Kind kind) { kind == Kind::Eval ? scripts_.reset() : functions_.reset(); }

  // The call's words from the fourth on are `key_count` keys and then the arguments.
  Status run(Call& call, const Script& script, Kind kind, std::size_t key_count);
  // Null between scripts, and while a library loads.
  Run* current() const { return current_; }
  Status kill(Kind kind);

  // The client as which scripts run commands.
  Client& client() { return client_; }
  // Runs a command for the current script. The reply, which may be an error, is valid until the next.
  std::string_view run_command(std::span<std::string_view> words);

  void start_stopwatch() { started_ = engine_.time.clock().steady(); }
  Nanos elapsed() const { return engine_.time.clock().steady() - started_; }
  // Call now and then during a script. Past busy-reply-threshold it serves other clients.
  // Returns why the script has to stop, if it does.
  std::optional<std::string_view> check_in();

  // Where redis.register_function() adds to. Null unless a library is loading.
  std::vector<Script>* registered = nullptr;

 private:
  Status admit(KnownCommand& command, std::span<std::string_view> words);
  static std::string_view busy_error(Kind kind);

  Engine& engine_;
  std::unique_ptr<ScriptCache> scripts_;
  std::unique_ptr<FunctionStore> functions_;
  Client client_;
  Run* current_ = nullptr;
  Nanos started_ = 0;
};

}  // namespace winnow
