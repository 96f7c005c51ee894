#pragma once

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/steady_timer.hpp>
#include <functional>
#include <memory>

#include "winnow/base/descriptor.h"

namespace winnow {

// Accepts connections on one socket for as long as it exists.
class Listener : public std::enable_shared_from_this<Listener> {
 public:
  using OnAccept = std::function<void(Descriptor connection)>;

  Listener(asio::io_context& io, Descriptor socket, OnAccept on_accept)
      : socket_(io, socket.release()), pause_(io), on_accept_(std::move(on_accept)) {}

  void start();

 private:
  void accept_some();
  auto resumption();

  asio::posix::stream_descriptor socket_;
  asio::steady_timer pause_;
  OnAccept on_accept_;
  bool failing_ = false;
};

}  // namespace winnow
