#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "winnow/base/flags.h"
#include "winnow/base/status.h"
#include "winnow/engine/key_specs.h"

namespace winnow {

class Call;

// How many words a command takes, its name included.
struct Arity {
  int words = 0;  // As in Redis, negative means at least that many.

  constexpr bool accepts(std::size_t count) const {
    return words < 0 ? std::cmp_greater_equal(count, -words) : std::cmp_equal(count, words);
  }
};
constexpr Arity exactly(int words) { return {words}; }
constexpr Arity at_least(int words) { return {-words}; }

// In the order of kFlagNames.
enum class Flag : std::uint32_t {
  None = 0,
  Write = 1 << 0,
  ReadOnly = 1 << 1,
  DenyOom = 1 << 2,  // May take memory, so room is made first.
  Admin = 1 << 3,
  PubSub = 1 << 4,
  NoScript = 1 << 5,
  Blocking = 1 << 6,
  Loading = 1 << 7,
  Stale = 1 << 8,
  SkipSlowlog = 1 << 9,
  Fast = 1 << 10,
  NoAuth = 1 << 11,
  NoMulti = 1 << 12,
  AllowBusy = 1 << 13,
  // COMMAND does not show the rest.
  Brief = 1 << 14,            // Not called fast by Redis, but as quick whenever its request and reply are small.
  MayReplicate = 1 << 15,     // Not a write, but paused like one.
  WhileSubscribed = 1 << 16,  // Allowed to a subscriber that speaks RESP2.
  NotQueued = 1 << 17,        // Runs at once even after MULTI.
  RunsScript = 1 << 18,
  FollowsPatterns = 1 << 19,  // Reads keys that none of its words name.
};
template <>
inline constexpr bool kIsFlags<Flag> = true;
inline constexpr std::string_view kFlagNames[] = {"write",    "readonly", "denyoom",  "admin",     "pubsub",
                                                  "noscript", "blocking", "loading",  "stale",     "skip_slowlog",
                                                  "fast",     "no_auth",  "no_multi", "allow_busy"};

// Runs whether or not the data is there.
inline constexpr Flag kAnyTime = Flag::Loading | Flag::Stale;

// In the order of kAclNames.
enum class Acl : std::uint32_t {
  None = 0,
  Keyspace = 1 << 0,
  Read = 1 << 1,
  Write = 1 << 2,
  Set = 1 << 3,
  SortedSet = 1 << 4,
  List = 1 << 5,
  Hash = 1 << 6,
  String = 1 << 7,
  Bitmap = 1 << 8,
  HyperLogLog = 1 << 9,
  Geo = 1 << 10,
  Stream = 1 << 11,
  PubSub = 1 << 12,
  Admin = 1 << 13,
  Fast = 1 << 14,
  Slow = 1 << 15,
  Blocking = 1 << 16,
  Dangerous = 1 << 17,
  Connection = 1 << 18,
  Transaction = 1 << 19,
  Scripting = 1 << 20,
};
template <>
inline constexpr bool kIsFlags<Acl> = true;
inline constexpr std::string_view kAclNames[] = {
    "@keyspace", "@read",   "@write",       "@set",       "@sortedset",  "@list",        "@hash",
    "@string",   "@bitmap", "@hyperloglog", "@geo",       "@stream",     "@pubsub",      "@admin",
    "@fast",     "@slow",   "@blocking",    "@dangerous", "@connection", "@transaction", "@scripting"};

// `name` is in lower case, with its "@".
constexpr std::optional<Acl> find_category(std::string_view name) {
  for (std::size_t bit = 0; bit < std::size(kAclNames); ++bit) {
    if (kAclNames[bit] == name) return static_cast<Acl>(1U << bit);
  }
  return std::nullopt;
}

// Which of a command's arguments are channels.
enum class Channels : std::uint8_t { None, First, All, Patterns };

// Everything about one command. Dispatch, COMMAND, HELP and the manual all read this record.
struct Command {
  std::string_view name;  // A subcommand's is "parent|child".
  Arity arity;
  Flag flags = Flag::None;
  Acl acl = Acl::None;  // Without the categories that follow from the flags.
  KeySpecs keys;
  // The word that names a field or member of the first key, for prefetching. Negative counts from the end.
  int element = 0;
  Channels channels = Channels::None;
  Status (*run)(Call& call) = nullptr;
  // The memory that the command may take, if that can be much more than the size of its request.
  std::size_t (*growth)(Call& call) = nullptr;
  // Whether this call is known to write nothing, although others of the command may.
  bool (*only_reads)(const Call& call) = nullptr;
  // The arguments: [optional], (grouped), this|that, repeated..., and TOKENS in capitals.
  std::string_view syntax;
  std::string_view summary;

  constexpr Command renamed(std::string_view other_name, std::string_view other_summary) const {
    Command other = *this;
    other.name = other_name;
    other.summary = other_summary;
    return other;
  }

  // A command that differs from this one only in what it does.
  constexpr Command sibling(std::string_view other_name, Status (*other_run)(Call&),
                            std::string_view other_summary) const {
    Command other = renamed(other_name, other_summary);
    other.run = other_run;
    return other;
  }

  constexpr Command with_syntax(std::string_view other_syntax) const {
    Command other = *this;
    other.syntax = other_syntax;
    return other;
  }

  constexpr Acl categories() const {
    const auto given = [&](Flag flag, Acl category) { return has(flags, flag) ? category : Acl::None; };
    return acl | given(Flag::Write, Acl::Write) |
           (has(flags, Flag::RunsScript) ? Acl::None : given(Flag::ReadOnly, Acl::Read)) |
           given(Flag::Admin, Acl::Admin | Acl::Dangerous) | given(Flag::PubSub, Acl::PubSub) |
           given(Flag::Blocking, Acl::Blocking) | (has(flags, Flag::Fast) ? Acl::Fast : Acl::Slow);
  }
};

// The commands of one file. A parent comes before its subcommands.
struct Family {
  std::string_view group;
  std::vector<Command> commands;
};

}  // namespace winnow
