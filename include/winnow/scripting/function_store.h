#pragma once

#include <map>

#include "winnow/scripting/script_cache.h"

namespace winnow {

// The libraries of FUNCTION LOAD.
class FunctionStore : Pinned {
 public:
  struct Library {
    std::string source;
    std::vector<Script> functions;
  };
  using Libraries = std::map<std::string, Library, std::less<>>;

  enum class Policy : std::uint8_t { Append, Replace, Flush };

  FunctionStore(Scripting& owner, const ScriptSettings& settings, const ValueContext& context)
      : interpreter(owner, settings, context.salts.next()), by_name_(context.hasher) {}

  const Libraries& libraries() const { return libraries_; }
  std::size_t function_count() const { return by_name_.size(); }
  // In any case. Null if there is none.
  const Script* find(std::string_view name);

  // All or nothing.
  Status load(std::span<const std::string> sources, Policy policy);
  bool remove(std::string_view name);

  // redis.register_function().
  static int register_function(lua_State* state);

  Interpreter interpreter;

 private:
  Status compile(Library& library);
  Status check_clashes(const Libraries& incoming, Policy policy);
  void release(const Library& library);

  Libraries libraries_;
  NameMap<const Script*> by_name_;  // In lower case.
};

}  // namespace winnow
