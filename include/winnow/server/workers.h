#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "winnow/base/descriptor.h"
#include "winnow/base/worker.h"

namespace winnow {

// Makes workers that are threads, and brings their sequels back to the loop.
class Workers : Pinned {
 public:
  Workers();

  // Its thread starts with its first task.
  std::unique_ptr<Worker> make();

  // To be watched by edge-triggered epoll, and never read. It has an event after any_finished() becomes true.
  int descriptor() const { return bell_.get(); }
  bool any_finished() const { return any_finished_.load(std::memory_order_acquire); }
  void run_sequels();

 private:
  class Thread;

  struct Finished {
    std::weak_ptr<void> worker;
    Worker::Sequel sequel;
    Status outcome;
  };

  void report(Finished finished);

  Descriptor bell_;
  std::mutex mutex_;
  std::vector<Finished> finished_;
  std::atomic<bool> any_finished_ = false;
};

}  // namespace winnow
