#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace winnow {

// What makes a key the next to go.
enum class Ranking : std::uint8_t {
  None,
  LeastRecentlyUsed,
  LeastRecentlyModified,
  LeastFrequentlyUsed,
  Adaptive,
  NearestDeadline,
  Random,
};

struct Policy {
  std::string_view name;
  Ranking ranking;
  bool needs_deadline;

  bool operator==(const Policy&) const = default;
};

inline constexpr Policy kNoEviction{"noeviction", Ranking::None, false};

// In the order in which Redis's error message lists them, and then Winnow's own.
inline constexpr Policy kPolicies[] = {
    {"volatile-lru", Ranking::LeastRecentlyUsed, true},
    {"volatile-lfu", Ranking::LeastFrequentlyUsed, true},
    {"volatile-random", Ranking::Random, true},
    {"volatile-ttl", Ranking::NearestDeadline, true},
    {"volatile-lrm", Ranking::LeastRecentlyModified, true},
    {"allkeys-lru", Ranking::LeastRecentlyUsed, false},
    {"allkeys-lfu", Ranking::LeastFrequentlyUsed, false},
    {"allkeys-random", Ranking::Random, false},
    {"allkeys-lrm", Ranking::LeastRecentlyModified, false},
    kNoEviction,
    {"volatile-adaptive", Ranking::Adaptive, true},
    {"allkeys-adaptive", Ranking::Adaptive, false},
};

struct EvictionSettings {
  std::uint64_t maxmemory = 0;
  Policy policy = kNoEviction;
  int samples = 5;
  int lfu_log_factor = 10;
  int lfu_decay_minutes = 1;
  int headroom_percent = 0;
  std::vector<std::string> protected_prefixes;

  bool protects(std::string_view key) const {
    return std::ranges::any_of(protected_prefixes, [&](const std::string& prefix) { return key.starts_with(prefix); });
  }
};

}  // namespace winnow
