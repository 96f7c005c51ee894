#include "winnow/engine/key_specs.h"

#include <algorithm>

#include "winnow/base/numbers.h"
#include "winnow/base/text.h"

namespace winnow {

namespace {

// The index of the word after the keyword, or 0. It steps over other options' values as the handlers do, so that a
// value that looks like the keyword cannot hide a key from the ACL.
std::size_t index_after_keyword(const KeySpec& spec, Words words) {
  constexpr std::pair<std::string_view, std::size_t> kFreeTextOptions[] = {
      {"BY", 1}, {"GET", 1}, {"STORE", 1}, {"STOREDIST", 1}, {"GROUP", 2}, {"AUTH", 1}, {"AUTH2", 2}};
  std::size_t found = 0;
  for (auto at = static_cast<std::size_t>(spec.search_from); at + 1 < words.size(); ++at) {
    if (equals_ignoring_case(words[at], spec.keyword)) found = at + 1;
    if (found != 0 && spec.last == -1) break;
    const auto is_this = [&](const auto& option) { return equals_ignoring_case(words[at], option.first); };
    if (const auto* option = std::ranges::find_if(kFreeTextOptions, is_this); option != std::end(kFreeTextOptions))
      at += option->second;
  }
  return found;
}

}  // namespace

std::vector<std::string_view> flag_names(Access access) {
  switch (access) {
    case Access::Inspect: return {"RO"};
    case Access::Read: return {"RO", "access"};
    case Access::Insert: return {"RW", "insert"};
    case Access::Update: return {"RW", "update"};
    case Access::Modify: return {"RW", "access", "update"};
    case Access::Trim: return {"RW", "delete"};
    case Access::Take: return {"RW", "access", "delete"};
    case Access::Create: return {"OW", "insert"};
    case Access::Overwrite: return {"OW", "update"};

    case Access::Remove: break;
  }
  return {"RM", "delete"};
}

std::optional<std::vector<KeyUse>> find_keys(const KeySpecs& specs, Words words) {
  const std::int64_t word_count = std::ssize(words);
  std::vector<KeyUse> keys;
  for (KeySpec spec : specs.all()) {
    if (!spec.keyword.empty()) {
      spec.first = static_cast<int>(index_after_keyword(spec, words));
      if (spec.first == 0) continue;
      if (spec.replaces_others) keys.clear();
    }
    if (spec.first >= word_count && spec.last == -1) continue;
    if (spec.first >= word_count) return std::nullopt;
    std::int64_t last = spec.last < 0 ? word_count + spec.last : spec.first + spec.last;
    if (spec.takes_half) last = spec.first + (word_count - spec.first) / 2 - 1;
    if (spec.counted) {
      const std::optional<std::int64_t> count = parse_integer(words[static_cast<std::size_t>(spec.first)]);
      if (!count || *count < 0 || *count > word_count) return std::nullopt;
      last = spec.first_key() + (*count - 1) * spec.step;
    }
    if (last >= word_count) return std::nullopt;
    for (std::int64_t at = spec.first_key(); at <= last; at += spec.step) {
      keys.push_back({static_cast<std::size_t>(at), spec.narrowed != nullptr ? spec.narrowed(words) : spec.access});
    }
  }
  return keys;
}

}  // namespace winnow
