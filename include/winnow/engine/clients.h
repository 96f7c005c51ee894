#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "winnow/base/scheduler.h"
#include "winnow/base/timeline.h"
#include "winnow/config/settings.h"
#include "winnow/engine/client.h"
#include "winnow/engine/server_stats.h"

namespace winnow {

// Owns the connected clients, and the queue of those that need a turn although their link reported nothing.
// As a Job, it looks over them once a second for those that have been idle or behind for too long.
class Clients final : public Job {
 public:
  using ById = std::map<std::int64_t, std::unique_ptr<Client>>;

  Clients(const ClientSettings& settings, const Timeline& time, ServerStats& stats)
      : settings_(settings), time_(time), stats_(stats) {}

  Client& add(std::unique_ptr<Link> link, Peer peer);
  // Only at a safe point, when nothing up the stack refers to the client.
  void remove(Client& client);
  const ById& all() const { return clients_; }
  // Null if it has gone.
  Client* find(std::int64_t id) const {
    const auto found = clients_.find(id);
    return found == clients_.end() ? nullptr : found->second.get();
  }

  // Safe at any time.
  void kill(Client& client);
  // The same, but lets the client whose command is running have its reply.
  void dismiss(Client& client, const Client* running) {
    if (&client == running) client.state = Client::State::Leaving;
    else kill(client);
  }
  // Kills the client and says why in the log.
  void drop(Client& client, std::string_view cause);
  void enforce_output_limit(Client& client);

  void wake(Client& client) {
    if (!std::exchange(client.woken, true)) woken_.push_back(&client);
  }
  bool any_woken() const { return !woken_.empty(); }
  // Valid until the next call.
  std::span<Client* const> take_woken();

  std::string_view name() const override { return "clients"; }
  bool pending() const override { return time_.steady() >= next_review_; }
  void step() override;

 private:
  void review(Client& client);

  const ClientSettings& settings_;
  const Timeline& time_;
  ServerStats& stats_;
  ById clients_;
  std::vector<Client*> woken_;
  std::vector<Client*> taken_;
  std::int64_t last_id_ = 0;
  Nanos next_review_ = 0;
  std::int64_t reviewed_id_ = 0;
};

}  // namespace winnow
