#include "winnow/engine/waits.h"

namespace winnow {

void Waits::begin(Client& client, Wait wait) {
  if (client.replies != Client::Replies::On) wait.reply = nullptr;
  by_deadline_[{wait.deadline, client.id}] = &client;
  if (wait.reason == Wait::For::FreedMemory) for_memory_[client.id] = &client;
  client.wait = std::make_unique<Wait>(std::move(wait));
  client.state = Client::State::Waiting;
}

void Waits::finish(Client& client) {
  if (client.wait->reply) client.wait->reply(client.reply());
  forget(client);
  if (client.state == Client::State::Waiting) client.state = Client::State::Running;
  clients_.wake(client);
}

void Waits::forget(Client& client) {
  if (client.wait == nullptr) return;
  by_deadline_.erase({client.wait->deadline, client.id});
  for_memory_.erase(client.id);
  client.wait.reset();
}

}  // namespace winnow
