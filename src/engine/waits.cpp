#include "winnow/engine/waits.h"

namespace winnow {

void Waits::begin(Client& client, Wait wait) {
  wait.is_muted = client.replies != Client::Replies::On;
  wait.ticket = ++last_ticket_;
  by_deadline_[{wait.deadline, client.id}] = &client;
  if (wait.is_over) polled_[client.id] = &client;
  for (const std::string& key : wait.keys) {
    Queue& queue = queues_.get_or_add(key)[client.database];
    if (queue.by_ticket.emplace(wait.ticket, &client).second && wait.is_told_of_deletion) ++queue.told_of_deletion;
  }
  client.wait = std::make_unique<Wait>(std::move(wait));
  client.state = Client::State::Waiting;
}

void Waits::finish(Client& client) {
  if (!client.wait->is_muted) client.wait->reply(client.reply());
  release(client);
}

void Waits::finish_those_over() {
  for (auto next = polled_.begin(); next != polled_.end();) {
    Client& client = *(next++)->second;
    if (client.wait->is_over()) finish(client);
  }
}

void Waits::release(Client& client) {
  forget(client);
  if (client.state == Client::State::Waiting) client.state = Client::State::Running;
  clients_.wake(client);
}

void Waits::forget(Client& client) {
  const std::unique_ptr<Wait> wait = std::move(client.wait);
  if (wait == nullptr) return;
  by_deadline_.erase({wait->deadline, client.id});
  polled_.erase(client.id);
  for (const std::string& key : wait->keys) {
    Queue* queue = queue_for(client.database, key);
    if (queue == nullptr || queue->by_ticket.erase(wait->ticket) == 0) continue;  // It was named twice.
    if (wait->is_told_of_deletion) --queue->told_of_deletion;
    if (!queue->by_ticket.empty()) continue;
    std::map<int, Queue>& by_database = *queues_.get(key);
    by_database.erase(client.database);
    if (by_database.empty()) queues_.remove(key);
  }
}

std::size_t Waits::deletion_key_count() const {
  std::size_t count = 0;
  for (const auto& [key, by_database] : queues_) {
    for (const auto& [database, queue] : by_database) count += queue.told_of_deletion > 0 ? 1 : 0;
  }
  return count;
}

Waits::Queue* Waits::queue_for(int database, std::string_view key) {
  std::map<int, Queue>* by_database = queues_.get(key);
  if (by_database == nullptr) return nullptr;
  const auto found = by_database->find(database);
  return found == by_database->end() ? nullptr : &found->second;
}

void Waits::key_changed(int database, std::string_view key) {
  Queue* queue = queue_for(database, key);
  if (queue != nullptr && !std::exchange(queue->is_ready, true)) ready_.push_back({database, std::string(key)});
}

void Waits::database_changed(int database) {
  for (const auto& [key, by_database] : queues_) key_changed(database, key);
}

Waits::ReadyKey Waits::take_ready_key() {
  ReadyKey key = std::move(ready_.front());
  ready_.pop_front();
  if (Queue* queue = queue_for(key.database, key.name)) queue->is_ready = false;
  return key;
}

Client* Waits::next_in_line(const ReadyKey& key, std::uint64_t ticket, bool key_exists) {
  const Queue* queue = queue_for(key.database, key.name);
  if (queue == nullptr || (!key_exists && queue->told_of_deletion == 0)) return nullptr;
  const auto next = queue->by_ticket.upper_bound(ticket);
  return next == queue->by_ticket.end() ? nullptr : next->second;
}

}  // namespace winnow
