#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <string>

#include "winnow/base/byte_buffer.h"
#include "winnow/base/clock.h"
#include "winnow/engine/link.h"
#include "winnow/resp/reply.h"
#include "winnow/resp/request_parser.h"

namespace winnow {

struct KnownCommand;

inline constexpr Nanos kNever = std::numeric_limits<Nanos>::max();

// Why a client's commands stopped running for now.
enum class Progress : std::uint8_t {
  NeedsInput,
  Yielded,     // Others get a turn first.
  Backlogged,  // Its replies have to be read first.
  OverBudget,  // Other clients' buffers have to shrink first.
  Stopped,     // Its state is not Running.
};

// A command that has run but whose reply is not due yet.
struct Wait {
  enum class For : std::uint8_t { FreedMemory, Replicas };

  For reason;
  Nanos deadline = kNever;
  std::function<Done(Reply)> reply;
};

// Everything that the server knows about one connection.
struct Client : Pinned {
  enum class State : std::uint8_t {
    Running,
    Waiting,
    Leaving,  // Is closed once its replies are sent.
    Killed,   // Is closed at the next safe point.
  };
  enum class Replies : std::uint8_t { On, Off, SkipNext, SkipThis };

  Reply reply() { return {output, protocol}; }
  bool is_closing() const { return state == State::Leaving || state == State::Killed; }

  // What every request touches comes first.
  std::unique_ptr<Link> link;
  ByteBuffer input;
  ByteBuffer output;
  PartialRequest partial;
  State state = State::Running;
  Progress progress = Progress::NeedsInput;
  Protocol protocol = Protocol::Resp2;
  Replies replies = Replies::On;
  bool authenticated = false;
  bool no_touch = false;
  bool no_evict = false;
  bool woken = false;
  bool awaits_budget = false;
  bool input_ended = false;
  bool output_ended = false;
  int database = 0;
  std::size_t held = 0;  // Its buffers' bytes, as last counted toward the budget.
  const KnownCommand* last_command = nullptr;
  Nanos last_active = 0;
  std::uint64_t commands = 0;
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;

  std::int64_t id = 0;
  Nanos created = 0;
  Nanos over_soft_limit_since = kNever;
  std::unique_ptr<Wait> wait;
  Peer peer;
  std::string name;
  std::string library_name;
  std::string library_version;
};

}  // namespace winnow
