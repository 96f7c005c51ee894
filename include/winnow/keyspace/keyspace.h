#pragma once

#include <bitset>
#include <memory>
#include <span>
#include <vector>

#include "winnow/base/timeline.h"
#include "winnow/keyspace/database.h"
#include "winnow/keyspace/lazy_free.h"
#include "winnow/keyspace/observers.h"
#include "winnow/keyspace/traffic.h"

namespace winnow {

// Relative TTLs of the keys that start with `prefix` are shortened by up to `percent`.
struct Jitter {
  std::string prefix;
  int percent;
};

struct KeyspaceSettings {
  int databases = 16;
  int hz = 10;
  std::vector<Jitter> jitters;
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

// Why no key may be expired or evicted. Overdue ones are then only hidden, unless a write needs the key.
enum class Freeze : std::uint8_t { Pause, Loading, Replication, Shutdown };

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
  void touch(Entry& entry) { entry.set_usage(usage_.accessed(entry.usage(), entry.has_deadline())); }

  // It lasts until the database is flushed, or drop_subset().
  void index_subset(Database& database, KeySubset::Test test) {
    database.subset_ =
        std::make_unique<KeySubset>(heap(), traits_, database.keys(), std::move(test), context_.salts.next());
  }

  // Null for none, but only while every change set is settled.
  void set_observer(ChangeObserver* observer) { observer_ = observer; }

  void set_removal_observer(RemovalObserver* observer) { removal_observer_ = observer; }
  // Rises with every change to data.
  std::uint64_t change_count() const { return change_count_; }
  // The same without those of expiry.
  std::uint64_t requested_change_count() const { return change_count_ - expiry_change_count_; }

  // Makes every entry unsaved. The saver must have saved them all by end_snapshot().
  void begin_snapshot(Saver& saver);
  void end_snapshot() { lazy_free_.set_saver(nullptr); }
  Saver* saver() const { return lazy_free_.saver(); }
  // Entries are born with the keyspace's mark, which each snapshot flips.
  bool is_unsaved(const Entry& entry) const { return entry.mark() != mark_; }
  // False if editing the entry would first have to wait for a snapshot. Each call then brings that time nearer.
  bool is_ready_for_edit(const Database& database, Entry& entry) const {
    return saver() == nullptr || saver()->hurry(database, entry);
  }

  Heap& heap() const { return context_.heap; }
  const ValueContext& context() const { return context_; }
  const Timeline& time() const { return time_; }
  const KeyspaceSettings& settings() const { return settings_; }
  KeyspaceStats& stats() { return stats_; }
  LazyFree& lazy_free() { return lazy_free_; }

  void blocks_moved(std::span<const Move> moves) override;

  bool is_frozen() const { return freezes_.any(); }
  void set_frozen(Freeze reason, bool is_frozen) { freezes_[static_cast<std::size_t>(reason)] = is_frozen; }
  // A reader must not see hash fields whose deadline is before this, although they are still there.
  Millis fields_hidden_before() const { return is_frozen() && !is_replaying ? time_.now() : kNoDeadline; }
  // Whether a key that is given this deadline is to be deleted instead.
  bool has_passed(Millis deadline) const { return deadline <= time_.now() && !is_replaying; }

  // While true, commands that have run before are run again, and nothing is overdue for them.
  bool is_replaying = false;
  // It needs an observer before any key is used.
  TrafficFilter traffic;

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
  RemovalObserver* removal_observer_ = nullptr;
  std::uint64_t change_count_ = 0;
  std::uint64_t expiry_change_count_ = 0;
  bool mark_ = false;
  std::bitset<8> freezes_;
  KeyspaceStats stats_;
  EntryTraits traits_;
  ValueContext context_;
  std::vector<std::unique_ptr<Database>> databases_;
  std::vector<Database*> occupied_;
  LazyFree lazy_free_;
};

}  // namespace winnow
