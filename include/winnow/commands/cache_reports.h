#pragma once

#include "winnow/engine/engine.h"

// What the CACHE commands and the web pages share. A user is shown only names that it may read.

namespace winnow {

struct PrefixRow {
  std::string prefix;
  PrefixCounts::Counts counts;
};

std::vector<TopKey> visible_keys(std::vector<TopKey> keys, const User& user, std::size_t most);
// Those with the most bytes and traffic, the largest first.
std::vector<PrefixRow> visible_prefixes(Engine& engine, const User& user);

inline constexpr std::string_view kMissCauseNames[] = {"never_seen", "expired", "evicted", "deleted"};

inline std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

// Sentences of advice.
std::vector<std::string> diagnose(Engine& engine, const User& user);

}  // namespace winnow
