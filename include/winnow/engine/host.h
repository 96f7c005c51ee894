#pragma once

#include <memory>

#include "winnow/base/worker.h"
#include "winnow/config/settings.h"
#include "winnow/engine/link.h"

namespace winnow {

struct Client;

struct Destination {
  Address address;
  bool uses_tls = false;

  bool operator==(const Destination&) const = default;
};

// What the engine needs from the process that it runs in.
class Host : Pinned {
 public:
  virtual ~Host() = default;

  // Brings listeners and limits in line with `next`, which it may complete. After a refusal all is as it was.
  virtual std::optional<SettingRefusal> apply(const Settings& current, Settings& next) = 0;
  // The data is there, or cannot be loaded, and then the server has to stop.
  virtual void loaded(Status outcome) = 0;
  virtual void shut_down() = 0;

  virtual std::unique_ptr<Worker> make_worker() = 0;

  // Gives a name's numeric address. It may take long, and any thread may call it.
  virtual Result<std::string> resolve(const std::string& name) = 0;
  // Begins to connect to a numeric address. A failure to do so shows later, as the link's end.
  virtual Result<std::unique_ptr<Link>> dial(const Destination& destination) = 0;
  // Lets a dialled link note its events, and end the loop's sleep, as a client's does.
  virtual Status watch(Client& client) = 0;
  // For one that is not watched. Stops the whole server until a dialled link is readable, or writable if that is
  // wanted. False after the timeout.
  virtual bool await(Link& link, bool wants_to_write, Millis timeout) = 0;
  // During a long script: admits new clients and lets links notice their events, but serves nobody.
  virtual void poll() = 0;
};

}  // namespace winnow
