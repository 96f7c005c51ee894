#pragma once

#include "winnow/engine/client.h"
#include "winnow/engine/user.h"
#include "winnow/keyspace/database.h"
#include "winnow/persistence/replay.h"

namespace winnow {

class Engine;

// Runs commands from a file through the same handlers as clients' commands. Any error is a failure, since each of
// them once succeeded.
class Replayer final : public CommandSink {
 public:
  explicit Replayer(Engine& engine);

  void expect(std::span<const Command> commands) override;
  Status apply(Command words) override;

 private:
  struct Expected {
    KnownCommand* command;
    const Key* key;
  };

  KnownCommand* resolve(Words words) const;
  Status run(KnownCommand& command, Command words, const Key& key);

  Engine& engine_;
  User user_;
  Client client_;
  std::vector<Expected> expected_;
  std::vector<Key> keys_;
  std::size_t next_ = 0;
};

}  // namespace winnow
