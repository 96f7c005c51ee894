#include "winnow/engine/client_budget.h"

#include <algorithm>

namespace winnow {
namespace {

constexpr std::size_t kBacklog = 256 * kKiB;
constexpr Nanos kStallTime = kSecond;

std::size_t limit_for(const ClientMemoryLimit& limit, std::uint64_t maxmemory) {
  switch (limit.unit) {
    case ClientMemoryLimit::Unit::Bytes: return limit.amount;
    case ClientMemoryLimit::Unit::Percent: return maxmemory / 100 * limit.amount;
    case ClientMemoryLimit::Unit::Automatic: break;
  }
  return maxmemory == 0 ? 0 : std::max<std::size_t>(maxmemory / 10, 256 * kMiB);
}

}  // namespace

void ClientBudget::settings_changed() {
  limit_ = limit_for(settings_.clients.memory_limit, settings_.eviction.maxmemory);
  wake_waiters();
}

bool ClientBudget::is_spent_for(const Client& client) const {
  return !client.no_evict && is_over(total_ - client.held + client.input.size() + client.backlog());
}

bool ClientBudget::may_read_more(Client& client) {
  return !is_spent_for(client) || (client.progress == Progress::NeedsInput && take_pass(client)) || refuse(client);
}

// Many clients send a whole pipeline before they read. If its replies are the smaller part, running it
// holds less memory than keeping it would.
bool ClientBudget::may_execute_more(Client& client) {
  // Longer writes cost the kernel less, and leased strings take no room in the CPU's cache.
  const std::size_t usual = client.takes_long_writes ? kLargestTransfer : kBacklog;
  if (client.backlog() > std::max(usual, client.input.size())) return false;
  return !is_spent_for(client) || refuse(client);
}

bool ClientBudget::may_keep_reply(Client& client) {
  return !is_spent_for(client) || take_pass(client) || refuse(client);
}

bool ClientBudget::refuse(Client& client) {
  if (!std::exchange(client.awaits_budget, true)) waiters_.push_back(&client);
  return false;
}

bool ClientBudget::take_pass(Client& client) {
  if (pass_holder_ == nullptr) pass_holder_ = &client;
  return pass_holder_ == &client;
}

void ClientBudget::recount(Client& client, std::size_t held) {
  const bool shrank = held < client.held;
  total_ = total_ - client.held + held;
  client.held = held;

  if (held < 2 * kLight) {
    heavy_.erase(&client);
  } else {
    const Movement now{time_.steady(), client.bytes_in + client.bytes_out};
    Movement& last = heavy_.try_emplace(&client, now).first->second;
    if (now.bytes - last.bytes >= kLight) last = now;
  }
  if (shrank && !is_over(total_)) wake_waiters();
}

void ClientBudget::release_pass_if_done(const Client& client) {
  if (client.input.size() >= kLight && client.progress == Progress::NeedsInput) return;
  if (client.backlog() >= kLight) return;
  pass_holder_ = nullptr;
  wake_waiters();
}

void ClientBudget::forget(Client& client) {
  if (std::exchange(client.awaits_budget, false)) std::erase(waiters_, &client);
  client.input.reset();
  client.take_back(0);
  client.output.reset();
  client.transaction.reset();
  count(client);
}

void ClientBudget::wake_waiters() {
  for (Client* client : std::exchange(waiters_, {})) {
    client->awaits_budget = false;
    clients_.wake(*client);
  }
}

void ClientBudget::close_stalled_clients() {
  // Time spent waiting for the server is not stalling.
  for (auto& [client, last] : heavy_) {
    const bool is_held = client->awaits_aof || (client->output.empty() && client->is_held_by_server());
    if (std::exchange(last.was_held, is_held) || is_held) last.time = time_.steady();
  }
  while (is_over(total_) || !waiters_.empty()) {
    Client* client = largest_stalled_client();
    if (client == nullptr) return;
    ++stats_.evicted_clients;
    clients_.drop(*client, "it has stalled, and clients' buffers are over maxmemory-clients");
    forget(*client);
  }
}

Client* ClientBudget::largest_stalled_client() const {
  Client* largest = nullptr;
  for (const auto& [client, last] : heavy_) {
    if (client->no_evict || client->kind != Client::Kind::Normal || time_.steady() - last.time < kStallTime) continue;
    if (largest == nullptr || std::pair(client->held, client->id) > std::pair(largest->held, largest->id)) {
      largest = client;
    }
  }
  return largest;
}

}  // namespace winnow
