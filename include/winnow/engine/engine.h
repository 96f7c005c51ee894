#pragma once

#include <functional>
#include <string>

#include "winnow/base/files.h"
#include "winnow/engine/change_relay.h"
#include "winnow/engine/client_budget.h"
#include "winnow/engine/courier.h"
#include "winnow/engine/exchange.h"
#include "winnow/engine/executor.h"
#include "winnow/engine/host.h"
#include "winnow/engine/latency_monitor.h"
#include "winnow/engine/monitors.h"
#include "winnow/engine/pause.h"
#include "winnow/engine/pubsub.h"
#include "winnow/engine/replayer.h"
#include "winnow/engine/replicator.h"
#include "winnow/engine/shutdown.h"
#include "winnow/engine/slow_log.h"
#include "winnow/engine/tracking.h"
#include "winnow/engine/users.h"
#include "winnow/engine/waits.h"
#include "winnow/engine/watches.h"
#include "winnow/eviction/cache.h"
#include "winnow/persistence/persistence.h"

namespace winnow {

class Scripting;

// All that the engine takes from outside, so that a test can supply its own.
struct Environment {
  const Clock& clock;
  FileSystem& files;
  Host& host;
  std::function<std::uint64_t()> entropy;
};

// How the server was started.
struct Origin {
  std::string executable;
  std::string config_file;  // Absolute; empty if there is none.
  std::string directory;
};

// A whole server but for its sockets. It only holds the parts and keeps their time; each has its own header.
class Engine : Pinned {
  Settings settings_;

 public:
  Engine(Settings initial, Origin started_from, const Environment& outside, const std::vector<Family>& families,
         std::unique_ptr<Replicator> (*make_replicator)(Engine&));
  ~Engine();

  // Applies the settings that name commands: rename-command and the users.
  Status start();
  // Begins to load the data, and tells the host when that is over.
  Status load();

  // False if nothing can refuse or delay a command with these flags.
  bool has_obstacles_for(Flag flags) const {
    if (pause.is_on() || persistence.is_loading() || !standing.stale_refusal.empty()) return true;
    return has(flags, Flag::Write | Flag::MayReplicate) &&
           (persistence.is_in_the_way() || shutdown.is_on() || !standing.write_refusal.empty() ||
            standing.is_failing_over);
  }
  // The error that a client's write gets, if any.
  Status check_writable() const {
    return standing.write_refusal.empty() ? persistence.check_writable() : ErrorText{standing.write_refusal};
  }
  bool holds_writers() const { return persistence.holds_writers() || shutdown.is_on() || standing.is_failing_over; }

  bool is_authenticated(const Client& client) const { return client.authenticated || users.is_open(); }

  // All or nothing.
  std::optional<SettingRefusal> change_settings(Settings next);
  // So that CONFIG GET and CONFIG REWRITE know.
  void set_primary(const std::optional<Address>& primary) { settings_.replication.primary = primary; }
  void reset_stats();
  // Ends the client's transaction, WATCHes, subscriptions, tracking and monitoring.
  void leave_modes(Client& client);

  // Does what is due apart from links' events: timeouts, the tick, the woken clients and one slice.
  // Returns whether there may be more; if not, nothing is due before next_deadline().
  bool advance();
  // From inside a script, while busy_error is set.
  void serve_while_busy();
  Nanos next_deadline() const { return std::min({next_tick_, waits.next_deadline(), pause.deadline()}); }

  const Settings& settings = settings_;
  const Origin origin;
  const Environment environment;
  const std::string run_id;
  Timeline time;
  ServerStats stats;
  Cache cache;
  Scheduler scheduler;
  Replayer replayer;
  Persistence persistence;
  Shutdown shutdown;
  Courier courier;
  CommandTable commands;
  Users users;
  SlowLog slow_log;
  LatencyMonitor latency_monitor;
  Clients clients;
  ClientBudget budget;
  Waits waits;
  Pause pause;
  Watches watches;
  Pushes pushes;
  PubSub pubsub;
  Monitors monitors;
  Tracking tracking;
  ChangeRelay relay;
  Executor executor;
  Exchange exchange;
  Standing standing;
  std::unique_ptr<Replicator> replicator;
  std::shared_ptr<Scripting> scripting;  // Null until a script is first used.
  bool has_held_writers = false;         // Since holds_writers() was last false.
  std::string_view busy_error;           // Empty unless a script has run for too long.

 private:
  void tick();

  Nanos next_tick_ = 0;
};

}  // namespace winnow
