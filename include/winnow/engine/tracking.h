#pragma once

#include <map>

#include "winnow/containers/table.h"
#include "winnow/engine/pushes.h"
#include "winnow/values/value.h"

namespace winnow {

// Tells clients when keys that they may have cached change. Like Redis, it does not tell databases apart.
// As a Job, it keeps its table of keys within tracking-table-max-keys.
class Tracking final : public Job {
 public:
  Tracking(const ClientSettings& settings, const ValueContext& context, Clients& clients, Pushes& pushes)
      : settings_(settings), context_(context), clients_(clients), pushes_(pushes) {}

  // Adds to the prefixes that the client has already.
  void enable(Client& client, TrackingOptions options);
  void forget(Client& client);

  void remember(const Client& reader, std::string_view key);
  // `writer` is null for expiry and eviction.
  void key_changed(std::string_view key, const Client* writer);
  void everything_changed() { has_news_ = everything_changed_ = client_count_ > 0; }
  // Sends what was saved up during a command: broadcasts, and word of a flush.
  void send_news() {
    if (has_news_) [[unlikely]]
      send_saved_news();
  }

  std::size_t client_count() const { return client_count_; }
  std::size_t key_count() const { return readers_ == nullptr ? 0 : readers_->table.size(); }
  std::size_t item_count() const { return readers_ == nullptr ? 0 : readers_->items; }
  std::size_t prefix_count() const { return broadcasts_.size(); }

  std::string_view name() const override { return "tracking"; }
  bool pending() const override {
    return is_over_limit() || (readers_ != nullptr && readers_->heap.pages().has_surplus());
  }
  void step() override;

 private:
  // Each key with the ids of the clients that read it. It has its own heap, so it pushes no data out.
  struct Readers {
    explicit Readers(const ValueContext& context)
        : table(*account.make<Table>(account, context.hasher, context.salts.next())) {}

    Heap heap;
    Account account{heap};
    Table& table;  // It goes with the heap, all at once.
    std::size_t items = 0;
  };

  struct Broadcast {
    std::vector<Client*> audience;
    std::map<std::string, std::int64_t, std::less<>> changed;  // Each key with the id of its only writer, or 0.
  };

  bool is_over_limit() const {
    return settings_.tracked_keys != 0 && std::cmp_greater(key_count(), settings_.tracked_keys);
  }
  Client* reader_with_id(std::int64_t id) const;
  void invalidate(const Table::Place& place, const Client* writer);
  void forget_random_key();
  void send_saved_news();
  // No keys stands for all.
  void tell(Client& client, std::span<const std::string_view> keys);

  const ClientSettings& settings_;
  const ValueContext& context_;
  Clients& clients_;
  Pushes& pushes_;
  std::unique_ptr<Readers> readers_;
  std::map<std::string, Broadcast, std::less<>> broadcasts_;  // By prefix.
  std::vector<Broadcast*> with_news_;
  std::size_t client_count_ = 0;
  bool has_news_ = false;
  bool everything_changed_ = false;
};

}  // namespace winnow
