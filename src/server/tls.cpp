#include "winnow/server/tls.h"

#include <filesystem>

#include "winnow/base/log.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

using asio::ssl::context;

Status load_tls_files(context& tls, const TlsSettings& settings) {
  tls.set_password_callback([password = settings.key_password](
                                std::size_t /*longest*/, context::password_purpose /*purpose*/) { return password; });
  const std::tuple<std::string_view, const std::string&, std::function<void(const std::string&)>> files[] = {
      {"tls-cert-file", settings.certificate_file,
       [&](const std::string& path) { tls.use_certificate_chain_file(path); }},
      {"tls-key-file", settings.key_file,
       [&](const std::string& path) { tls.use_private_key_file(path, context::pem); }},
      {"tls-ca-cert-file", settings.authority_file, [&](const std::string& path) { tls.load_verify_file(path); }},
      {"tls-ca-cert-dir", settings.authority_folder, [&](const std::string& path) { tls.add_verify_path(path); }},
      {"tls-dh-params-file", settings.dh_file, [&](const std::string& path) { tls.use_tmp_dh_file(path); }},
  };
  for (const auto& [name, path, load_file] : files) {
    if (path.empty()) continue;
    try {
      // OpenSSL's own message for a missing file does not say so.
      load_file(std::filesystem::canonical(path));
    } catch (const std::system_error& error) {
      return fail("{} {}: {}", name, quote_word(path), error.code().message());
    }
  }
  if (!settings.certificate_file.empty() && SSL_CTX_check_private_key(tls.native_handle()) != 1)
    return ErrorText{"tls-key-file does not hold the key of tls-cert-file"};
  return {};
}

Status choose_protocols(SSL_CTX* tls, const TlsSettings& settings) {
  const std::map<std::string, std::uint64_t> switches = {{"tlsv1", SSL_OP_NO_TLSv1},
                                                         {"tlsv1.1", SSL_OP_NO_TLSv1_1},
                                                         {"tlsv1.2", SSL_OP_NO_TLSv1_2},
                                                         {"tlsv1.3", SSL_OP_NO_TLSv1_3}};
  std::uint64_t unwanted = SSL_OP_NO_SSL_MASK;
  const std::string names = lowercase(settings.protocols.empty() ? "TLSv1.2 TLSv1.3" : settings.protocols);
  for (const std::string_view name : split(names, ' ')) {
    const auto found = switches.find(std::string(name));
    if (found == switches.end()) return ErrorText{"tls-protocols takes TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3"};
    unwanted &= ~found->second;
  }
  SSL_CTX_set_options(tls, unwanted | SSL_OP_NO_COMPRESSION | SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF |
                               (settings.prefers_own_ciphers ? SSL_OP_CIPHER_SERVER_PREFERENCE : 0) |
                               (settings.caches_sessions ? 0 : SSL_OP_NO_TICKET));
  if (!settings.ciphers.empty() && SSL_CTX_set_cipher_list(tls, settings.ciphers.c_str()) != 1)
    return ErrorText{"tls-ciphers names no cipher that OpenSSL has"};
  if (!settings.suites.empty() && SSL_CTX_set_ciphersuites(tls, settings.suites.c_str()) != 1)
    return ErrorText{"tls-ciphersuites names no suite that OpenSSL has"};
  return {};
}

// Turns what a SocketLink returns into what OpenSSL expects.
int transport_result(BIO* bio, std::optional<std::size_t> size, int direction) {
  BIO_clear_retry_flags(bio);
  if (size != 0U) return static_cast<int>(size.value_or(0));
  BIO_set_flags(bio, direction | BIO_FLAGS_SHOULD_RETRY);
  return -1;
}

Result<std::unique_ptr<context>> make_context(const TlsSettings& settings, context::method method) {
  auto tls = std::make_unique<context>(method);
  SSL_CTX* native = tls->native_handle();
  Status status = load_tls_files(*tls, settings);
  if (status) status = choose_protocols(native, settings);
  ERR_clear_error();
  if (!status) return status;
  SSL_CTX_set_mode(native,
                   SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(native, 1);
  return tls;
}

// As in Redis, the other server's certificate must come from a known authority, but may be for any name.
Result<std::unique_ptr<context>> make_connecting_context(TlsSettings settings) {
  if (settings.authority_file.empty() && settings.authority_folder.empty())
    return ErrorText{"tls-replication and tls-cluster need tls-ca-cert-file or tls-ca-cert-dir"};
  if (!settings.client_certificate_file.empty()) {
    settings.certificate_file = settings.client_certificate_file;
    settings.key_file = settings.client_key_file;
    settings.key_password = settings.client_key_password;
  }
  Result<std::unique_ptr<context>> tls = make_context(settings, context::tls_client);
  if (tls) (*tls)->set_verify_mode(asio::ssl::verify_peer);
  return tls;
}

Result<std::unique_ptr<context>> make_accepting_context(const TlsSettings& settings) {
  if (settings.certificate_file.empty() || settings.key_file.empty())
    return ErrorText{"tls-port needs tls-cert-file and tls-key-file"};
  const bool checks_clients = settings.client_certificates != Demand::No;
  if (checks_clients && settings.authority_file.empty() && settings.authority_folder.empty()) {
    return ErrorText{
        "tls-auth-clients needs tls-ca-cert-file or tls-ca-cert-dir; set it to no for clients without certificates"};
  }

  Result<std::unique_ptr<context>> tls = make_context(settings, context::tls_server);
  if (!tls) return tls;
  SSL_CTX* native = (*tls)->native_handle();

  const int insistence = settings.client_certificates == Demand::Yes ? asio::ssl::verify_fail_if_no_peer_cert : 0;
  (*tls)->set_verify_mode(checks_clients ? asio::ssl::verify_peer | insistence : asio::ssl::verify_none);
  constexpr unsigned char kSessionName[] = "winnow";
  SSL_CTX_set_session_id_context(native, kSessionName, sizeof kSessionName);
  SSL_CTX_set_session_cache_mode(native, settings.caches_sessions ? SSL_SESS_CACHE_SERVER : SSL_SESS_CACHE_OFF);
  SSL_CTX_sess_set_cache_size(native, settings.session_cache_size);
  SSL_CTX_set_timeout(native, settings.session_seconds);
  return tls;
}

}  // namespace

Result<TlsContexts> make_tls_contexts(const Settings& settings) {
  TlsContexts contexts;
  if (settings.listen.tls_port != 0) {
    Result<std::unique_ptr<context>> made = make_accepting_context(settings.tls);
    if (!made) return made.error();
    contexts.accepting = std::move(*made);
  }
  if (settings.tls.for_replication || settings.tls.for_migration) {
    Result<std::unique_ptr<context>> made = make_connecting_context(settings.tls);
    if (!made) return made.error();
    contexts.connecting = std::move(*made);
  }
  return contexts;
}

const BIO_METHOD* TlsLink::transport() {
  static const BIO_METHOD* const kMethod = [] {
    BIO_METHOD* method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "link");
    BIO_meth_set_read(method, [](BIO* bio, char* room, int size) {
      auto* link = static_cast<TlsLink*>(BIO_get_data(bio));
      return transport_result(
          bio, link->SocketLink::readable() ? link->SocketLink::receive({room, static_cast<std::size_t>(size)}) : 0,
          BIO_FLAGS_READ);
    });
    BIO_meth_set_write(method, [](BIO* bio, const char* bytes, int size) {
      auto* link = static_cast<TlsLink*>(BIO_get_data(bio));
      return transport_result(
          bio, link->SocketLink::writable() ? link->SocketLink::send({bytes, static_cast<std::size_t>(size)}) : 0,
          BIO_FLAGS_WRITE);
    });
    BIO_meth_set_ctrl(method, [](BIO* /*bio*/, int request, long /*number*/, void* /*data*/) {
      return request == BIO_CTRL_FLUSH ? 1L : 0L;
    });
    return method;
  }();
  return kMethod;
}

TlsLink::TlsLink(Descriptor socket, context& tls, End end)
    : SocketLink(std::move(socket)), session_(SSL_new(tls.native_handle()), SSL_free) {
  BIO* bio = BIO_new(transport());
  if (session_ == nullptr || bio == nullptr) throw std::bad_alloc();
  BIO_set_data(bio, this);
  SSL_set_bio(session_.get(), bio, bio);
  if (end == End::Accepting) SSL_set_accept_state(session_.get());
  else SSL_set_connect_state(session_.get());
  // The first receive() starts the handshake.
  has_more_ = end == End::Connecting;
}

TlsLink::~TlsLink() {
  if (!has_failed_ && writable()) SSL_shutdown(session_.get());
  ERR_clear_error();
}

bool TlsLink::can_go_on() {
  const int error = SSL_get_error(session_.get(), 0);
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return true;
  if (const char* reason = ERR_reason_error_string(ERR_peek_error()))
    log::verbose("A TLS connection failed: {}", reason);
  has_failed_ |= error != SSL_ERROR_ZERO_RETURN;
  ERR_clear_error();
  return false;
}

std::optional<std::size_t> TlsLink::receive(std::span<char> room) {
  std::size_t total = 0;
  handshake_wants_to_write_ = false;
  do {
    std::size_t size = 0;
    if (has_failed_ || SSL_read_ex(session_.get(), room.data() + total, room.size() - total, &size) != 1) {
      // An end behind bytes that were read shows at the next call.
      has_more_ = has_failed_ || !can_go_on();
      handshake_wants_to_write_ = !has_more_ && SSL_want_write(session_.get());
      return has_more_ && total == 0 ? std::nullopt : std::optional(total);
    }
    total += size;
    has_more_ = SSL_has_pending(session_.get()) != 0;
  } while (total < room.size() && readable());
  return total;
}

std::optional<std::size_t> TlsLink::send(std::string_view bytes) {
  std::size_t total = 0;
  for (std::size_t size = 0; total < bytes.size() && writable(); total += size) {
    if (has_failed_) return std::nullopt;
    if (SSL_write_ex(session_.get(), bytes.data() + total, bytes.size() - total, &size) != 1)
      return can_go_on() ? std::optional(total) : std::nullopt;
  }
  return total;
}

}  // namespace winnow
