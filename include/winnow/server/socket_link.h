#pragma once

#include <sys/epoll.h>

#include <cstdint>

#include "winnow/base/clock.h"
#include "winnow/base/descriptor.h"
#include "winnow/engine/link.h"

namespace winnow {

// A non-blocking socket watched by edge-triggered epoll. It remembers what the events and its last calls
// showed, so it makes no call that is known to find nothing.
class SocketLink : public Link {
 public:
  static constexpr std::uint32_t kEvents = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET;

  explicit SocketLink(Descriptor socket) : socket_(std::move(socket)) {}

  int descriptor() const { return socket_.get(); }

  void note(std::uint32_t events) {
    ending_ |= (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
    readable_ |= (events & EPOLLIN) != 0 || ending_;
    writable_ |= (events & (EPOLLOUT | EPOLLHUP | EPOLLERR)) != 0;
  }

  // For a socket that nothing watches. Blocks until there is an event to note, and returns false if none comes.
  bool await(bool wants_to_write, Millis timeout);

  bool readable() const override { return readable_; }
  bool writable() const override { return writable_; }
  bool is_ending() const override { return ending_; }
  std::optional<std::size_t> receive(std::span<char> room) override;
  std::optional<std::size_t> send(std::string_view bytes) override;
  std::optional<std::size_t> send_pieces(std::span<const std::string_view> pieces) override;

 private:
  Descriptor socket_;
  bool readable_ = false;
  bool writable_ = true;
  bool ending_ = false;  // The end of the stream is behind the data, and no further event will announce it.
};

}  // namespace winnow
