#pragma once

#include "winnow/base/large_spares.h"
#include "winnow/engine/dispatcher.h"

namespace winnow {

// Gives clients their turns. A turn is one read, the commands that it completes, and one write.
class Exchange : Pinned {
 public:
  Exchange(Engine& engine, Keyspace& keyspace)
      : engine_(engine),
        dispatcher_(engine, keyspace, Dispatcher::Role::Usual),
        busy_dispatcher_(engine, keyspace, Dispatcher::Role::WhileBusy) {}

  // Returns null, after telling the peer why, if the connection is not accepted.
  Client* admit(std::unique_ptr<Link> link, Peer peer);
  // Gives each a turn. May destroy these clients, but no other.
  void serve(std::span<Client* const> clients);
  // From then on it gets no turn, but the one that removes it once it is killed.
  void hand_over(Client& client, Client::Kind kind);
  // Sends the replies whose writes have reached the append-only file. May destroy those clients.
  void release_written();
  // From inside a long script: answers all the other clients, and destroys none.
  void serve_while_busy();

  LargeSpares& large_inputs() { return large_inputs_; }

 private:
  void take_turns(std::span<Client* const> clients);
  void take_input(Client& client, ByteBuffer& spare);
  void execute(Client& client, ByteBuffer& spare_input);
  void finish_turn(Client& client);
  void finish_long_request(Client& client);
  bool wants_input(Client& client);
  void receive(Client& client);
  void send(Client& client);
  bool has_more_to_do(Client& client);
  void remove(Client& client);

  Engine& engine_;
  std::array<ByteBuffer, 2> spare_inputs_;
  ByteBuffer spare_output_;
  LargeSpares large_inputs_;
  // These get no turn, so that their replies do not fall ever further behind.
  std::vector<Client*> awaiting_aof_;
  std::uint64_t released_offset_ = 0;
  std::size_t handed_over_ = 0;
  std::vector<Client*> chosen_;
  Dispatcher dispatcher_;
  Dispatcher busy_dispatcher_;
};

}  // namespace winnow
