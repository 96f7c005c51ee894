#pragma once

#include "winnow/engine/clients.h"

namespace winnow {

// Sends clients what they did not just ask for: messages, invalidations and MONITOR's lines.
// One for the client whose command is running waits until that command's whole reply is written.
class Pushes : Pinned {
 public:
  explicit Pushes(Clients& clients) : clients_(clients) {}

  // Null between commands.
  Client* running_client() const { return running_; }
  void set_running_client(Client* client) {
    flush_deferred();
    running_ = client;
  }

  // Calls write(Reply), unless the client is closing.
  template <typename Write>
  void send(Client& client, Write write) {
    if (client.is_closing()) return;
    if (&client == running_) {
      write(Reply(deferred_, client.protocol));
      return;
    }
    client.output.reserve(kKiB);
    write(client.reply());
    delivered(client);
  }

  void flush_deferred() {
    if (deferred_.empty()) [[likely]]
      return;
    running_->output.append(deferred_.view());
    deferred_.reset();
    delivered(*running_);
  }

 private:
  void delivered(Client& client) {
    if (client.backlog() >= kKiB) clients_.enforce_output_limit(client);
    clients_.wake(client);
  }

  Clients& clients_;
  Client* running_ = nullptr;
  ByteBuffer deferred_;
};

}  // namespace winnow
