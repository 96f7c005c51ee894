#pragma once

#include <coroutine>
#include <utility>

namespace winnow {

// Long work written from top to bottom, as a coroutine that says `co_yield {}` wherever it can be left for later.
// Nothing runs before the first advance(), and references passed to the coroutine must last until its end.
class [[nodiscard]] Steps {
 public:
  struct Pause {};

  struct Promise {
    Steps get_return_object() { return Steps(std::coroutine_handle<Promise>::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(Pause /*pause*/) { return {}; }
    void return_void() {}
    [[noreturn]] void unhandled_exception() { throw; }
  };
  using promise_type = Promise;

  Steps(Steps&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Steps& operator=(Steps&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Steps() {
    if (handle_) handle_.destroy();
  }

  // Runs one step. Returns false if that was the last.
  bool advance() {
    handle_.resume();
    return !handle_.done();
  }

  void finish() {
    while (advance()) {
    }
  }

 private:
  explicit Steps(std::coroutine_handle<Promise> handle) : handle_(handle) {}

  std::coroutine_handle<Promise> handle_;
};

}  // namespace winnow
