#pragma once

#include <bitset>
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
  using Letters = std::bitset<128>;
  Letters notified;  // Those of notify-keyspace-events, with the shorthand "A" spelled out.

  bool notifies(char letter) const { return notified[static_cast<std::size_t>(letter)]; }
};

struct KeyspaceStats {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  std::uint64_t expired_keys = 0;
  std::uint64_t expired_fields = 0;
  std::uint64_t evicted_keys = 0;
};

// All the databases. Read them here; change them through a ChangeSet.
class Keyspace final : public BlockOwner {
 public:
  Keyspace(const KeyspaceSettings& settings, const ValueSettings& value_settings, Heap& heap, const Timeline& time,
           UsageRecorder& usage, Random& random);
  ~Keyspace() override;

  int database_count() const { return static_cast<int>(databases_.size()); }
  Database& database(int index) const { return *databases_[static_cast<std::size_t>(index)]; }
  // The databases that hold keys, in no order.
  std::span<Database* const> occupied() const { return occupied_; }
  std::size_t key_count() const;

  Key key(std::string_view name) const { return traits_.key(name); }
  void touch(Entry& entry) { entry.set_usage(usage_.accessed(entry.usage())); }

  // Null for none, but only while every change set is settled.
  void set_observer(ChangeObserver* observer) { observer_ = observer; }

  // Rises with every change to data.
  std::uint64_t change_count() const { return change_count_; }

  Heap& heap() const { return context_.heap; }
  const ValueContext& context() const { return context_; }
  const Timeline& time() const { return time_; }
  const KeyspaceSettings& settings() const { return settings_; }
  KeyspaceStats& stats() { return stats_; }
  LazyFree& lazy_free() { return lazy_free_; }

  void blocks_moved(std::span<const Move> moves) override;

  // While true, no key is expired or evicted. Overdue ones are only hidden.
  bool is_frozen = false;

 private:
  friend class ChangeSet;
  friend class WriteKey;

  std::unique_ptr<Database> make_database(int index);
  void flush(int index);
  void swap(int first, int second);

  const KeyspaceSettings& settings_;

  const Timeline& time_;
  UsageRecorder& usage_;

  ChangeObserver* observer_ = nullptr;
  std::uint64_t change_count_ = 0;
  KeyspaceStats stats_;
  EntryTraits traits_;
  ValueContext context_;
  std::vector<std::unique_ptr<Database>> databases_;
  std::vector<Database*> occupied_;
  LazyFree lazy_free_;
};

}  // namespace winnow
