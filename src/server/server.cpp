#include "winnow/server/server.h"

#include <sys/epoll.h>

#include <asio/post.hpp>
#include <filesystem>
#include <random>

#include "winnow/base/log.h"
#include "winnow/commands/families.h"
#include "winnow/replication/replication.h"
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

bool add_to(asio::posix::stream_descriptor& poll_set, int descriptor, std::uint32_t events, void* owner) {
  epoll_event event{events, {owner}};
  return ::epoll_ctl(poll_set.native_handle(), EPOLL_CTL_ADD, descriptor, &event) == 0;
}

}  // namespace

Server::Server(const Settings& settings, const Origin& origin)
    : engine_(settings, origin, {clock_, files_, *this, system_entropy}, all_families(), Replication::make),
      poll_set_(io_, ::epoll_create1(EPOLL_CLOEXEC)) {
  add_to(poll_set_, workers_.descriptor(), EPOLLIN | EPOLLET, &workers_);
}

void Server::stop_listening() {
  web_listeners_.clear();
  tcp_listeners_.clear();
  if (std::exchange(unix_listener_, nullptr) != nullptr) ::unlink(unix_socket_path_.c_str());
}

std::string_view Server::running_command() const {
  const Client* client = engine_.pushes.running_client();
  return client == nullptr || client->last_command == nullptr ? "" : client->last_command->name;
}

Status Server::listen() {
  if (Status started = engine_.start(); !started) return started;
  const ListenSettings& settings = engine_.settings.listen;
  Result<TlsContexts> tls = make_tls_contexts(engine_.settings);
  if (!tls) return tls.error();
  tls_ = std::move(*tls);
  if (Status listening = listen_on_tcp_as(settings); !listening) return listening;
  if (!settings.unix_socket.empty()) {
    Result<Descriptor> socket = listen_on_unix_socket(settings);
    if (!socket) return socket.error();
    unix_listener_ = start_listener(std::move(*socket), std::bind_front(&Server::connect, this, false));
    unix_socket_path_ = std::filesystem::absolute(settings.unix_socket);
  }
  if (tcp_listeners_.empty() && unix_listener_ == nullptr) {
    return ErrorText{"there is nothing to listen on: set port and bind, or unixsocket"};
  }
  return listen_for_web_as(engine_.settings.web);
}

Status Server::listen_for_web_as(const WebSettings& settings) {
  web_listeners_.clear();
  Result<std::vector<Descriptor>> sockets = listen_on_tcp({.port = settings.port, .addresses = settings.addresses});
  if (!sockets) return sockets.error();
  if (sockets->empty()) return {};
  if (web_ == nullptr) {
    auto web = std::make_unique<WebServer>(engine_);
    if (!web->is_running() || !add_to(poll_set_, web->descriptor(), EPOLLIN, &web_))
      return ErrorText{"cannot start the HTTP server"};
    web_ = std::move(web);
  }
  for (Descriptor& socket : *sockets) {
    web_listeners_.push_back(
        start_listener(std::move(socket), [this](Descriptor connection) { web_->add(std::move(connection)); }));
  }
  return {};
}

Status Server::listen_on_tcp_as(const ListenSettings& settings) {
  tcp_listeners_.clear();
  for (const bool is_tls : {false, true}) {
    ListenSettings one_port = settings;
    one_port.port = is_tls ? settings.tls_port : settings.port;
    Result<std::vector<Descriptor>> sockets = listen_on_tcp(one_port);
    if (!sockets) return sockets.error();
    for (Descriptor& socket : *sockets)
      tcp_listeners_.push_back(start_listener(std::move(socket), std::bind_front(&Server::connect, this, is_tls)));
  }
  return {};
}

std::shared_ptr<Listener> Server::start_listener(Descriptor socket, Listener::OnAccept on_accept) {
  // It is in the clients' set too, without a client, so that a new connection ends work()'s wait.
  add_to(poll_set_, socket.get(), EPOLLIN | EPOLLET, nullptr);
  auto listener = std::make_shared<Listener>(io_, std::move(socket), std::move(on_accept));
  listener->start();
  return listener;
}

void Server::connect(bool is_tls, Descriptor socket) {
  Peer peer = prepare_connection(socket, engine_.settings.clients.keepalive_seconds);
  std::unique_ptr<SocketLink> link =
      is_tls ? std::make_unique<TlsLink>(std::move(socket), *tls_.accepting, TlsLink::End::Accepting)
             : std::make_unique<SocketLink>(std::move(socket));
  Client* client = engine_.exchange.admit(std::move(link), std::move(peer));
  if (const Status watched = client == nullptr ? Status() : watch(*client); !watched)
    engine_.clients.drop(*client, watched.message());
}

Status Server::watch(Client& client) {
  client.peer.descriptor = static_cast<SocketLink&>(*client.link).descriptor();
  return add_to(poll_set_, client.peer.descriptor, SocketLink::kEvents, &client) ? Status() : last_system_error();
}

std::optional<SettingRefusal> Server::apply(const Settings& current, Settings& next) {
  if (next.clients.max_clients > current.clients.max_clients) {
    if (const int possible = make_room_for_clients(next.clients.max_clients); possible < next.clients.max_clients) {
      return SettingRefusal{"maxclients",
                            fmt::format("The operating system is not able to handle the specified number of "
                                        "clients, try with {}",
                                        possible)};
    }
  }
  std::optional<TlsContexts> next_tls;
  if (next.tls.revision != current.tls.revision) {
    Result<TlsContexts> made = make_tls_contexts(next);
    if (!made) return SettingRefusal{"tls-port", made.message()};
    next_tls = std::move(*made);
  }
  if (next.process.directory != current.process.directory) {
    if (const Status entered = enter_directory(next.process.directory); !entered)
      return SettingRefusal{"dir", entered.message()};
  }
  const Status listening = next.listen == current.listen ? Status() : listen_on_tcp_as(next.listen);
  const Status serving_web = !listening || next.web == current.web ? Status() : listen_for_web_as(next.web);
  if (listening && serving_web) {
    // Connections that are open keep the old one alive.
    if (next_tls) tls_ = std::move(*next_tls);
    return std::nullopt;
  }
  log::warning("CONFIG SET failed: {}", listening ? serving_web.message() : listening.message());
  std::string old_directory = current.process.directory;
  for (const Status& restored :
       {listen_on_tcp_as(current.listen), listen_for_web_as(current.web), enter_directory(old_directory)}) {
    if (!restored) log::warning("Could not undo CONFIG SET: {}", restored.message());
  }
  if (!serving_web) return SettingRefusal{"http-port", serving_web.message()};
  if (next.listen.port != current.listen.port || next.listen.tls_port != current.listen.tls_port)
    return SettingRefusal{"port", "Unable to listen on this port. Check server logs."};
  return SettingRefusal{"bind", "Failed to bind to specified addresses."};
}

void Server::shut_down() {
  stopping_ = true;
  io_.stop();
}

void Server::loaded(Status outcome) {
  outcome_ = std::move(outcome);
  if (outcome_) ready_();
  else shut_down();
}

Result<std::unique_ptr<Link>> Server::dial(const Destination& destination) {
  Result<Descriptor> socket = start_connecting(destination.address, engine_.settings.clients.keepalive_seconds);
  if (!socket) return socket.error();
  if (!destination.uses_tls) return std::unique_ptr<Link>(std::make_unique<SocketLink>(std::move(*socket)));
  return std::unique_ptr<Link>(
      std::make_unique<TlsLink>(std::move(*socket), *tls_.connecting, TlsLink::End::Connecting));
}

bool Server::await(Link& link, bool wants_to_write, Millis timeout) {
  return static_cast<SocketLink&>(link).await(wants_to_write, timeout);
}

void Server::poll() {
  io_.poll();
  ReadyClients ready;
  bool needs_asio = false;
  for (Client* client : wait_for_clients(ready, 0, needs_asio)) engine_.clients.wake(*client);
}

void Server::await_signal() {
  signals_.async_wait([this](std::error_code /*error*/, int signal) {
    log::notice("Received {}", signal == SIGINT ? "SIGINT" : "SIGTERM");
    const ProcessSettings& settings = engine_.settings.process;
    // As in Redis, a second Ctrl-C is not kept waiting. A service manager's second SIGTERM is.
    if (!engine_.shutdown.is_on()) engine_.shutdown.begin(signal == SIGINT ? settings.on_sigint : settings.on_sigterm);
    else if (signal == SIGINT) engine_.shutdown.begin({.saves = false, .is_forced = true, .skips_replicas = true});
    await_signal();
    if (sleeping_) work();
  });
}

Status Server::run(std::function<void()> ready) {
  ready_ = std::move(ready);
  if (Status begun = engine_.load(); !begun) return begun;
  await_signal();
  asio::post(io_, [this] { work(); });
  io_.run();
  return std::move(outcome_);
}

// While requests keep coming, waiting for the next in the clients' own set saves two system calls for each wake-up.
void Server::work() {
  if (std::exchange(sleeping_, false)) poll_set_.cancel();
  const Nanos shift_end = engine_.time.refresh() + kLongestShift;
  bool needs_asio = false;
  while (!stopping_) {
    if (workers_.any_finished()) workers_.run_sequels();
    if (web_ != nullptr) web_->run(std::exchange(web_has_event_, false));
    const bool is_busy = engine_.advance();
    if (stopping_) return;
    const Nanos now = engine_.time.steady();
    const Nanos wait = is_busy ? 0 : std::clamp<Nanos>(engine_.next_deadline() - now, 0, kLongestShift);
    if (needs_asio || now >= shift_end) break;
    ReadyClients ready;
    const std::span<Client*> clients = wait_for_clients(ready, static_cast<int>(wait / kMillisecond), needs_asio);
    engine_.exchange.serve(clients);
    if (clients.empty() && !needs_asio && !is_busy && !workers_.any_finished() && !web_has_event_) {
      sleep();
      return;
    }
  }
  // asio queues what it finds behind what was posted, so one post would keep a new client waiting for a whole shift.
  asio::post(io_, [this] { asio::post(io_, [this] { work(); }); });
}

std::span<Client*> Server::wait_for_clients(ReadyClients& ready, int timeout_ms, bool& needs_asio) {
  constexpr int kMostEvents = std::tuple_size_v<ReadyClients>;
  std::array<epoll_event, kMostEvents> events;
  const int count = ::epoll_wait(poll_set_.native_handle(), events.data(), kMostEvents, timeout_ms);
  needs_asio = count < 0;  // A signal.

  std::size_t ready_count = 0;
  for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(std::max(count, 0)))) {
    web_has_event_ |= event.data.ptr == &web_;
    if (event.data.ptr == &workers_ || event.data.ptr == &web_) continue;
    auto* client = static_cast<Client*>(event.data.ptr);
    if (client == nullptr) {
      needs_asio = true;
      continue;
    }
    static_cast<SocketLink&>(*client->link).note(event.events);
    ready[ready_count++] = client;
  }
  return std::span(ready).first(ready_count);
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
