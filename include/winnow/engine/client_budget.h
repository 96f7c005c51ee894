#pragma once

#include <map>
#include <vector>

#include "winnow/engine/clients.h"

namespace winnow {

// Holds the buffers of all clients together to `maxmemory-clients`. They never count toward `maxmemory`,
// so no client can push keys out.
//
// A client whose replies pile up is not executed until it reads. Once the budget is spent, light clients go on
// as before, and heavy ones wait their turn for a single pass that lets one request or reply exceed it.
// Only clients that hold much and have stopped moving are closed.
class ClientBudget : Pinned {
 public:
  // A client may hold this much of input, and of output, whatever the others do.
  static constexpr std::size_t kLight = 16 * kKiB;

  ClientBudget(const Settings& settings, const Timeline& time, Clients& clients, ServerStats& stats)
      : settings_(settings), time_(time), clients_(clients), stats_(stats) {
    settings_changed();
  }

  // A refusal by any of these three wakes the client when it may pay to ask again.
  bool may_read(Client& client) { return client.input.size() < kLight || may_read_more(client); }
  bool may_execute(Client& client) { return client.backlog() < kLight || may_execute_more(client); }
  // Of a reply that is in the output already, and that can be taken back.
  bool may_keep_reply(Client& client);

  // Call after each turn.
  void count(Client& client) {
    const std::size_t held =
        client.input.capacity() + client.output.capacity() + client.leased.bytes() + client.queued_bytes();
    if ((held | client.held) != 0) [[unlikely]]
      recount(client, held);
    if (pass_holder_ == &client) [[unlikely]]
      release_pass_if_done(client);
  }
  void forget(Client& client);

  void close_stalled_clients();
  void settings_changed();

  std::size_t total() const { return total_; }
  std::size_t waiting() const { return waiters_.size(); }
  // 0 if there is none.
  std::size_t limit() const { return limit_; }

 private:
  // When a heavy client last moved a useful number of bytes, and its count of them then.
  struct Movement {
    Nanos time;
    std::uint64_t bytes;
    bool was_held = false;  // By the server, at the last look.
  };

  bool is_over(std::size_t bytes) const { return limit_ != 0 && bytes > limit_; }
  bool is_spent_for(const Client& client) const;
  bool may_read_more(Client& client);
  bool may_execute_more(Client& client);
  bool take_pass(Client& client);
  bool refuse(Client& client);
  void release_pass_if_done(const Client& client);
  void recount(Client& client, std::size_t held);
  void wake_waiters();
  Client* largest_stalled_client() const;

  const Settings& settings_;
  const Timeline& time_;
  Clients& clients_;
  ServerStats& stats_;
  std::size_t limit_ = 0;
  std::size_t total_ = 0;
  std::map<Client*, Movement> heavy_;
  std::vector<Client*> waiters_;  // In order of arrival.
  Client* pass_holder_ = nullptr;
};

}  // namespace winnow
