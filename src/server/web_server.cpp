#include "winnow/server/web_server.h"

#include <microhttpd.h>

#include "winnow/server/sockets.h"

namespace winnow {
namespace {

constexpr unsigned kMostConnections = 16;
constexpr unsigned kIdleSeconds = 10;

WebRequest read_request(MHD_Connection* connection, const char* method, const char* path) {
  WebRequest request{method, path};
  if (const char* host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST))
    request.host = host;
  char* password = nullptr;
  if (char* name = MHD_basic_auth_get_username_password(connection, &password)) {
    request.login.emplace(name, password);
    MHD_free(name);
    MHD_free(password);
  }
  request.peer = describe_peer(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
  return request;
}

// Answering at the first call refuses any body, and closes the connection afterwards.
MHD_Result answer(void* engine, MHD_Connection* connection, const char* path, const char* method,
                  const char* /*version*/, const char* /*body*/, std::size_t* /*body_size*/, void** /*state*/) {
  WebResponse reply = answer_web_request(*static_cast<Engine*>(engine), read_request(connection, method, path));
  const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> response(
      MHD_create_response_from_buffer(reply.body.size(), reply.body.data(), MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (response == nullptr) return MHD_NO;

  const auto add_header = [&](const char* name, const std::string& value) {
    MHD_add_response_header(response.get(), name, value.c_str());
  };
  add_header("Content-Type", std::string(reply.type));
  add_header("Content-Security-Policy",
             "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'");
  add_header("X-Content-Type-Options", "nosniff");
  add_header("Cache-Control", "no-store");
  if (reply.status == MHD_HTTP_UNAUTHORIZED) add_header("WWW-Authenticate", R"(Basic realm="Winnow", charset="UTF-8")");
  if (reply.status == MHD_HTTP_METHOD_NOT_ALLOWED) add_header("Allow", "GET, HEAD");
  return MHD_queue_response(connection, reply.status, response.get());
}

}  // namespace

WebServer::WebServer(Engine& engine)
    : engine_(engine),
      daemon_(MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, nullptr, nullptr, answer, &engine,
                               MHD_OPTION_CONNECTION_LIMIT, kMostConnections, MHD_OPTION_CONNECTION_TIMEOUT,
                               kIdleSeconds, MHD_OPTION_END),
              MHD_stop_daemon) {}

int WebServer::descriptor() const { return MHD_get_daemon_info(daemon_.get(), MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd; }

void WebServer::add(Descriptor connection) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  ::getpeername(connection.get(), reinterpret_cast<sockaddr*>(&address), &size);
  MHD_add_connection(daemon_.get(), connection.release(), reinterpret_cast<sockaddr*>(&address), size);
  next_run_ = 0;
}

void WebServer::run(bool has_event) {
  if (!has_event && engine_.time.steady() < next_run_) return;
  MHD_run(daemon_.get());
  MHD_UNSIGNED_LONG_LONG millis = 0;
  const bool has_timeout = MHD_get_timeout(daemon_.get(), &millis) == MHD_YES;
  next_run_ = has_timeout ? engine_.time.steady() + static_cast<Nanos>(millis) * kMillisecond : kNever;
}

}  // namespace winnow
