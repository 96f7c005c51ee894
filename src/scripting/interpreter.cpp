#include "winnow/scripting/interpreter.h"

namespace winnow {
namespace {

constexpr int kInstructionsBetweenChecks = 50'000;
// Far beyond real scripts, and far below where the lexer's counters overflow.
constexpr std::size_t kLongestSource = 16 * kMiB;

// These stay at the bottom of the stack.
constexpr int kErrorHandlerSlot = 1;
constexpr int kTaskSlot = 2;

// Redis's name for the mark on an error that has been counted already.
constexpr const char* kFromCommand = "ignore_error_stats_update";

}  // namespace

Interpreter::Interpreter(Scripting& owner, const ScriptSettings& settings, std::uint64_t seed)
    : owner_(owner), settings_(settings), state_(lua_newstate(reallocate, this)) {
  std::memcpy(random_state.data(), &seed, sizeof random_state);
  build_sandbox(state_);
  loading_globals_ = luaL_ref(state_, LUA_REGISTRYINDEX);
  globals_ = luaL_ref(state_, LUA_REGISTRYINDEX);
  lua_pushcclosure(state_, note_place, 0);
  lua_pushcclosure(state_, run_task, 0);
  end_alarm();
}

void* Interpreter::reallocate(void* self, void* block, std::size_t old_size, std::size_t size) {
  auto& interpreter = *static_cast<Interpreter*>(self);
  Heap& heap = interpreter.heap_;
  char* moved = nullptr;
  if (size > 0) {
    if (old_size > 0 && size < kGiB && Heap::block_size(size) == Heap::block_size(old_size)) return block;
    const std::uint64_t limit = interpreter.settings_.memory_limit;
    if (size > old_size && (size > limit || interpreter.bytes() + size - old_size > limit)) return nullptr;
    moved = heap.allocate(size);
    if (old_size > 0) std::memcpy(moved, block, std::min(old_size, size));
  }
  if (old_size > 0) heap.release(static_cast<char*>(block), old_size);
  return moved;
}

void Interpreter::check_size(lua_State* state, std::size_t size) const {
  if (size > settings_.memory_limit / 2) lua::raise(state, "the result is too large for script-memory-limit");
}

void Interpreter::alarm(lua_State* thread) {
  for (lua_State* state : {thread, state_}) lua_sethook(state, check_on_script, LUA_MASKCOUNT, 1);
}

void Interpreter::end_alarm() { lua_sethook(state_, check_on_script, LUA_MASKCOUNT, kInstructionsBetweenChecks); }

// The parser keeps the chunk's name where the collector does not look, so nothing is collected meanwhile.
bool Interpreter::compile(lua_State* state, std::string_view source, const char* name) {
  if (source.size() > kLongestSource || source.starts_with(LUA_SIGNATURE[0])) {
    lua::push(state,
              source.size() > kLongestSource ? "the source is longer than 16 MB" : "precompiled code is not accepted");
    return false;
  }
  lua_gc(state, LUA_GCSTOP, 0);
  const int status = luaL_loadbuffer(state, source.data(), source.size(), name);
  lua_gc(state, LUA_GCRESTART, 0);
  return status == 0;
}

void Interpreter::raise_error(lua_State* state, std::string_view message, bool is_from_command) {
  lua::push(state, message);
  lua::wrap_in_table(state, "err");
  if (is_from_command) {
    lua_pushboolean(state, 1);
    lua_setfield(state, -2, kFromCommand);
  }
  lua_error(state);
  std::unreachable();
}

void Interpreter::enter(Phase phase) {
  lua_getmetatable(state_, LUA_GLOBALSINDEX);
  lua_rawgeti(state_, LUA_REGISTRYINDEX, phase == Phase::Running ? globals_ : loading_globals_);
  lua_setfield(state_, -2, "__index");
  lua_pop(state_, 1);
}

void Interpreter::set_global(const char* name) {
  lua_rawgeti(state_, LUA_REGISTRYINDEX, globals_);
  lua_insert(state_, -2);
  lua_setfield(state_, -2, name);
  lua_pop(state_, 1);
}

int Interpreter::run_task(lua_State* state) {
  const Interpreter& interpreter = of(state);
  interpreter.task_(state, interpreter.task_context_);
  return 0;
}

// Runs before the stack unwinds, and finds the innermost line of Lua on it.
int Interpreter::note_place(lua_State* state) {
  lua_Debug frame{};
  for (int level = 1; lua_getstack(state, level, &frame) != 0 && lua_getinfo(state, "Sl", &frame) != 0; ++level) {
    if (frame.currentline < 0) continue;
    of(state).failure_place_ = fmt::format("@{}:{}", frame.short_src, frame.currentline);
    break;
  }
  // What is left on top is a string and a mark, so that reading them afterwards can raise nothing.
  const bool is_table = lua_istable(state, 1);
  const bool is_from_command = is_table && lua::push_raw_field(state, kFromCommand) == LUA_TBOOLEAN;
  lua_settop(state, 1);
  if (is_table) lua::push_raw_field(state, "err");
  const std::string_view text = lua_isstring(state, -1) != 0 ? lua::text_at(state, -1)
                                : is_table                   ? "ERR unknown error"
                                                             : luaL_typename(state, 1);
  lua::push(state, fmt::format("{}{}{}", is_from_command ? '1' : '0', is_table ? "" : "ERR ", text));
  return 1;
}

std::optional<Interpreter::Failure> Interpreter::run_protected(Task task, void* context) {
  task_ = task;
  task_context_ = context;
  json = {};
  lua_pushvalue(state_, kTaskSlot);
  const int status = lua_pcall(state_, 0, 0, kErrorHandlerSlot);
  std::optional<Failure> failure = status == 0 ? std::nullopt : std::optional(take_failure(status));
  // Lua 5.1 does not collect when it runs short, so garbage must not get near the limit.
  if (status == LUA_ERRMEM || bytes() > settings_.memory_limit / 4 * 3) {
    lua_cpcall(state_, [](lua_State* state) { return lua_gc(state, LUA_GCCOLLECT, 0); }, nullptr);
    lua_settop(state_, kTaskSlot);
  }
  while (heap_.pages().warm_bytes() > 4 * kMiB && heap_.pages().has_surplus()) heap_.pages().discard_some();
  return failure;
}

Interpreter::Failure Interpreter::take_failure(int status) {
  Failure failure{.place = std::exchange(failure_place_, {})};
  if (status == LUA_ERRRUN) {
    const std::string_view marked = lua::text_at(state_, -1);
    failure.is_from_command = marked.starts_with('1');
    failure.message = marked.substr(1);
  } else {
    failure.message = status == LUA_ERRMEM ? "ERR not enough memory: scripts have reached script-memory-limit"
                                           : "ERR error in error handling";
  }
  lua_settop(state_, kTaskSlot);
  return failure;
}

}  // namespace winnow
