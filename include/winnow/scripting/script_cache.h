#pragma once

#include <list>

#include "winnow/engine/name_map.h"
#include "winnow/scripting/interpreter.h"
#include "winnow/scripting/script_flags.h"

namespace winnow {

// Something that EVAL or FCALL can run.
struct Script {
  std::string name;  // Its SHA-1, or the function's.
  ScriptFlag flags = ScriptFlag::None;
  int reference = LUA_NOREF;
  std::optional<std::string> description;
};

// The compiled bodies of EVAL and SCRIPT LOAD. Of those that only EVAL has seen, the latest few hundred are kept.
class ScriptCache : Pinned {
 public:
  ScriptCache(Scripting& owner, const ScriptSettings& settings, const ValueContext& context)
      : interpreter(owner, settings, context.salts.next()),
        by_sha_(context.hasher),
        by_source_(0, NameHash{&context.hasher}) {}

  // Null if there is none.
  const Script* find(std::string_view sha);
  Result<const Script*> load(std::string_view source, bool is_kept);

  std::size_t size() const { return by_sha_.size(); }
  std::size_t source_bytes() const { return source_bytes_; }

  Interpreter interpreter;

 private:
  struct Cached {
    Script script;
    std::string source;
    std::optional<std::list<Cached*>::iterator> place;  // Among the evictable.
  };

  const Script* use(Cached& cached);
  void evict_oldest();

  NameMap<Cached> by_sha_;
  // Spares EVAL the SHA-1 of a body that it has seen.
  std::unordered_map<std::string_view, Cached*, NameHash> by_source_;
  std::list<Cached*> evictable_;  // The oldest first.
  std::size_t source_bytes_ = 0;
  std::size_t evictable_bytes_ = 0;
};

}  // namespace winnow
