#pragma once

#include <cstdint>
#include <string_view>

namespace winnow {

// What happened to a key.
struct Event {
  enum class Effect : std::uint8_t {
    Changed,
    // Only a stream's groups or counters changed. As in Redis, that fails no WATCH and ends no client's caching.
    Bookkeeping,
    None,  // The event only remarks on another, or on a read.
  };

  std::string_view name;  // In keyspace notifications; empty if there is none.
  char kind = 0;          // Its letter in notify-keyspace-events.
  Effect effect = Effect::Changed;
};

// Those that are not particular to one command.
namespace events {

inline constexpr Event kDel{"del", 'g'};
inline constexpr Event kExpire{"expire", 'g'};
inline constexpr Event kPersist{"persist", 'g'};
inline constexpr Event kExpired{"expired", 'x'};
inline constexpr Event kEvicted{"evicted", 'e'};
inline constexpr Event kFieldsExpired{"hexpired", 'h'};
inline constexpr Event kSet{"set", '$'};

inline constexpr Event kNew{"new", 'n', Event::Effect::None};
inline constexpr Event kMiss{"keymiss", 'm', Event::Effect::None};
inline constexpr Event kOverwritten{"overwritten", 'o', Event::Effect::None};
inline constexpr Event kTypeChanged{"type_changed", 'c', Event::Effect::None};

inline constexpr Event kUnannounced{};
inline constexpr Event kUnannouncedBookkeeping{.effect = Event::Effect::Bookkeeping};

}  // namespace events
}  // namespace winnow
