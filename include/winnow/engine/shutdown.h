#pragma once

#include <optional>

#include "winnow/base/clock.h"
#include "winnow/base/steps.h"
#include "winnow/config/settings.h"

namespace winnow {

class Engine;

// Stopping the server: writers wait and reads go on while the last data goes to the disk. If that fails, the server
// stays up.
class Shutdown : Pinned {
 public:
  explicit Shutdown(Engine& engine) : engine_(engine) {}

  // Replaces one that is under way.
  void begin(const ShutdownOptions& options);
  void abort();
  void advance();

  bool is_on() const { return steps_.has_value() || has_stopped_; }
  // Whether a long script is to be cut off. If it has written, the server can then no longer stay up.
  bool cuts_off_script(bool has_written);

 private:
  Steps run();
  void end();

  Engine& engine_;
  std::optional<Steps> steps_;
  bool saves_ = false;
  bool is_forced_ = false;
  bool skips_replicas_ = false;
  bool is_final_ = false;
  bool has_stopped_ = false;
};

}  // namespace winnow
