#include "winnow/engine/tracking.h"

#include <ranges>
#include "winnow/base/prefixes.h"

namespace winnow {
namespace {

// A key's readers are their ids, in order.
auto ids_in(std::string_view bytes) {
  return std::views::iota(std::size_t{0}, bytes.size() / sizeof(std::int64_t)) |
         std::views::transform(
             [=](std::size_t at) { return load<std::int64_t>(bytes.data() + at * sizeof(std::int64_t)); });
}

}  // namespace

void Tracking::enable(Client& client, TrackingOptions options) {
  if (client.tracking == nullptr) {
    client.tracking = std::make_unique<TrackingOptions>();
    ++client_count_;
  }
  if (options.broadcasts && options.prefixes.empty()) options.prefixes.emplace();
  for (const std::string& prefix : options.prefixes) {
    if (!client.tracking->prefixes.contains(prefix)) broadcasts_[prefix].audience.push_back(&client);
  }
  options.prefixes.merge(client.tracking->prefixes);
  *client.tracking = std::move(options);
}

void Tracking::forget(Client& client) {
  if (client.tracking == nullptr) return;
  for (const std::string& prefix : client.tracking->prefixes) {
    Broadcast& broadcast = broadcasts_[prefix];
    std::erase(broadcast.audience, &client);
    if (!broadcast.audience.empty()) continue;
    std::erase(with_news_, &broadcast);
    broadcasts_.erase(prefix);
  }
  client.tracking.reset();
  if (--client_count_ == 0) readers_.reset();
}

Client* Tracking::reader_with_id(std::int64_t id) const {
  Client* client = clients_.find(id);
  return client != nullptr && client->tracking != nullptr && !client->tracking->broadcasts ? client : nullptr;
}

void Tracking::remember(const Client& reader, std::string_view key) {
  if (readers_ == nullptr) readers_ = std::make_unique<Readers>(context_);
  const Table::Place place = readers_->table.find(key);
  const std::string_view old_ids = place.found ? place.record().second : std::string_view();
  const auto known = ids_in(old_ids);
  const auto next = std::ranges::lower_bound(known, reader.id);
  if (next != known.end() && *next == reader.id) return;

  std::string ids(old_ids);
  ids.insert(static_cast<std::size_t>(next - known.begin()) * sizeof reader.id, bytes_of(reader.id));
  // Now and then, the clients that have left are dropped from a key that never changes.
  if (old_ids.size() >= 64 && std::has_single_bit(old_ids.size())) {
    const std::string all = std::exchange(ids, {});
    for (const std::int64_t id : ids_in(all)) {
      if (reader_with_id(id) != nullptr) ids += bytes_of(id);
    }
  }
  readers_->items += ids.size() / sizeof reader.id - old_ids.size() / sizeof reader.id;
  readers_->table.put(place, {key, ids});
  if (is_over_limit()) forget_random_key();
}

void Tracking::key_changed(std::string_view key, const Client* writer) {
  const std::int64_t writer_id = writer == nullptr ? 0 : writer->id;
  for_each_prefix_of(key, broadcasts_, [&](auto& entry) {
    Broadcast& broadcast = entry.second;
    if (broadcast.changed.empty()) with_news_.push_back(&broadcast);
    std::int64_t& only_writer = broadcast.changed.try_emplace(std::string(key), writer_id).first->second;
    if (only_writer != writer_id) only_writer = 0;
    has_news_ = true;
  });
  if (readers_ == nullptr) return;
  if (const Table::Place place = readers_->table.find(key); place.found) invalidate(place, writer);
}

void Tracking::invalidate(const Table::Place& place, const Client* writer) {
  const Record record = place.record();
  for (const std::int64_t id : ids_in(record.second)) {
    Client* reader = reader_with_id(id);
    if (reader != nullptr && !(reader == writer && reader->tracking->ignores_own_writes))
      tell(*reader, {&record.first, 1});
    --readers_->items;
  }
  readers_->table.erase(place);
}

void Tracking::forget_random_key() { invalidate(readers_->table.random_place(context_.salts), nullptr); }

void Tracking::step() {
  if (readers_->heap.pages().has_surplus()) readers_->heap.pages().discard_some();
  for (int i = 0; i < 16 && is_over_limit(); ++i) forget_random_key();
}

void Tracking::send_saved_news() {
  has_news_ = false;
  if (std::exchange(everything_changed_, false)) {
    for (const auto& [id, client] : clients_.all()) {
      if (client->tracking != nullptr) tell(*client, {});
    }
    // What was read since the flush, in the same transaction, is covered too.
    readers_.reset();
  }
  std::vector<std::string_view> keys;
  for (Broadcast* broadcast : with_news_) {
    for (Client* client : broadcast->audience) {
      keys.clear();
      for (const auto& [key, only_writer] : broadcast->changed) {
        if (only_writer != client->id || !client->tracking->ignores_own_writes) keys.emplace_back(key);
      }
      if (!keys.empty()) tell(*client, keys);
    }
    broadcast->changed.clear();
  }
  with_news_.clear();
}

void Tracking::tell(Client& client, std::span<const std::string_view> keys) {
  const std::int64_t redirect = client.tracking->redirect;
  Client* listener = redirect == 0 ? &client : clients_.find(redirect);
  if (listener == nullptr) {
    client.tracking->redirect_is_broken = true;
    if (client.protocol != Protocol::Resp3) return;
    pushes_.send(client, [&](Reply reply) {
      reply.push(2);
      reply.field("tracking-redir-broken").integer(redirect);
    });
    return;
  }

  // RESP2 has no pushes, so there the news goes as a message to a subscriber.
  const bool as_message = listener->protocol == Protocol::Resp2;
  if (as_message && (redirect == 0 || listener->subscriptions == nullptr)) return;
  pushes_.send(*listener, [&](Reply reply) {
    reply.push(as_message ? 3 : 2);
    if (as_message) reply.bulk("message");
    reply.bulk(as_message ? "__redis__:invalidate" : "invalidate");
    keys.empty() ? reply.null() : reply.bulks(keys);
  });
}

}  // namespace winnow
