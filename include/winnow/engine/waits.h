#pragma once

#include <map>
#include <utility>

#include "winnow/engine/clients.h"

namespace winnow {

// The clients whose last command has yet to be answered. They run nothing else until it is.
class Waits : Pinned {
 public:
  explicit Waits(Clients& clients) : clients_(clients) {}

  void begin(Client& client, Wait wait);
  // Writes the reply and lets the client go on.
  void finish(Client& client);
  void forget(Client& client);

  void finish_due(Nanos now) {
    while (next_deadline() <= now) finish(*by_deadline_.begin()->second);
  }
  void memory_freed() {
    while (!for_memory_.empty()) finish(*for_memory_.begin()->second);
  }

  Nanos next_deadline() const { return by_deadline_.empty() ? kNever : by_deadline_.begin()->first.first; }
  std::size_t size() const { return by_deadline_.size(); }

 private:
  Clients& clients_;
  std::map<std::pair<Nanos, std::int64_t>, Client*> by_deadline_;  // All of them; the id breaks ties.
  std::map<std::int64_t, Client*> for_memory_;
};

}  // namespace winnow
