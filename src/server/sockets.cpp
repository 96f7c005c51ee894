#include "winnow/server/sockets.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <cerrno>
#include <memory>

#include "winnow/base/files.h"
#include "winnow/base/log.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

Descriptor open_socket(int family) {
  return Descriptor(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

void set_option(const Descriptor& socket, int level, int name, int value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

void set_tcp_options(const Descriptor& socket, int keepalive_seconds) {
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  if (keepalive_seconds == 0) return;
  // Three probes spread over the same time again, so a dead peer is found after twice the setting.
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, keepalive_seconds);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, std::max(keepalive_seconds / 3, 1));
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
}

// A name stands for its IPv4 address.
Result<std::shared_ptr<addrinfo>> resolve(const std::string& host, int port) {
  const addrinfo hints{.ai_family = host.contains(':') ? AF_INET6 : AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found))
    return ErrorText{::gai_strerror(error)};
  return std::shared_ptr<addrinfo>(found, ::freeaddrinfo);
}

// Gives no descriptor, and no error, for an optional address that this machine lacks.
Result<Descriptor> listen_on_address(std::string_view spelling, const ListenSettings& settings) {
  const bool is_optional = spelling.starts_with('-');
  std::string host(spelling.substr(is_optional ? 1 : 0));
  if (host == "*") host = "0.0.0.0";
  if (host == "::*") host = "::";
  const auto failure = [&](std::string_view cause) {
    return fail("cannot listen on {} port {}: {}", quote_word(host), settings.port, cause);
  };

  const Result<std::shared_ptr<addrinfo>> resolved = resolve(host, settings.port);
  if (!resolved) return failure(resolved.message());
  const addrinfo* address = resolved->get();

  Descriptor socket = open_socket(address->ai_family);
  if (socket) {
    set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address->ai_family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 1);
    if (::bind(socket.get(), address->ai_addr, address->ai_addrlen) == 0 &&
        ::listen(socket.get(), settings.backlog) == 0) {
      log::notice("Listening on {} port {}", quote_word(host), settings.port);
      return socket;
    }
  }
  if (is_optional && (errno == EADDRNOTAVAIL || errno == EAFNOSUPPORT || errno == EPROTONOSUPPORT)) return Descriptor();
  return failure(last_system_error().message());
}

template <typename Query>
asio::ip::tcp::endpoint endpoint_of(int socket, Query query) {
  asio::ip::tcp::endpoint endpoint;
  auto size = static_cast<socklen_t>(endpoint.capacity());
  query(socket, endpoint.data(), &size);
  return endpoint;
}

std::string spelled(const asio::ip::tcp::endpoint& endpoint) {
  const std::string host = endpoint.address().to_string();
  return endpoint.address().is_v6() ? fmt::format("[{}]:{}", host, endpoint.port())
                                    : fmt::format("{}:{}", host, endpoint.port());
}

}  // namespace

Result<std::vector<Descriptor>> listen_on_tcp(const ListenSettings& settings) {
  std::vector<Descriptor> sockets;
  if (settings.port == 0) return sockets;
  for (const std::string& address : settings.addresses) {
    Result<Descriptor> socket = listen_on_address(address, settings);
    if (!socket) return socket.error();
    if (*socket) sockets.push_back(std::move(*socket));
  }
  return sockets;
}

Result<Descriptor> listen_on_unix_socket(const ListenSettings& settings) {
  const std::string& path = settings.unix_socket;
  const auto failure = [&](std::string_view cause) { return fail("cannot listen on {}: {}", quote_word(path), cause); };
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) return failure("the path is too long for a socket");
  path.copy(address.sun_path, path.size());

  // A socket left by an earlier run is replaced. One that answers, or any other kind of file, is not ours to delete.
  if (struct stat old{}; ::lstat(path.c_str(), &old) == 0 && S_ISSOCK(old.st_mode)) {
    const Descriptor probe = open_socket(AF_UNIX);
    if (::connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 || errno == EAGAIN)
      return failure("another server is listening there");
    ::unlink(path.c_str());
  }

  // Nobody can connect before listen(), so the permissions are in place by then.
  const auto mode = static_cast<mode_t>(settings.unix_socket_permissions);
  Descriptor socket = open_socket(AF_UNIX);
  if (!socket || ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      (mode != 0 && ::chmod(path.c_str(), mode) != 0) || ::listen(socket.get(), settings.backlog) != 0) {
    return failure(last_system_error().message());
  }
  log::notice("Listening on {}", quote_word(path));
  return socket;
}

Result<std::string> numeric_address_of(const std::string& name) {
  asio::io_context unused;
  std::error_code error;
  std::optional<asio::ip::address> best;
  for (const auto& found : asio::ip::tcp::resolver(unused).resolve(name, "", error)) {
    if (!best || (best->is_v6() && found.endpoint().address().is_v4())) best = found.endpoint().address();
  }
  if (!best) return ErrorText{error.message()};
  return best->to_string();
}

Result<Descriptor> start_connecting(const Address& destination, int keepalive_seconds) {
  Result<std::shared_ptr<addrinfo>> address = resolve(destination.host, destination.port);
  if (!address) return address.error();
  Descriptor socket = open_socket((*address)->ai_family);
  if (!socket || (::connect(socket.get(), (*address)->ai_addr, (*address)->ai_addrlen) != 0 && errno != EINPROGRESS))
    return last_system_error();
  set_tcp_options(socket, keepalive_seconds);
  return socket;
}

Peer prepare_connection(const Descriptor& socket, int keepalive_seconds) {
  sockaddr_un own{};
  socklen_t size = sizeof own;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&own), &size);
  if (own.sun_family == AF_UNIX) {
    const std::string address = fmt::format("{}:0", static_cast<const char*>(own.sun_path));
    return {.address = address, .local_address = address, .descriptor = socket.get(), .is_unix = true};
  }

  set_tcp_options(socket, keepalive_seconds);
  return describe_peer(socket.get());
}

Peer describe_peer(int socket) {
  const asio::ip::tcp::endpoint remote = endpoint_of(socket, ::getpeername);
  return {.address = spelled(remote),
          .local_address = spelled(endpoint_of(socket, ::getsockname)),
          .descriptor = socket,
          .is_local = remote.address().is_loopback()};
}

}  // namespace winnow
