#pragma once

#include <map>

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
  // For each database and client, whether the key was overdue already, so that its removal is no change. A watcher
  // that has been told is dropped.
  using Watchers = std::map<std::pair<int, Client*>, bool>;

  bool is_live(const Database& database, std::string_view key) const;

  const Keyspace& keyspace_;
  NameMap<Watchers> watchers_;
};

}  // namespace winnow
