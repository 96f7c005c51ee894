#include "winnow/engine/watches.h"

namespace winnow {

bool Watches::is_live(const Database& database, std::string_view key) const {
  const Entry* entry = database.find(keyspace_.key(key));
  return entry != nullptr && !entry->is_due(keyspace_.time().now());
}

void Watches::add(Client& client, std::string_view key) {
  std::vector<Watcher>& watchers = watchers_.get_or_add(key);
  const auto is_same = [&](const Watcher& other) {
    return other.client == &client && other.database == client.database;
  };
  if (std::ranges::any_of(watchers, is_same)) return;
  const Database& database = keyspace_.database(client.database);
  const bool exists = is_live(database, key);
  watchers.push_back({&client, client.database, !exists});
  client.watched.push_back({std::string(key), client.database, exists});
}

void Watches::forget(Client& client) {
  for (const WatchedKey& key : std::exchange(client.watched, {})) {
    std::vector<Watcher>& watchers = *watchers_.get(key.name);
    std::erase_if(watchers,
                  [&](const Watcher& other) { return other.client == &client && other.database == key.database; });
    if (watchers.empty()) watchers_.remove(key.name);
  }
  client.watch_failed = false;
}

bool Watches::still_hold(const Client& client) const {
  return !client.watch_failed && std::ranges::all_of(client.watched, [&](const WatchedKey& key) {
    return !key.existed || is_live(keyspace_.database(key.database), key.name);
  });
}

void Watches::key_changed(int database, std::string_view key, bool by_expiry) {
  const std::vector<Watcher>* watchers = watchers_.get(key);
  if (watchers == nullptr) return;
  for (const Watcher& watcher : *watchers) {
    if (watcher.database == database && !(by_expiry && watcher.was_overdue)) watcher.client->watch_failed = true;
  }
}

void Watches::before_replacing(const Database& database, const Database* other) {
  for (const auto& [key, watchers] : watchers_) {
    if (is_live(database, key) || (other != nullptr && is_live(*other, key))) key_changed(database.index(), key, false);
  }
}

}  // namespace winnow
