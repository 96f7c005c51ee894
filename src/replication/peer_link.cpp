#include "winnow/replication/peer_link.h"

namespace winnow {
namespace {

constexpr std::size_t kMostAtOnce = 256 * kKiB;

}  // namespace

PeerLink::PeerLink(Engine& engine, Client& client, Client::Kind kind)
    : engine_(engine), id_(client.id), last_heard_(engine.time.steady()), next_sign_of_life_(last_heard_ + kSecond) {
  engine.exchange.hand_over(client, kind);
}

Client* PeerLink::client() const {
  Client* client = engine_.clients.find(id_);
  return client == nullptr || client->is_closing() ? nullptr : client;
}

void PeerLink::close() {
  if (Client* own = client()) engine_.clients.kill(*own);
}

bool PeerLink::receive() {
  Client* own = client();
  if (own == nullptr) return false;
  if (input.empty() && input.capacity() > 4 * kMostAtOnce) input.reset();
  // It may have come with the command that handed the connection over.
  if (!own->input.empty()) {
    input.append(own->input.view());
    own->input.reset();
    return true;
  }
  if (!own->link->readable()) return false;

  const std::size_t room = own->kind == Client::Kind::Primary ? kMostAtOnce : kKiB;
  char* start = input.reserve(room);
  const std::optional<std::size_t> size = own->link->receive({start, room});
  if (!size) close();
  if (size.value_or(0) == 0) return false;
  input.commit(start + *size);
  own->bytes_in += *size;
  engine_.stats.replication_bytes_in += *size;
  own->last_active = last_heard_ = engine_.time.steady();
  return true;
}

std::size_t PeerLink::send(std::string_view bytes) {
  Client* own = client();
  // The replies to its handshake go first.
  if (own != nullptr && !own->output.empty() && own->link->writable()) own->send_replies();
  if (own == nullptr || !own->output.empty() || !own->link->writable() || bytes.empty()) return 0;

  const std::optional<std::size_t> size = own->link->send(bytes.substr(0, kMostAtOnce));
  if (!size) close();
  own->bytes_out += size.value_or(0);
  engine_.stats.replication_bytes_out += size.value_or(0);
  return size.value_or(0);
}

bool PeerLink::flush() {
  if (output.empty()) return false;
  const std::size_t size = send(output.view());
  output.consume(size);
  return size > 0;
}

std::optional<std::string> PeerLink::take_line() {
  constexpr std::size_t kLongestLine = 64 * kKiB;
  input.consume(std::min(input.view().find_first_not_of("\r\n"), input.size()));
  const std::size_t end = input.view().find('\n');
  if (end == std::string_view::npos) {
    if (input.size() > kLongestLine) close();
    return std::nullopt;
  }
  std::string line(trim(input.view().substr(0, end)));
  input.consume(end + 1);
  return line;
}

void PeerLink::keep_alive() {
  if (engine_.time.steady() < next_sign_of_life_) return;
  next_sign_of_life_ = engine_.time.steady() + kSecond;
  output.append("\n");
}

}  // namespace winnow
