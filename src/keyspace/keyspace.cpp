#include "winnow/keyspace/keyspace.h"

#include <algorithm>
#include <array>

namespace winnow {

Keyspace::Keyspace(const KeyspaceSettings& settings, const ValueSettings& value_settings, Heap& heap,
                   const Timeline& time, UsageRecorder& usage, Random& random)
    : settings_(settings),
      time_(time),
      usage_(usage),
      traits_(random),
      context_{heap, traits_.hasher(), random, value_settings},
      lazy_free_(heap) {
  for (int index = 0; index < settings.databases; ++index) databases_.push_back(make_database(index));
}

Keyspace::~Keyspace() {
  for (std::unique_ptr<Database>& database : databases_) lazy_free_.add(std::move(database));
}

std::unique_ptr<Database> Keyspace::make_database(int index) {
  return std::make_unique<Database>(index, context_, traits_);
}

std::size_t Keyspace::key_count() const {
  std::size_t count = 0;
  for (const Database* database : occupied_) count += database->keys().size();
  return count;
}

void Keyspace::begin_snapshot(Saver& saver) {
  mark_ = !mark_;
  for (Database* database : occupied_) database->index_in_snapshot_ = database->index_;
  lazy_free_.set_saver(&saver);
}

void Keyspace::flush(int index) {
  std::unique_ptr<Database>& slot = databases_[static_cast<std::size_t>(index)];
  if (slot->keys().empty()) return;
  change_count_ += slot->keys().size();
  std::erase(occupied_, slot.get());
  traffic.observer->flushed();
  if (saver() != nullptr) saver()->database_flushed(*slot);
  lazy_free_.add(std::exchange(slot, make_database(index)));
}

void Keyspace::swap(int first, int second) {
  std::swap(databases_[static_cast<std::size_t>(first)], databases_[static_cast<std::size_t>(second)]);
  database(first).index_ = first;
  database(second).index_ = second;
  ++change_count_;
}

// An entry does not record its database, but only one of them can hold its address. The neighbours in
// a span tend to be of one database, so the last match is tried first.
void Keyspace::blocks_moved(std::span<const Move> moves) {
  constexpr std::size_t kBatch = 32;
  std::array<HashCode, kBatch> hashes{};
  std::size_t likely = 0;

  while (!moves.empty()) {
    const std::span<const Move> batch = moves.first(std::min(kBatch, moves.size()));
    moves = moves.subspan(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      hashes[i] = traits_.hash_of(batch[i].to);
      occupied_[likely]->keys().prefetch_bucket(hashes[i]);
      occupied_[likely]->expires().prefetch_bucket(hashes[i]);
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto* entry = reinterpret_cast<const Entry*>(batch[i].to);
      while (!occupied_[likely]->follow_move(hashes[i], batch[i].from, entry)) likely = (likely + 1) % occupied_.size();
    }
  }
}

}  // namespace winnow
