#include "winnow/engine/key_specs.h"

#include "winnow/base/numbers.h"
#include "winnow/base/text.h"

namespace winnow {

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
      // The last of several keywords is the one that counts, unless keys and ids follow it.
      std::int64_t found = 0;
      for (std::int64_t at = spec.search_from; at + 1 < word_count && !(found != 0 && spec.takes_half); ++at) {
        if (equals_ignoring_case(words[static_cast<std::size_t>(at)], spec.keyword)) found = ++at;
      }
      if (found == 0) continue;
      spec.first = static_cast<int>(found);
    }
    if (spec.first >= word_count && spec.last == -1) continue;
    if (spec.first >= word_count) return std::nullopt;
    std::int64_t last = spec.last < 0 ? word_count + spec.last : spec.first + spec.last;
    if (spec.takes_half) last = spec.first + (word_count - spec.first) / 2 - 1;
    if (spec.counted) {
      const std::optional<std::int64_t> count = parse_integer(words[static_cast<std::size_t>(spec.first)]);
      if (!count || *count < 1 || *count > word_count) return std::nullopt;
      last = spec.first_key() + (*count - 1) * spec.step;
    }
    if (last >= word_count) return std::nullopt;
    for (std::int64_t at = spec.first_key(); at <= last; at += spec.step) {
      keys.push_back({static_cast<std::size_t>(at), spec.access});
    }
  }
  return keys;
}

}  // namespace winnow
