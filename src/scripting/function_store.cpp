#include "winnow/scripting/function_store.h"

#include <set>

#include "winnow/scripting/scripting.h"

namespace winnow {
namespace {

[[noreturn]] void refuse_registration(lua_State* state, std::string_view cause) {
  Interpreter::raise_error(state, fmt::format("ERR {}", fmt::format(fmt::runtime(cause), "redis.register_function")));
}

ScriptFlag flags_on_top(lua_State* state) {
  if (!lua_istable(state, -1))
    refuse_registration(state, "flags argument to {} must be a table representing function flags");
  ScriptFlag flags = ScriptFlag::None;
  for (int index = 1; lua_rawgeti(state, -1, index), !lua_isnil(state, -1); ++index, lua_pop(state, 1)) {
    const std::optional<ScriptFlag> flag = find_script_flag(lowercase(lua::text_at(state, -1)));
    if (!flag) refuse_registration(state, "unknown flag given");
    flags = flags | *flag;
  }
  lua_pop(state, 1);
  return flags;
}

// Reads the table of named arguments, and leaves the name and the callback as if they had been given by position.
void take_named_arguments(lua_State* state, Script& function) {
  if (!lua_istable(state, 1)) {
    refuse_registration(
        state, "calling {} with a single argument is only applicable to Lua table (representing named arguments).");
  }
  lua_settop(state, 3);
  for (lua_pushnil(state); lua_next(state, 1) != 0; lua_settop(state, 4)) {
    if (lua_type(state, -2) != LUA_TSTRING)
      refuse_registration(state, "named argument key given to {} is not a string");
    const std::string key = lowercase(lua::text_at(state, -2));
    if (key == "function_name") {
      if (lua_isstring(state, -1) == 0)
        refuse_registration(state, "function_name argument given to {} must be a string");
      lua_replace(state, 2);
    } else if (key == "callback") {
      if (!lua_isfunction(state, -1)) refuse_registration(state, "callback argument given to {} must be a function");
      lua_replace(state, 3);
    } else if (key == "description") {
      if (lua_isstring(state, -1) == 0) refuse_registration(state, "description argument given to {} must be a string");
      function.description = lua::text_at(state, -1);
    } else {
      if (key != "flags") refuse_registration(state, "unknown argument given to {}");
      function.flags = flags_on_top(state);
    }
  }
  if (lua_isnil(state, 2)) refuse_registration(state, "{} must get a function name argument");
  if (lua_isnil(state, 3)) refuse_registration(state, "{} must get a callback argument");
  lua_remove(state, 1);
}

}  // namespace

int FunctionStore::register_function(lua_State* state) {
  constexpr std::size_t kMostFunctions = 10'000;
  std::vector<Script>* functions = Interpreter::of(state).owner().registered;
  if (functions == nullptr) refuse_registration(state, "{} can only be called on FUNCTION LOAD command");
  if (lua_gettop(state) < 1 || lua_gettop(state) > 2) refuse_registration(state, "wrong number of arguments to {}");
  Script function;
  if (lua_gettop(state) == 1) take_named_arguments(state, function);
  if (lua_isstring(state, 1) == 0) refuse_registration(state, "first argument to {} must be a string");
  if (!lua_isfunction(state, 2)) refuse_registration(state, "second argument to {} must be a function");

  function.name = lua::text_at(state, 1);
  if (const Status checked = check_function_name(function.name); !checked)
    Interpreter::raise_error(state, checked.message());
  const auto has_the_name = [&](const Script& other) { return equals_ignoring_case(other.name, function.name); };
  if (std::ranges::any_of(*functions, has_the_name))
    refuse_registration(state, "Function already exists in the library");
  if (functions->size() == kMostFunctions) refuse_registration(state, "a library may have at most 10,000 functions");
  function.reference = luaL_ref(state, LUA_REGISTRYINDEX);
  functions->push_back(std::move(function));
  return 0;
}

const Script* FunctionStore::find(std::string_view name) {
  const Script** found = by_name_.get(name);
  if (found == nullptr) found = by_name_.get(lowercase(name));
  return found == nullptr ? nullptr : *found;
}

Status FunctionStore::compile(Library& library) {
  bool has_compiled = false;
  interpreter.owner().registered = &library.functions;
  interpreter.owner().start_stopwatch();
  const auto failure = interpreter.protect([&](lua_State* state) {
    interpreter.enter(Interpreter::Phase::LoadingLibrary);
    has_compiled = Interpreter::compile(state, without_shebang(library.source), "@user_function");
    if (!has_compiled) Interpreter::raise_error(state, lua::text_at(state, -1));
    lua_call(state, 0, 0);
  });
  interpreter.owner().registered = nullptr;
  interpreter.end_alarm();
  interpreter.protect([&](lua_State* /*state*/) { interpreter.enter(Interpreter::Phase::Running); });

  if (failure)
    return fail("ERR Error {}: {}", has_compiled ? "registering functions" : "compiling function", failure->message);
  return library.functions.empty() ? ErrorText{"ERR No functions registered"} : Status();
}

Status FunctionStore::check_clashes(const Libraries& incoming, Policy policy) {
  std::set<const Script*> replaced;
  for (const auto& [name, library] : incoming) {
    const auto old = libraries_.find(name);
    if (old == libraries_.end()) continue;
    for (const Script& function : old->second.functions) replaced.insert(&function);
  }
  std::set<std::string> names;
  for (const auto& [name, library] : incoming) {
    for (const Script& function : library.functions) {
      const Script* other = policy == Policy::Flush ? nullptr : find(function.name);
      if ((other != nullptr && !replaced.contains(other)) || !names.insert(lowercase(function.name)).second)
        return fail("ERR Function {} already exists", function.name);
    }
  }
  return {};
}

Status FunctionStore::load(std::span<const std::string> sources, Policy policy) {
  Libraries incoming;
  const auto add = [&](const std::string& source) -> Status {
    Result<std::string> name = parse_library_name(source);
    if (!name) return name.error();
    if (incoming.contains(*name) || (policy == Policy::Append && libraries_.contains(*name)))
      return fail("ERR Library '{}' already exists", *name);
    return compile(incoming[*name] = {source});
  };
  Status status;
  for (const std::string& source : sources) {
    if (status) status = add(source);
  }
  if (status) status = check_clashes(incoming, policy);
  if (!status) {
    for (const auto& [name, library] : incoming) release(library);
    return status;
  }

  while (policy == Policy::Flush && !libraries_.empty()) remove(std::string(libraries_.begin()->first));
  for (const auto& [name, library] : incoming) remove(name);
  for (const auto& [name, library] : incoming) {
    for (const Script& function : library.functions) by_name_[lowercase(function.name)] = &function;
  }
  libraries_.merge(incoming);
  return {};
}

bool FunctionStore::remove(std::string_view name) {
  const auto found = libraries_.find(name);
  if (found == libraries_.end()) return false;
  for (const Script& function : found->second.functions) by_name_.erase(lowercase(function.name));
  release(found->second);
  libraries_.erase(found);
  return true;
}

void FunctionStore::release(const Library& library) {
  for (const Script& function : library.functions) interpreter.release(function.reference);
}

}  // namespace winnow
