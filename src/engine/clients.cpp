#include "winnow/engine/clients.h"

#include "winnow/base/log.h"
#include "winnow/base/text.h"

namespace winnow {

Client& Clients::add(std::unique_ptr<Link> link, Peer peer) {
  Client& client = *(clients_[++last_id_] = std::make_unique<Client>());
  client.id = last_id_;
  client.link = std::move(link);
  client.peer = std::move(peer);
  client.created = client.last_active = time_.steady();
  log::verbose("Client {} connected from {}", client.id, client.peer.address);
  return client;
}

void Clients::remove(Client& client) {
  log::verbose("Client {} is gone", client.id);
  if (client.woken) std::erase(woken_, &client);
  clients_.erase(clients_.find(client.id));
}

void Clients::kill(Client& client) {
  client.state = Client::State::Killed;
  wake(client);
}

void Clients::drop(Client& client, std::string_view cause) {
  log::warning("Closing client id={} addr={} name={} input={} output={}: {}", client.id, client.peer.address,
               quote_word(client.name), client.input.size(), client.backlog(), cause);
  kill(client);
}

void Clients::enforce_output_limit(Client& client) {
  // Only a limit can hold back what a client is sent without asking.
  const bool gets_pushes = client.subscriptions != nullptr || client.is_monitor;
  const OutputLimit& limit =
      settings_.output_limits[static_cast<std::size_t>(gets_pushes ? ClientClass::PubSub : ClientClass::Normal)];
  const std::size_t unsent = client.backlog();
  const bool over_soft = limit.soft != 0 && unsent >= limit.soft;
  client.over_soft_limit_since = over_soft ? std::min(client.over_soft_limit_since, time_.steady()) : kNever;

  const bool over_for_long = over_soft && time_.steady() - client.over_soft_limit_since > limit.soft_seconds * kSecond;
  if (client.state != Client::State::Killed && (over_for_long || (limit.hard != 0 && unsent >= limit.hard))) {
    ++stats_.output_limit_disconnections;
    drop(client, "its unsent replies passed client-output-buffer-limit");
  }
}

std::span<Client* const> Clients::take_woken() {
  taken_.clear();
  taken_.swap(woken_);
  for (Client* client : taken_) client->woken = false;
  return taken_;
}

void Clients::step() {
  constexpr int kClientsPerStep = 128;
  auto next = clients_.upper_bound(reviewed_id_);
  for (int i = 0; i < kClientsPerStep && next != clients_.end(); ++i, ++next) {
    review(*next->second);
    reviewed_id_ = next->first;
  }
  if (next == clients_.end()) {
    reviewed_id_ = 0;
    next_review_ = time_.steady() + kSecond;
  }
}

void Clients::review(Client& client) {
  if (client.kind != Client::Kind::Normal) return;
  enforce_output_limit(client);
  const Nanos timeout = settings_.idle_timeout_seconds * kSecond;
  const bool waits_for_server = client.state == Client::State::Waiting || client.is_held_by_server() ||
                                client.subscriptions != nullptr || client.is_monitor;
  if (timeout != 0 && !waits_for_server && time_.steady() - client.last_active > timeout) {
    log::verbose("Closing client {}, which has been idle for longer than the timeout", client.id);
    kill(client);
  }
}

}  // namespace winnow
