#pragma once

#include <array>
#include <deque>
#include <vector>

#include "winnow/base/bytes.h"
#include "winnow/base/clock.h"
#include "winnow/base/histogram.h"
#include "winnow/base/text.h"
#include "winnow/engine/command.h"

namespace winnow {

struct CommandStats {
  std::uint64_t calls = 0;
  Nanos time = 0;
  Histogram latency;
  std::uint64_t rejected = 0;
  std::uint64_t failed = 0;
};

// A command in a running server.
struct KnownCommand : Command {
  std::string_view group;
  std::size_t id = 0;
  std::string called;         // Its name after any rename-command; empty if it was removed.
  std::size_t first_key = 0;  // The index of the word to prefetch, or 0.
  bool reads_collection = false;
  bool is_renamed = false;  // Also if its parent is.
  CommandStats stats;
  std::vector<KnownCommand*> subcommands;

  bool has_first_key(std::size_t word_count) const { return first_key != 0 && first_key < word_count; }
  // Without the parent's.
  std::string_view own_name() const { return name.substr(name.find('|') + 1); }
  KnownCommand* subcommand(std::string_view word) const;
};

class CommandTable : Pinned {
 public:
  static constexpr std::size_t kMostCommands = 512;

  explicit CommandTable(const std::vector<Family>& families);

  // An empty name removes the command.
  Status rename(std::string_view old_name, std::string_view new_name);

  // A top-level command, in any case. Null if there is none.
  KnownCommand* find(std::string_view name) const {
    const std::uint64_t print = fingerprint(name);
    for (std::size_t at = slot_of(print);; at = (at + 1) % kSlots) {
      const Slot& slot = slots_[at];
      if (slot.print == print && slot.length == name.size() &&
          (slot.print_is_proof || equals_ignoring_case(name, slot.command->called))) [[likely]] {
        return slot.command;
      }
      if (slot.command == nullptr) return nullptr;
    }
  }

  // The command or subcommand that the words ask for. Null if there is none.
  KnownCommand* resolve(Words words) const {
    KnownCommand* command = find(words[0]);
    if (command == nullptr || command->subcommands.empty() || words.size() == 1) [[likely]]
      return command;
    return command->subcommand(words[1]);
  }

  // By its original name, which may be "parent|child".
  const KnownCommand* find_by_full_name(std::string_view name) const;

  const std::vector<KnownCommand*>& top_level() const { return top_level_; }
  std::deque<KnownCommand>& all() { return commands_; }
  const std::deque<KnownCommand>& all() const { return commands_; }

 private:
  static constexpr std::size_t kSlots = 1024;

  struct Slot {
    std::uint64_t print = 0;
    KnownCommand* command = nullptr;
    std::uint32_t length = 0;
    bool print_is_proof = false;  // True for up to eight letters.
  };

  // The name's first and last four bytes, with the bit that tells the two cases apart set.
  static std::uint64_t fingerprint(std::string_view name) {
    constexpr std::uint64_t kCaseBits = 0x2020202020202020;
    const char* start = name.data();
    if (name.size() >= 4) {
      return load<std::uint32_t>(start) | std::uint64_t{load<std::uint32_t>(start + name.size() - 4)} << 32 | kCaseBits;
    }
    if (name.size() < 2) return kCaseBits;
    return load<std::uint16_t>(start) | std::uint64_t{load<std::uint16_t>(start + name.size() - 2)} << 16 | kCaseBits;
  }
  static std::size_t slot_of(std::uint64_t print) { return multiply_high(print * kGoldenRatio, kSlots); }

  void add(const Command& command, std::string_view group);
  void give_slot(KnownCommand& known);

  std::array<Slot, kSlots> slots_{};
  std::deque<KnownCommand> commands_;
  std::vector<KnownCommand*> top_level_;
};

}  // namespace winnow
