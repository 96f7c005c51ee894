#include "winnow/server/listener.h"

#include <sys/socket.h>

#include <cerrno>

#include "winnow/base/files.h"
#include "winnow/base/log.h"

namespace winnow {

// A handler may already be queued when the listener is destroyed.
auto Listener::resumption() {
  return [listener = weak_from_this()](std::error_code /*error*/) {
    if (const std::shared_ptr<Listener> alive = listener.lock()) alive->accept_some();
  };
}

void Listener::start() { socket_.async_wait(asio::posix::stream_descriptor::wait_read, resumption()); }

void Listener::accept_some() {
  constexpr int kMostAtOnce = 32;
  constexpr std::chrono::milliseconds kPause{20};

  for (int i = 0; i < kMostAtOnce; ++i) {
    Descriptor connection(::accept4(socket_.native_handle(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (connection) {
      failing_ = false;
      on_accept_(std::move(connection));
    } else if (errno == EAGAIN) {
      break;
    } else if (errno != ECONNABORTED) {
      // Out of descriptors or memory, most likely. Trying again at once would spin.
      if (!std::exchange(failing_, true)) log::warning("Cannot accept clients: {}", last_system_error().message());
      pause_.expires_after(kPause);
      pause_.async_wait(resumption());
      return;
    }
  }
  start();
}

}  // namespace winnow
