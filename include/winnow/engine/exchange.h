#pragma once

#include "winnow/engine/dispatcher.h"

namespace winnow {

// Gives a client its turn: one read, the commands that it completes, and one write.
class Exchange : Pinned {
 public:
  Exchange(Engine& engine, Keyspace& keyspace) : engine_(engine), dispatcher_(engine, keyspace) {}

  // Returns null, after telling the peer why, if the connection is not accepted.
  Client* admit(std::unique_ptr<Link> link, Peer peer);
  // May destroy the client, but no other.
  void serve(Client& client);

 private:
  void take_turn(Client& client);
  bool wants_input(Client& client);
  void receive(Client& client);
  void send(Client& client);
  bool has_more_to_do(Client& client);
  void remove(Client& client);

  Engine& engine_;
  ByteBuffer spare_input_;
  ByteBuffer spare_output_;
  Dispatcher dispatcher_;
};

}  // namespace winnow
