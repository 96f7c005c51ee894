#include "winnow/server/server.h"

#include <sys/epoll.h>

#include <asio/post.hpp>
#include <filesystem>
#include <random>

#include "winnow/base/log.h"
#include "winnow/commands/families.h"
#include "winnow/server/process_setup.h"
#include "winnow/server/socket_link.h"
#include "winnow/server/sockets.h"

namespace winnow {
namespace {

// How long work() may keep asio from its signals and listeners' pauses.
constexpr Nanos kLongestShift = 10 * kMillisecond;

std::uint64_t system_entropy() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

bool watch(asio::posix::stream_descriptor& poll_set, int descriptor, std::uint32_t events, Client* client) {
  epoll_event event{events, {client}};
  return ::epoll_ctl(poll_set.native_handle(), EPOLL_CTL_ADD, descriptor, &event) == 0;
}

}  // namespace

Server::Server(const Settings& settings, const Origin& origin)
    : engine_(settings, origin, {clock_, files_, *this, system_entropy}, all_families()),
      poll_set_(io_, ::epoll_create1(EPOLL_CLOEXEC)) {}

void Server::stop_listening() {
  tcp_listeners_.clear();
  if (std::exchange(unix_listener_, nullptr) != nullptr) ::unlink(unix_socket_path_.c_str());
}

Status Server::listen() {
  const ListenSettings& settings = engine_.settings.listen;
  if (Status listening = listen_on_tcp_as(settings); !listening) return listening;
  if (!settings.unix_socket.empty()) {
    Result<Descriptor> socket = listen_on_unix_socket(settings);
    if (!socket) return socket.error();
    unix_listener_ = start_listener(std::move(*socket));
    unix_socket_path_ = std::filesystem::absolute(settings.unix_socket);
  }
  if (tcp_listeners_.empty() && unix_listener_ == nullptr) {
    return ErrorText{"there is nothing to listen on: set port and bind, or unixsocket"};
  }
  return {};
}

Status Server::listen_on_tcp_as(const ListenSettings& settings) {
  tcp_listeners_.clear();
  Result<std::vector<Descriptor>> sockets = listen_on_tcp(settings);
  if (!sockets) return sockets.error();
  for (Descriptor& socket : *sockets) tcp_listeners_.push_back(start_listener(std::move(socket)));
  return {};
}

std::shared_ptr<Listener> Server::start_listener(Descriptor socket) {
  // It is in the clients' set too, without a client, so that a new connection ends work()'s wait.
  watch(poll_set_, socket.get(), EPOLLIN | EPOLLET, nullptr);
  auto listener = std::make_shared<Listener>(io_, std::move(socket), std::bind_front(&Server::connect, this));
  listener->start();
  return listener;
}

void Server::connect(Descriptor socket) {
  const int descriptor = socket.get();
  Peer peer = prepare_connection(socket, engine_.settings.clients.keepalive_seconds);
  Client* client = engine_.exchange.admit(std::make_unique<SocketLink>(std::move(socket)), std::move(peer));
  if (client != nullptr && !watch(poll_set_, descriptor, SocketLink::kEvents, client)) {
    engine_.clients.drop(*client, last_system_error().message());
  }
}

std::optional<Host::Refusal> Server::apply(const Settings& current, Settings& next) {
  if (next.clients.max_clients > current.clients.max_clients) {
    if (const int possible = make_room_for_clients(next.clients.max_clients); possible < next.clients.max_clients) {
      return Refusal{"maxclients", fmt::format("The operating system is not able to handle the specified number of "
                                               "clients, try with {}",
                                               possible)};
    }
  }
  if (next.process.directory != current.process.directory) {
    if (const Status entered = enter_directory(next.process.directory); !entered)
      return Refusal{"dir", entered.message()};
  }
  if (next.listen == current.listen) return std::nullopt;

  const Status listening = listen_on_tcp_as(next.listen);
  if (listening) return std::nullopt;
  log::warning("CONFIG SET failed: {}", listening.message());
  std::string old_directory = current.process.directory;
  for (const Status& restored : {listen_on_tcp_as(current.listen), enter_directory(old_directory)}) {
    if (!restored) log::warning("Could not undo CONFIG SET: {}", restored.message());
  }
  if (next.listen.port != current.listen.port)
    return Refusal{"port", "Unable to listen on this port. Check server logs."};
  return Refusal{"bind", "Failed to bind to specified addresses."};
}

void Server::shut_down() {
  stopping_ = true;
  io_.stop();
}

void Server::run() {
  signals_.async_wait([this](std::error_code /*error*/, int signal) {
    log::notice("Received {}", signal == SIGINT ? "SIGINT" : "SIGTERM");
    shut_down();
  });
  asio::post(io_, [this] { work(); });
  io_.run();
}

// While requests keep coming, waiting for the next in the clients' own set saves two system calls for each wake-up.
void Server::work() {
  if (std::exchange(sleeping_, false)) poll_set_.cancel();
  const Nanos shift_end = engine_.time.refresh() + kLongestShift;
  bool needs_asio = false;
  while (!stopping_) {
    const bool is_busy = engine_.advance();
    const Nanos now = engine_.time.steady();
    const Nanos wait = is_busy ? 0 : std::clamp<Nanos>(engine_.next_deadline() - now, 0, kLongestShift);
    if (needs_asio || now >= shift_end) break;
    const int events = serve_ready_clients(static_cast<int>(wait / kMillisecond), needs_asio);
    if (events == 0 && !is_busy) {
      sleep();
      return;
    }
  }
  // asio queues what it finds behind what was posted, so one post would keep a new client waiting for a whole shift.
  asio::post(io_, [this] { asio::post(io_, [this] { work(); }); });
}

int Server::serve_ready_clients(int timeout_ms, bool& needs_asio) {
  constexpr int kMostEvents = 128;
  std::array<epoll_event, kMostEvents> events;
  const int count = ::epoll_wait(poll_set_.native_handle(), events.data(), kMostEvents, timeout_ms);
  needs_asio = count < 0;  // A signal.

  std::array<Client*, kMostEvents> ready;
  std::size_t ready_count = 0;
  for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(std::max(count, 0)))) {
    auto* client = static_cast<Client*>(event.data.ptr);
    if (client == nullptr) {
      needs_asio = true;
      continue;
    }
    static_cast<SocketLink&>(*client->link).note(event.events);
    ready[ready_count++] = client;
  }
  engine_.exchange.serve(std::span(ready).first(ready_count));
  return count;
}

void Server::sleep() {
  sleeping_ = true;
  alarm_.expires_after(std::chrono::nanoseconds(engine_.next_deadline() - engine_.time.refresh()));
  alarm_.async_wait([this](std::error_code cancelled) {
    if (!cancelled && sleeping_) work();
  });
  poll_set_.async_wait(asio::posix::stream_descriptor::wait_read, [this](std::error_code cancelled) {
    if (!cancelled && sleeping_) work();
  });
}

}  // namespace winnow
