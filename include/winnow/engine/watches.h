#pragma once

#include "winnow/engine/client.h"
#include "winnow/engine/name_map.h"
#include "winnow/keyspace/keyspace.h"

namespace winnow {

// Who has WATCHed which keys.
class Watches : Pinned {
 public:
  explicit Watches(const Keyspace& keyspace) : keyspace_(keyspace), watchers_(keyspace.context().hasher) {}

  void add(Client& client, std::string_view key);
  void forget(Client& client);
  // Whether no key that the client watches has changed or fallen due.
  bool still_hold(const Client& client) const;

  void key_changed(int database, std::string_view key, bool by_expiry);
  void before_replacing(const Database& database, const Database* other);

  std::size_t key_count() const { return watchers_.size(); }

 private:
  struct Watcher {
    Client* client;
    int database;
    bool was_overdue;  // So its removal is no change.
  };

  bool is_live(const Database& database, std::string_view key) const;

  const Keyspace& keyspace_;
  NameMap<std::vector<Watcher>> watchers_;
};

}  // namespace winnow
