#pragma once

#include <asio/ssl/context.hpp>

#include "winnow/base/status.h"
#include "winnow/config/settings.h"
#include "winnow/server/socket_link.h"

namespace winnow {

// Each is null unless the settings call for it.
struct TlsContexts {
  std::unique_ptr<asio::ssl::context> accepting;
  std::unique_ptr<asio::ssl::context> connecting;
};

// Reads the certificates and keys. A failure's message names the setting and the cause.
Result<TlsContexts> make_tls_contexts(const Settings& settings);

// TLS over a SocketLink. OpenSSL reads and writes through it, so a request still costs one recv and one send.
class TlsLink final : public SocketLink {
 public:
  enum class End : std::uint8_t { Accepting, Connecting };

  TlsLink(Descriptor socket, asio::ssl::context& tls, End end);
  ~TlsLink() override;

  bool readable() const override {
    return handshake_wants_to_write_ ? SocketLink::writable() : SocketLink::readable() || has_more_;
  }
  bool writable() const override { return SocketLink::writable() && SSL_is_init_finished(session_.get()) != 0; }
  std::optional<std::size_t> receive(std::span<char> room) override;
  std::optional<std::size_t> send(std::string_view bytes) override;
  std::optional<std::size_t> send_pieces(std::span<const std::string_view> pieces) override {
    return Link::send_pieces(pieces);  // NOLINT(bugprone-parent-virtual-call): SocketLink's would not encrypt.
  }

 private:
  static const BIO_METHOD* transport();
  // After a call that moved nothing. Returns false if the connection has ended.
  bool can_go_on();

  std::unique_ptr<SSL, decltype(&SSL_free)> session_;
  bool has_more_ = false;  // OpenSSL may hold bytes that it has taken from the socket.
  bool handshake_wants_to_write_ = false;
  bool has_failed_ = false;
};

}  // namespace winnow
