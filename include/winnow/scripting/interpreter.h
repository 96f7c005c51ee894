#pragma once

#include <fmt/format.h>

#include <array>

#include "winnow/base/status.h"
#include "winnow/config/settings.h"
#include "winnow/memory/heap.h"
#include "winnow/scripting/libraries.h"

namespace winnow {

class Scripting;

// A Lua state with bounded memory, in which scripts can reach only what they are given and change none of it.
class Interpreter : Pinned {
 public:
  // Which globals a script sees.
  enum class Phase : std::uint8_t { Running, LoadingLibrary };

  struct Failure {
    std::string message;  // With its code.
    std::string place;    // Such as "@user_script:3"; empty if unknown.
    bool is_from_command = false;
  };

  Interpreter(Scripting& owner, const ScriptSettings& settings, std::uint64_t seed);

  static Interpreter& of(lua_State* state) {
    void* self = nullptr;
    lua_getallocf(state, &self);
    return *static_cast<Interpreter*>(self);
  }

  // Runs body(lua_State*), which may raise errors, and empties the stack afterwards.
  template <typename Body>
  std::optional<Failure> protect(Body body) {
    return run_protected([](lua_State* state, void* context) { (*static_cast<Body*>(context))(state); }, &body);
  }

  // Pushes the compiled function, or else why there is none. It takes source text only.
  static bool compile(lua_State* state, std::string_view source, const char* name);
  // Raises an error that carries its own code.
  [[noreturn]] static void raise_error(lua_State* state, std::string_view message, bool is_from_command = false);

  // These need protect().
  void enter(Phase phase);
  void set_global(const char* name);  // Pops its value.

  // Frees a reference in the registry.
  void release(int reference) { luaL_unref(state_, LUA_REGISTRYINDEX, reference); }
  // check_on_script() runs every so many instructions. Between these two, it runs at every one.
  void alarm(lua_State* thread);
  void end_alarm();

  Scripting& owner() const { return owner_; }
  std::size_t bytes() const { return heap_.used() - Heap::used_when_empty(); }
  // Raises an error if something outside Lua's heap has grown larger than scripts may.
  void check_size(lua_State* state, std::size_t size) const;

  JsonOptions json;
  std::array<unsigned short, 3> random_state{};

 private:
  using Task = void (*)(lua_State* state, void* context);

  static void* reallocate(void* self, void* block, std::size_t old_size, std::size_t size);
  static int run_task(lua_State* state);
  static int note_place(lua_State* state);
  std::optional<Failure> run_protected(Task task, void* context);
  Failure take_failure(int status);

  Scripting& owner_;
  const ScriptSettings& settings_;
  // The state is never closed: it has no finalisers, and its heap goes all at once.
  Heap heap_;
  lua_State* state_;
  int globals_ = LUA_NOREF;
  int loading_globals_ = LUA_NOREF;
  Task task_ = nullptr;
  void* task_context_ = nullptr;
  std::string failure_place_;
};

// In sandbox.cpp. Pushes the table of globals for running, then that for loading libraries, and makes the state's own
// globals an empty stand-in that reads from the first.
void build_sandbox(lua_State* state);

// In redis_api.cpp. Pushes the `redis` table of a phase.
void push_redis_library(lua_State* state, Interpreter::Phase phase);
// Raises an error if the running script is to stop.
void check_on_script(lua_State* state, lua_Debug* event);

}  // namespace winnow
