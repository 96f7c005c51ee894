#pragma once

#include <functional>
#include <memory>

#include "winnow/base/descriptor.h"
#include "winnow/commands/web.h"

struct MHD_Daemon;

namespace winnow {

// HTTP by libmicrohttpd, on the loop's own thread. It never waits for a client.
class WebServer : Pinned {
 public:
  explicit WebServer(Engine& engine);

  bool is_running() const { return daemon_ != nullptr; }
  // Becomes readable when run() has work.
  int descriptor() const;

  void add(Descriptor connection);
  // Call at every turn of the loop, with whether the descriptor has had an event.
  void run(bool has_event);

 private:
  Engine& engine_;
  std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_;
  Nanos next_run_ = kNever;
};

}  // namespace winnow
