#pragma once

#include "winnow/engine/key_specs.h"
#include "winnow/engine/pushes.h"

namespace winnow {

// The clients that have run MONITOR.
class Monitors : Pinned {
 public:
  Monitors(Pushes& pushes, const Clock& clock) : pushes_(pushes), clock_(clock) {}

  void add(Client& client) {
    if (!std::exchange(client.is_monitor, true)) monitors_.push_back(&client);
  }
  void forget(Client& client) {
    if (std::exchange(client.is_monitor, false)) std::erase(monitors_, &client);
  }

  bool any() const { return !monitors_.empty(); }
  void show(const Client& caller, Words words);

 private:
  Pushes& pushes_;
  const Clock& clock_;
  std::vector<Client*> monitors_;
};

}  // namespace winnow
