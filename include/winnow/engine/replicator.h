#pragma once

#include <optional>
#include <string_view>

#include "winnow/persistence/stream_position.h"

namespace winnow {

// What the engine needs from replication.
class Replicator : Pinned {
 public:
  virtual ~Replicator() = default;

  // Once the data is loaded, with the position that it was stored with.
  virtual void start(const std::optional<StreamPosition>& stored) = 0;
  // Call at every turn of the loop. Returns whether it has more to do at once.
  virtual bool advance() = 0;

  // Nothing while no history is kept.
  virtual std::optional<StreamPosition> position() const = 0;
  // Asks them too.
  virtual bool are_replicas_caught_up() = 0;
};

// What the server's role means for commands. The replicator keeps it up to date.
struct Standing {
  bool is_replica = false;
  bool is_failing_over = false;
  // Errors, or empty: for writes, and for every command that needs the data to be current.
  std::string_view write_refusal;
  std::string_view stale_refusal;
};

}  // namespace winnow
