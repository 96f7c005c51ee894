#include "winnow/scripting/script_cache.h"

#include "winnow/base/digests.h"
#include "winnow/scripting/scripting.h"

namespace winnow {

const Script* ScriptCache::use(Cached& cached) {
  if (cached.place) evictable_.splice(evictable_.end(), evictable_, *cached.place);
  return &cached.script;
}

const Script* ScriptCache::find(std::string_view sha) {
  constexpr std::size_t kShaDigits = 40;
  Cached* cached = by_sha_.get(sha);
  if (cached == nullptr && sha.size() == kShaDigits) cached = by_sha_.get(lowercase(sha));
  return cached == nullptr ? nullptr : use(*cached);
}

Result<const Script*> ScriptCache::load(std::string_view source, bool is_kept) {
  constexpr std::size_t kMostEvictable = 500;
  constexpr std::size_t kMostEvictableBytes = 32 * kMiB;
  if (const auto known = by_source_.find(source); known != by_source_.end()) {
    Cached& cached = *known->second;
    if (is_kept && cached.place) {
      evictable_.erase(*std::exchange(cached.place, std::nullopt));
      evictable_bytes_ -= source.size();
    }
    return use(cached);
  }

  Result<ScriptFlag> flags = parse_script_flags(source);
  if (!flags) return flags.error();
  Script script{sha1_of(source), *flags};
  if (by_sha_.contains(script.name)) return ErrorText{"ERR another script has the same SHA-1"};
  const auto failure = interpreter.protect([&](lua_State* state) {
    if (!Interpreter::compile(state, without_shebang(source), "@user_script")) {
      Interpreter::raise_error(state,
                               fmt::format("ERR Error compiling script (new function): {}", lua::text_at(state, -1)));
    }
    script.reference = luaL_ref(state, LUA_REGISTRYINDEX);
  });
  if (failure) return ErrorText{failure->message};

  while (!is_kept && (evictable_.size() >= kMostEvictable || evictable_bytes_ > kMostEvictableBytes)) evict_oldest();
  Cached& cached = by_sha_.get_or_add(script.name);
  cached = {std::move(script), std::string(source)};
  by_source_.emplace(cached.source, &cached);
  source_bytes_ += source.size();
  if (!is_kept) {
    cached.place = evictable_.insert(evictable_.end(), &cached);
    evictable_bytes_ += source.size();
  }
  return &cached.script;
}

void ScriptCache::evict_oldest() {
  const Cached& oldest = *evictable_.front();
  evictable_.pop_front();
  interpreter.release(oldest.script.reference);
  by_source_.erase(oldest.source);
  source_bytes_ -= oldest.source.size();
  evictable_bytes_ -= oldest.source.size();
  by_sha_.remove(oldest.script.name);
  ++interpreter.owner().engine().stats.evicted_scripts;
}

}  // namespace winnow
