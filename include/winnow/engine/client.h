#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <set>
#include <string>

#include "winnow/base/byte_buffer.h"
#include "winnow/base/clock.h"
#include "winnow/config/settings.h"
#include "winnow/engine/leased_strings.h"
#include "winnow/engine/link.h"
#include "winnow/engine/transaction.h"
#include "winnow/persistence/journal.h"
#include "winnow/resp/reply.h"
#include "winnow/resp/request_parser.h"
#include "winnow/values/value.h"

namespace winnow {

struct User;

inline constexpr Nanos kNever = std::numeric_limits<Nanos>::max();

// Why a client's commands stopped running for now.
enum class Progress : std::uint8_t {
  NeedsInput,
  Yielded,     // Others get a turn first.
  Backlogged,  // Its replies have to be read first.
  OverBudget,  // Other clients' buffers have to shrink first.
  Paused,
  Stopped,  // Its state is not Running.
};

// A command that has run but whose reply is not due yet.
struct Wait {
  // Work is the server's own, and ends by itself.
  enum class For : std::uint8_t { Work, Replicas, Keys };

  For reason;
  Nanos deadline = kNever;
  std::function<Done(Reply)> reply;  // For a wait on keys, the one at the deadline.

  std::function<bool()> is_over;  // If set, it is asked at every turn of the loop.

  // The command runs again whenever one of the keys changes and is of this type.
  std::vector<std::string> keys;
  Type type = Type::String;
  bool is_told_of_deletion = false;  // Then it runs whatever the key has become.
  std::vector<std::string> words;

  std::uint64_t ticket = 0;  // Its place in line.
  bool is_muted = false;
};

struct WatchedKey {
  std::string name;
  int database;
  bool existed;
};

enum class Topic : std::uint8_t { Channel, Pattern, Shard };

struct Subscriptions {
  using Names = std::set<std::string>;
  std::array<Names, 3> names;

  Names& of(Topic topic) { return names[static_cast<std::size_t>(topic)]; }
};

struct TrackingOptions {
  std::int64_t redirect = 0;
  bool broadcasts = false;
  bool opts_in = false;
  bool opts_out = false;
  bool ignores_own_writes = false;
  std::set<std::string> prefixes;

  bool has_exception = false;  // CLIENT CACHING has reversed the default for now.
  bool redirect_is_broken = false;

  bool remembers_reads() const { return !broadcasts && opts_in == has_exception; }
};

// What a replica says of itself before it syncs.
struct ReplicaFacts {
  std::string host;
  int port = 0;
  RdbDialect dialect = RdbDialect::Redis;
  bool takes_end_mark = false;
  bool takes_new_id = false;
  bool wants_only_snapshot = false;
  bool wants_only_functions = false;
};

// Everything that the server knows about one connection.
struct Client : Pinned {
  enum class State : std::uint8_t {
    Running,
    Waiting,
    HandedOver,  // Replication reads and writes its link.
    Leaving,     // Is closed once its replies are sent.
    Killed,      // Is closed at the next safe point.
  };
  enum class Kind : std::uint8_t { Normal, Replica, Primary };
  enum class Replies : std::uint8_t { On, Off, SkipNext, SkipThis };

  Reply reply() { return {output, protocol}; }
  // The size of its unsent replies.
  std::size_t backlog() const { return output.size() + leased.bytes(); }
  // Drops the replies that came after backlog() was this.
  void take_back(std::size_t start) {
    leased.drop_past(start);
    output.truncate(start - leased.bytes());
  }
  // One write, which leaves in the backlog what it does not take. Returns as Link::send().
  std::optional<std::size_t> send_replies() {
    if (!leased.empty()) [[unlikely]] {
      const std::optional<std::size_t> size = leased.send(output, *link);
      takes_long_writes = link->writable();
      return size;
    }
    takes_long_writes = false;
    const std::optional<std::size_t> size = link->send(output.view().substr(0, kLargestTransfer));
    output.consume(size.value_or(0));
    return size;
  }

  bool has(Permission permission) const {
    return permission == Permission::Yes || (permission == Permission::Local && peer.is_local);
  }
  bool is_closing() const { return state == State::Leaving || state == State::Killed; }

  bool is_held_by_server() const {
    return awaits_budget || awaits_aof || progress == Progress::Paused ||
           (state == State::Waiting && wait->reason == Wait::For::Work);
  }
  std::size_t subscription_count(Topic topic) const {
    return subscriptions == nullptr ? 0 : subscriptions->of(topic).size();
  }
  std::size_t queued_bytes() const { return transaction == nullptr ? 0 : transaction->bytes(); }

  // What every request touches comes first.
  std::unique_ptr<Link> link;
  ByteBuffer input;
  ByteBuffer output;
  LeasedStrings leased;
  PartialRequest partial;
  State state = State::Running;
  Progress progress = Progress::NeedsInput;
  Protocol protocol = Protocol::Resp2;
  Replies replies = Replies::On;
  Kind kind = Kind::Normal;
  bool authenticated = false;
  bool no_touch = false;
  bool no_evict = false;
  bool is_monitor = false;
  bool watch_failed = false;
  bool woken = false;
  bool awaits_budget = false;
  bool awaits_aof = false;
  bool has_just_blocked = false;
  Readers journaled_for = Readers::All;
  bool input_ended = false;
  bool output_ended = false;
  bool takes_long_writes = false;  // Its last write had leased strings, and was taken whole.
  int database = 0;
  const User* user = nullptr;
  Client* caller = nullptr;  // Of a script, if this is the client as which scripts run commands.
  // Each is null while the client is not in that mode.
  std::unique_ptr<Transaction> transaction;
  std::unique_ptr<Subscriptions> subscriptions;
  std::unique_ptr<TrackingOptions> tracking;
  std::size_t held = 0;  // Its buffers' bytes, as last counted toward the budget.
  // Where its last write ends in each of the journal's streams.
  std::uint64_t aof_offset = 0;
  std::uint64_t replication_offset = 0;
  KnownCommand* last_command = nullptr;
  Nanos last_active = 0;
  std::uint64_t commands = 0;
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;

  std::int64_t id = 0;
  Nanos created = 0;
  Nanos over_soft_limit_since = kNever;
  std::unique_ptr<Wait> wait;
  std::unique_ptr<ReplicaFacts> announced;
  std::vector<WatchedKey> watched;
  Peer peer;
  std::string name;
  std::string library_name;
  std::string library_version;
};

}  // namespace winnow
