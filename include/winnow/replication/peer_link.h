#pragma once

#include "winnow/engine/engine.h"

namespace winnow {

// The connection to a primary or a replica. It stays among the clients, to be listed and killed like any other, but
// gets no turns. Destroying this closes it.
class PeerLink : Pinned {
 public:
  PeerLink(Engine& engine, Client& client, Client::Kind kind);
  ~PeerLink() { close(); }

  bool is_open() const { return client() != nullptr; }
  void close();

  // Each returns whether it has moved any bytes. A connection that has ended is closed.
  bool receive();
  bool flush();
  // Only while the output is empty. Returns how many went.
  std::size_t send(std::string_view bytes);

  void queue(std::initializer_list<std::string_view> words) { Reply(output, Protocol::Resp2).bulks(words); }
  // The next line that is not empty, without its line break.
  std::optional<std::string> take_line();

  Nanos since_heard() const { return engine_.time.steady() - last_heard_; }
  void count_as_heard() { last_heard_ = engine_.time.steady(); }
  bool has_timed_out() const { return since_heard() > engine_.settings.replication.timeout_seconds * kSecond; }
  // An empty line each second tells the peer that this end is only busy.
  void keep_alive();

  ByteBuffer input;
  ByteBuffer output;

 private:
  Client* client() const;

  Engine& engine_;
  std::int64_t id_;
  Nanos last_heard_;
  Nanos next_sign_of_life_;
};

}  // namespace winnow
