#include "winnow/server/workers.h"

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>

#include <sys/eventfd.h>

namespace winnow {

class Workers::Thread final : public Worker {
 public:
  explicit Thread(Workers& owner) : owner_(owner) {}

  void post(Task task, Sequel sequel) override {
    if (pool_ == nullptr) pool_ = std::make_shared<asio::thread_pool>(1);
    asio::post(*pool_, [&owner = owner_, alive = std::weak_ptr(pool_), task = std::move(task),
                        sequel = std::move(sequel)]() mutable { owner.report({alive, std::move(sequel), task()}); });
  }

 private:
  Workers& owner_;
  std::shared_ptr<asio::thread_pool> pool_;
};

Workers::Workers() : bell_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!bell_) throw std::system_error(errno, std::generic_category(), "eventfd");
}

std::unique_ptr<Worker> Workers::make() { return std::make_unique<Thread>(*this); }

void Workers::report(Finished finished) {
  {
    const std::scoped_lock lock(mutex_);
    finished_.push_back(std::move(finished));
    if (any_finished_.exchange(true)) return;
  }
  ::eventfd_write(bell_.get(), 1);
}

void Workers::run_sequels() {
  std::vector<Finished> taken;
  {
    const std::scoped_lock lock(mutex_);
    taken.swap(finished_);
    any_finished_ = false;
  }
  for (Finished& finished : taken) {
    if (!finished.worker.expired()) finished.sequel(std::move(finished.outcome));
  }
}

}  // namespace winnow
