#pragma once

#include <set>

#include "winnow/engine/clients.h"
#include "winnow/engine/command.h"
#include "winnow/keyspace/keyspace.h"

namespace winnow {

// CLIENT PAUSE. While it lasts, no key is written, expired or evicted.
class Pause : Pinned {
 public:
  enum class Scope : std::uint8_t { Nothing, Writes, Everything };

  Pause(Clients& clients, Keyspace& keyspace) : clients_(clients), keyspace_(keyspace) {}

  // Never shortens or narrows a pause.
  void begin(Scope scope, Nanos deadline) {
    deadline_ = is_on() ? std::max(deadline_, deadline) : deadline;
    scope_ = std::max(scope_, scope);
    keyspace_.set_frozen(Freeze::Pause, true);
  }

  void end() {
    scope_ = Scope::Nothing;
    deadline_ = kNever;
    keyspace_.set_frozen(Freeze::Pause, false);
    wake_held();
  }

  // For a client that waits for another reason than a pause. Once woken, each asks again.
  void hold(const Client& client) { held_.insert(client.id); }
  void wake_held() {
    for (const std::int64_t id : std::exchange(held_, {})) clients_.wake(*clients_.find(id));
  }

  // If it does, the client is woken when the pause ends.
  bool holds_back(const Client& client, Flag flags) {
    const bool holds = scope_ == Scope::Everything || (is_on() && has(flags, Flag::Write | Flag::MayReplicate));
    if (holds) hold(client);
    return holds;
  }
  void forget(const Client& client) { held_.erase(client.id); }

  bool is_on() const { return scope_ != Scope::Nothing; }
  Nanos deadline() const { return deadline_; }
  std::size_t held_count() const { return held_.size(); }

 private:
  Clients& clients_;
  Keyspace& keyspace_;
  Scope scope_ = Scope::Nothing;
  Nanos deadline_ = kNever;
  std::set<std::int64_t> held_;
};

}  // namespace winnow
