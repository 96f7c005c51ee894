#pragma once

#include <map>
#include <string>

#include "winnow/base/clock.h"
#include "winnow/memory/account_allocator.h"
#include "winnow/values/id_tree.h"

namespace winnow {

using OwnedText = std::basic_string<char, std::char_traits<char>, AccountAllocator<char>>;

// std::pair asks whether its members can be made from {}, and Clang cannot compile that question for OwnedText.
struct OwnedName : OwnedText {
  OwnedName(std::string_view name, Account& account) : OwnedText(name, AccountAllocator<char>(account)) {}
};

// Things in order of their names, which stay at one address.
template <typename T>
using ByName = std::map<OwnedName, T, std::less<>, AccountAllocator<std::pair<const OwnedName, T>>>;

// The thing of that name, made from the account if it is new.
template <typename T>
T& find_or_add(ByName<T>& things, std::string_view name, Account& account) {
  if (const auto found = things.find(name); found != things.end()) return found->second;
  auto& [owned_name, thing] = *things.try_emplace(OwnedName(name, account), account).first;
  thing.name = owned_name;
  return thing;
}

template <typename Things>
auto* find_by_name(Things& things, std::string_view name) {
  const auto found = things.find(name);
  return found == things.end() ? nullptr : &found->second;
}

// Times are in server time.
struct Consumer {
  explicit Consumer(Account& account) : pending(account) {}

  std::string_view name;
  mutable Millis seen = 0;  // Like a key's last use, it changes without a write.
  std::optional<Millis> active;
  IdTree pending;  // Ids alone.
};

// An entry that was delivered and is not yet acknowledged.
struct Delivery {
  Consumer* owner;
  Millis time;
  std::int64_t count;

  bool operator==(const Delivery&) const = default;
  std::int64_t one_more() const { return count + (count < std::numeric_limits<std::int64_t>::max() ? 1 : 0); }
  static Delivery in(std::string_view bytes) { return load<Delivery>(bytes.data()); }
};

// Keeps the group's pending entries and each consumer's in step.
class ConsumerGroup {
 public:
  explicit ConsumerGroup(Account& account)
      : account_(account), pending_(account), consumers_(AccountAllocator<char>(account)) {}

  const IdTree& pending() const { return pending_; }
  const ByName<Consumer>& consumers() const { return consumers_; }
  std::optional<Delivery> delivery_of(StreamId id) const {
    const std::optional<std::string_view> bytes = pending_.find(id);
    return bytes ? std::optional(Delivery::in(*bytes)) : std::nullopt;
  }

  Consumer& consumer(std::string_view consumer_name) { return find_or_add(consumers_, consumer_name, account_); }
  // With its pending entries.
  void remove_consumer(std::string_view consumer_name);

  void deliver(StreamId id, const Delivery& delivery);
  // Returns whether it was pending.
  bool acknowledge(StreamId id);

  void copy_from(const ConsumerGroup& other);
  bool discard_some();

  std::string_view name;
  StreamId last_delivered;
  // How many of the entries ever added come up to last_delivered, if that is known.
  std::optional<std::int64_t> entries_read;

 private:
  Account& account_;
  IdTree pending_;
  ByName<Consumer> consumers_;
};

}  // namespace winnow
