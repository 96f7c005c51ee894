#pragma once

#include <memory>
#include <span>
#include <vector>

#include "winnow/base/timeline.h"
#include "winnow/keyspace/database.h"
#include "winnow/keyspace/lazy_free.h"
#include "winnow/keyspace/observers.h"

namespace winnow {

struct KeyspaceSettings {
  int databases = 16;
  int hz = 10;
};

struct KeyspaceStats {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  std::uint64_t expired_keys = 0;
  std::uint64_t evicted_keys = 0;
};

// All the databases. Read them here; change them through a ChangeSet.
class Keyspace final : public BlockOwner {
 public:
  Keyspace(const KeyspaceSettings& settings, Heap& heap, const Timeline& time, UsageRecorder& usage, Random& random);

  int database_count() const { return static_cast<int>(databases_.size()); }
  Database& database(int index) const { return *databases_[static_cast<std::size_t>(index)]; }
  // The databases that hold keys, in no order.
  std::span<Database* const> occupied() const { return occupied_; }
  std::size_t key_count() const;

  Key key(std::string_view name) const { return traits_.key(name); }
  void touch(Entry& entry) { entry.set_usage(usage_.accessed(entry.usage())); }

  // Observers must outlive the keyspace or be removed, and not while a change set is open.
  void add_observer(ChangeObserver& observer) { observers_.push_back(&observer); }
  void remove_observer(ChangeObserver& observer) { std::erase(observers_, &observer); }

  // Rises with every change to data.
  std::uint64_t change_count() const { return change_count_; }

  Heap& heap() const { return heap_; }
  const Timeline& time() const { return time_; }
  const KeyspaceSettings& settings() const { return settings_; }
  KeyspaceStats& stats() { return stats_; }
  LazyFree& lazy_free() { return lazy_free_; }

  // Entries of flushed databases cannot be found, so nothing may move while lazy_free() is pending.
  void blocks_moved(std::span<const Move> moves) override;

 private:
  friend class ChangeSet;
  friend class WriteKey;

  std::unique_ptr<Database> make_database(int index);
  void flush(int index);
  void swap(int first, int second);

  const KeyspaceSettings& settings_;
  Heap& heap_;
  const Timeline& time_;
  UsageRecorder& usage_;
  Random& random_;
  std::vector<ChangeObserver*> observers_;
  std::uint64_t change_count_ = 0;
  KeyspaceStats stats_;
  EntryTraits traits_;
  std::vector<std::unique_ptr<Database>> databases_;
  std::vector<Database*> occupied_;
  LazyFree lazy_free_;
};

}  // namespace winnow
