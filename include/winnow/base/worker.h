#pragma once

#include <functional>
#include <memory>
#include <optional>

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

// The result of one task, for work that looks at every turn of the loop. It may be dropped before it is ready.
template <typename T>
class Awaited {
 public:
  Awaited(Worker& worker, std::function<Result<T>()> task) {
    worker.post(
        [state = state_, task = std::move(task)] {
          state->result.emplace(task());
          return Status();
        },
        [state = state_](const Status& /*ran*/) { state->is_ready = true; });
  }

  bool is_ready() const { return state_->is_ready; }
  Result<T>& result() const { return *state_->result; }

 private:
  struct State {
    std::optional<Result<T>> result;
    bool is_ready = false;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace winnow
