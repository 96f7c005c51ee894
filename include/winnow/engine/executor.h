#pragma once

#include "winnow/engine/call.h"
#include "winnow/engine/transaction.h"
#include "winnow/eviction/evictor.h"

namespace winnow {

// Runs one command with all that goes with it, whether it comes from a client's input, a transaction or a wait.
class Executor : Pinned {
 public:
  Executor(Engine& engine, Keyspace& keyspace, Journal& journal)
      : engine_(engine), journal_(journal), changes_(keyspace) {}

  ChangeSet& changes() { return changes_; }

  // The most memory that the call may take, given the size of its request.
  static std::size_t memory_needed(Call& call, std::size_t request_size) {
    const Command& command = call.command();
    const std::size_t given = has(command.flags, Flag::DenyOom) ? request_size : 0;
    return command.growth == nullptr ? given : std::max(given, command.growth(call));
  }

  // False if the call could edit a big value that a snapshot has yet to write, which would mean writing all of it at
  // once. Each time, that value comes nearer to being written.
  static bool is_clear_of_snapshot(const Call& call);

  // Runs the handler, turns its failure into the reply and settles its changes.
  void run(Call& call, KnownCommand& command);
  // The same for a step of another command. Time stands still, and nothing blocks or is evicted.
  // Takes the clock's reading at its start, and returns that at its end.
  Nanos run_inside(Client& client, KnownCommand& command, std::span<std::string_view> words, const Key& known,
                   Nanos start);
  // Ends a unit of the journal. After a write in the outermost, the client's replies wait for that.
  void end_unit(Client& client);
  // Puts this in the journal in place of the running command, if that has changed anything. See effects.h.
  void restate(const Client& client, Words words);

  // Does what waits for a whole reply: pushes, and the clients that were blocked on changed keys.
  void follow_up();

  // Answers a request that will not run. That dooms a transaction.
  void refuse(Client& client, KnownCommand* command, std::string_view message);
  void reply_error(Client& client, std::string_view message);

  // `last_words` are those of the last call; any before it were brief.
  void count(Client& client, KnownCommand& command, Words last_words, std::uint64_t calls, Nanos duration);

  void begin_transaction(Client& client);
  // Also ends the client's WATCHes.
  void end_transaction(Client& client);

 private:
  Status run_journaled(Call& call, KnownCommand& command);
  void journal_as_received(const Call& call, const KnownCommand& command);
  bool has_changed_data() const { return changes_.keyspace().requested_change_count() != changes_before_; }
  void show_to_onlookers(const Call& call);
  void serve_ready_keys();
  void run_again(Client& client);

  Engine& engine_;
  Journal& journal_;
  ChangeSet changes_;
  // Of the innermost running command, while the journal is on.
  std::uint64_t changes_before_ = 0;
  bool is_restated_ = false;
  bool unit_has_write_ = false;
  std::unique_ptr<Transaction> spare_transaction_;  // Keeps its memory for the next MULTI.
};

}  // namespace winnow
