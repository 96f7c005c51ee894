#pragma once

#include <initializer_list>

#include "winnow/engine/engine.h"

// A write enters the journal as it was received. One whose outcome depends on time, chance, waiting or a newer
// server restates its effect instead, after making it, in commands that Redis 7.2 has wherever there are any.

namespace winnow {

inline bool is_journaled(const Call& call) { return call.engine().persistence.journal.is_on(); }

// Each call adds a command. One without words adds none, but still keeps the received one out.
inline void restate(const Call& call, Words words) {
  if (is_journaled(call)) call.engine().executor.restate(call.client(), words);
}
inline void restate(const Call& call, std::initializer_list<std::string_view> words) {
  restate(call, Words(words.begin(), words.size()));
}

// `start`, `items` and `end` as one command, or as several if there are many items, or as none.
void restate_for_each(const Call& call, std::initializer_list<std::string_view> start,
                      std::span<const std::string> items, std::initializer_list<std::string_view> end = {});

// These say what the key has become, which may be missing.
void restate_string(const Call& call, const WriteKey& key);
void restate_deadline(const Call& call, const WriteKey& key);

enum class FieldChange : std::uint8_t { OfDeadlines, OfValuesToo };
// The same for the fields of a hash that every `step`th word names.
void restate_fields(const Call& call, const WriteKey& key, Words names, std::size_t step, FieldChange change);

}  // namespace winnow
