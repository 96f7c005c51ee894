#pragma once

#include <string>

#include "winnow/keyspace/observers.h"

namespace winnow {

class Engine;

// Passes changes on to WATCH, blocked clients, tracking and keyspace notifications. It observes the keyspace only
// while one of them has a use for that.
class ChangeRelay final : public ChangeObserver {
 public:
  explicit ChangeRelay(Engine& engine) : engine_(engine) {}

  // Call when one of them may have gained a use.
  void start();
  // Call between commands.
  void stop_if_unused();

  void happened(int database, std::string_view key, const Event& event) override;
  void before_replacing(const Database& database, const Database* other) override;

 private:
  void notify(int database, std::string_view key, const Event& event);

  Engine& engine_;
  std::string channel_;
};

}  // namespace winnow
