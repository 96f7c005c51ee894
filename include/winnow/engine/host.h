#pragma once

#include "winnow/config/settings.h"

namespace winnow {

// What the engine needs from the process that it runs in.
class Host : Pinned {
 public:
  virtual ~Host() = default;

  struct Refusal {
    std::string_view setting;
    std::string cause;
  };

  // Brings listeners and limits in line with `next`, which it may complete. After a refusal all is as it was.
  virtual std::optional<Refusal> apply(const Settings& current, Settings& next) = 0;
  virtual void shut_down() = 0;
  // During a long script: admits new clients and lets links notice their events, but serves nobody.
  // Returns false if the server is stopping.
  virtual bool poll() = 0;
};

}  // namespace winnow
