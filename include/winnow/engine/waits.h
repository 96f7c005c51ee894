#pragma once

#include <deque>
#include <map>

#include "winnow/engine/clients.h"
#include "winnow/engine/name_map.h"

namespace winnow {

// The clients whose last command has yet to be answered. They run nothing else until it is.
class Waits : Pinned {
 public:
  struct ReadyKey {
    int database;
    std::string name;
  };

  Waits(Clients& clients, const Hasher& hasher) : clients_(clients), queues_(hasher) {}

  void begin(Client& client, Wait wait);
  // Writes the wait's reply and lets the client go on.
  void finish(Client& client);
  // Lets a client go on that has been answered in another way.
  void release(Client& client);
  void forget(Client& client);

  void finish_due(Nanos now) {
    while (next_deadline() <= now) finish(*by_deadline_.begin()->second);
  }
  void finish_those_over();

  void key_changed(int database, std::string_view key);
  void database_changed(int database);
  // Keys that have changed while someone waited for them, in that order.
  bool has_ready_key() const { return !ready_.empty(); }
  ReadyKey take_ready_key();
  // The client that has waited longest for the key since `ticket`, or null. If the key is missing, only one that
  // wants to hear of that.
  Client* next_in_line(const ReadyKey& key, std::uint64_t ticket, bool key_exists);

  Nanos next_deadline() const { return by_deadline_.empty() ? kNever : by_deadline_.begin()->first.first; }
  std::size_t size() const { return by_deadline_.size(); }
  std::size_t key_count() const { return queues_.size(); }
  // Those whose deletion someone waits to hear of.
  std::size_t deletion_key_count() const;

 private:
  struct Queue {
    std::map<std::uint64_t, Client*> by_ticket;
    std::size_t told_of_deletion = 0;
    bool is_ready = false;
  };

  Queue* queue_for(int database, std::string_view key);

  Clients& clients_;
  std::map<std::pair<Nanos, std::int64_t>, Client*> by_deadline_;  // All of them; the id breaks ties.
  std::map<std::int64_t, Client*> polled_;
  NameMap<std::map<int, Queue>> queues_;  // By key and database.
  std::deque<ReadyKey> ready_;
  std::uint64_t last_ticket_ = 0;
};

}  // namespace winnow
