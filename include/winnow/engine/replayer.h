#pragma once

#include "winnow/engine/client.h"
#include "winnow/engine/user.h"
#include "winnow/keyspace/database.h"
#include "winnow/persistence/replay.h"

namespace winnow {

class Engine;

// Runs commands from a file or a primary through the same handlers as clients' commands. Any error is a failure, since
// each of them once succeeded.
class Replayer final : public CommandSink {
 public:
  explicit Replayer(Engine& engine);

  bool expect(std::span<const CommandWords> commands) override;
  Status apply(CommandWords words) override;

  int database() const { return client_.database; }
  Status select(int database);

  bool is_acknowledgement_wanted = false;

 private:
  struct Expected {
    KnownCommand* command;
    const Key* key;
    CommandWords words;
  };

  KnownCommand* resolve(Words words) const;
  bool is_clear_of_snapshot();
  Status check(const KnownCommand* command, Words words) const;
  Status begin_transaction();
  void end_transaction();
  Status run(KnownCommand& command, CommandWords words, const Key& key);

  Engine& engine_;
  User user_;
  Client client_;
  std::vector<Expected> expected_;
  std::vector<Key> keys_;
  std::size_t next_ = 0;
  bool is_in_transaction_ = false;
};

}  // namespace winnow
