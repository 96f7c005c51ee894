#pragma once

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>

#include <filesystem>

#include "winnow/engine/engine.h"
#include "winnow/server/listener.h"
#include "winnow/server/sockets.h"
#include "winnow/server/tls.h"
#include "winnow/server/web_server.h"
#include "winnow/server/workers.h"

namespace winnow {

// Connects an Engine to the world, on one thread.
//
// asio runs the listeners, the timer and the signals. Clients' sockets are in an epoll set of their own, which
// asio waits on as one descriptor; that makes a request cost one recv and one send, and no allocation.
class Server final : private Host {
 public:
  Server(const Settings& settings, const Origin& origin);

  Status listen();
  // Calls `ready` once the data is loaded. Returns after SHUTDOWN, SIGTERM or SIGINT, or if it cannot be loaded.
  Status run(std::function<void()> ready);
  void stop_listening();
  // Empty between commands.
  std::string_view running_command() const;

 private:
  std::optional<SettingRefusal> apply(const Settings& current, Settings& next) override;
  void loaded(Status outcome) override;
  void shut_down() override;
  void poll() override;
  std::unique_ptr<Worker> make_worker() override { return workers_.make(); }
  Result<std::unique_ptr<Link>> dial(const Destination& destination) override;
  Result<std::string> resolve(const std::string& name) override { return numeric_address_of(name); }
  Status watch(Client& client) override;
  bool await(Link& link, bool wants_to_write, Millis timeout) override;

  void await_signal();

  Status listen_on_tcp_as(const ListenSettings& settings);
  Status listen_for_web_as(const WebSettings& settings);
  std::shared_ptr<Listener> start_listener(Descriptor socket, Listener::OnAccept on_accept);
  void connect(bool is_tls, Descriptor socket);

  void work();
  using ReadyClients = std::array<Client*, 128>;
  // Lets each link note its events. `needs_asio` says whether there was another kind too.
  std::span<Client*> wait_for_clients(ReadyClients& ready, int timeout_ms, bool& needs_asio);
  void sleep();

  SystemClock clock_;
  LocalFileSystem files_;
  Workers workers_;
  Engine engine_;
  asio::io_context io_{1};
  asio::posix::stream_descriptor poll_set_;
  asio::steady_timer alarm_{io_};
  asio::signal_set signals_{io_, SIGTERM, SIGINT};
  TlsContexts tls_;
  std::vector<std::shared_ptr<Listener>> tcp_listeners_;
  std::shared_ptr<Listener> unix_listener_;
  std::filesystem::path unix_socket_path_;
  std::unique_ptr<WebServer> web_;
  std::vector<std::shared_ptr<Listener>> web_listeners_;
  bool web_has_event_ = false;
  std::function<void()> ready_;
  Status outcome_;
  bool sleeping_ = false;

  bool stopping_ = false;
};

}  // namespace winnow
