#include "winnow/server/socket_link.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <vector>

namespace winnow {
namespace {

std::optional<std::size_t> bytes_moved(ssize_t result) {
  if (result > 0) return static_cast<std::size_t>(result);
  if (result < 0 && errno == EAGAIN) return 0;
  return std::nullopt;
}

}  // namespace

bool SocketLink::await(bool wants_to_write, Millis timeout) {
  pollfd watched{socket_.get(), static_cast<short>(POLLIN | POLLRDHUP | (wants_to_write && !writable_ ? POLLOUT : 0))};
  const int count = ::poll(&watched, 1, static_cast<int>(std::min<Millis>(timeout, std::numeric_limits<int>::max())));
  note(static_cast<std::uint16_t>(watched.revents));  // The two calls share their bits.
  return count != 0;
}

std::optional<std::size_t> SocketLink::receive(std::span<char> room) {
  const std::optional<std::size_t> size = bytes_moved(::recv(socket_.get(), room.data(), room.size(), 0));
  readable_ = size == room.size() || (ending_ && size > 0U);
  return size;
}

std::optional<std::size_t> SocketLink::send(std::string_view bytes) {
  const std::optional<std::size_t> size = bytes_moved(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
  writable_ = size == bytes.size();
  return size;
}

std::optional<std::size_t> SocketLink::send_pieces(std::span<const std::string_view> pieces) {
  std::vector<iovec> vectors;
  vectors.reserve(pieces.size());
  std::size_t total = 0;
  for (const std::string_view piece : pieces) {
    vectors.push_back({const_cast<char*>(piece.data()), piece.size()});
    total += piece.size();
  }
  const msghdr message{.msg_iov = vectors.data(), .msg_iovlen = vectors.size()};
  const std::optional<std::size_t> size = bytes_moved(::sendmsg(socket_.get(), &message, MSG_NOSIGNAL));
  writable_ = size == total;
  return size;
}

}  // namespace winnow
