#include "winnow/engine/watches.h"

namespace winnow {

bool Watches::is_live(const Database& database, std::string_view key) const {
  const Entry* entry = database.find(keyspace_.key(key));
  return entry != nullptr && !entry->is_due(keyspace_.time().now());
}

void Watches::add(Client& client, std::string_view key) {
  if (client.watch_failed) return;
  const bool exists = is_live(keyspace_.database(client.database), key);
  if (watchers_.get_or_add(key).try_emplace({client.database, &client}, !exists).second)
    client.watched.push_back({std::string(key), client.database, exists});
}

void Watches::forget(Client& client) {
  for (const WatchedKey& key : std::exchange(client.watched, {})) {
    const auto watchers = watchers_.find(key.name);
    if (watchers == watchers_.end()) continue;
    watchers->second.erase({key.database, &client});
    if (watchers->second.empty()) watchers_.erase(watchers);
  }
  client.watch_failed = false;
}

bool Watches::still_hold(const Client& client) const {
  return !client.watch_failed && std::ranges::all_of(client.watched, [&](const WatchedKey& key) {
    return !key.existed || is_live(keyspace_.database(key.database), key.name);
  });
}

void Watches::key_changed(int database, std::string_view key, bool by_expiry) {
  Watchers* watchers = watchers_.get(key);
  if (watchers == nullptr) return;
  std::erase_if(*watchers, [&](const auto& watcher) {
    const auto [own_database, client] = watcher.first;
    const bool fails = own_database == database && !(by_expiry && watcher.second);
    client->watch_failed |= fails;
    return fails;
  });
}

void Watches::before_replacing(const Database& database, const Database* other) {
  for (const auto& [key, watchers] : watchers_) {
    if (is_live(database, key) || (other != nullptr && is_live(*other, key))) key_changed(database.index(), key, false);
  }
}

}  // namespace winnow
