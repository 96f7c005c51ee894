#pragma once

#include <optional>
#include <span>
#include <vector>

#include "winnow/base/pinned.h"
#include "winnow/base/status.h"
#include "winnow/resp/request_parser.h"

namespace winnow {

// Runs commands that have run before, with no checks of rights or memory.
class CommandSink : Pinned {
 public:
  using CommandWords = std::span<std::string_view>;

  virtual ~CommandSink() = default;

  // Says that these come next, in this order. If it returns false, they have to be offered again later.
  virtual bool expect(std::span<const CommandWords> commands) = 0;
  virtual Status apply(CommandWords command) = 0;
};

// Feeds a sink from a stream of commands in RESP, and never begins a transaction whose end has not arrived.
class Replay {
 public:
  struct Progress {
    std::size_t bytes = 0;  // Of the input, which were applied. With a failure, where it is.
    Status status;
    bool is_put_off = false;
  };

  explicit Replay(CommandSink& sink) : sink_(sink) {}

  // Applies a batch from the front of `input`, or nothing if no whole command or transaction is there. The next
  // input must start with the rest of this one.
  Progress apply_some(std::string_view input);

  // Empty if a command has followed it.
  const std::string& last_comment() const { return last_comment_; }
  // After a call that applied nothing: where the command starts that is not whole.
  std::size_t scanned() const { return position_.offset; }
  // Whether bytes that seem to be cut short end in whole commands, as they do if a length in them was damaged.
  static bool ends_in_whole_commands(std::string_view bytes);

 private:
  struct Parsed {
    std::size_t start;
    std::size_t first_word;
    std::size_t word_count;
  };

  // How far the look at an unfinished command or transaction got, so that its bytes are read at most twice.
  struct Position {
    std::size_t offset = 0;
    PartialRequest partial;
    bool is_in_transaction = false;
  };

  Progress parse_batch(std::string_view input);

  CommandSink& sink_;
  Position position_;
  std::string last_comment_;
  ParsedWords words_;
  std::vector<Parsed> parsed_;
  std::vector<CommandSink::CommandWords> commands_;
};

}  // namespace winnow
