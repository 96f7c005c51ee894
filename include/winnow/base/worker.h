#pragma once

#include <functional>

#include "winnow/base/pinned.h"
#include "winnow/base/status.h"

namespace winnow {

// A background thread for disk work, which never touches the keyspace.
class Worker : Pinned {
 public:
  using Task = std::function<Status()>;
  using Sequel = std::function<void(Status)>;

  // Tasks that have not run by then may never run.
  virtual ~Worker() = default;

  // Tasks run in order. Each one's sequel then runs on the loop, between commands, unless the worker has gone.
  virtual void post(Task task, Sequel sequel) = 0;
};

}  // namespace winnow
