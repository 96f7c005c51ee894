#pragma once

#include <map>
#include <optional>

#include "winnow/eviction/cache.h"
#include "winnow/persistence/rdb_values.h"
#include "winnow/persistence/snapshot_file.h"

namespace winnow {

// Writes the data of one moment to an RDB file, without a fork, while commands go on. One runs at a time.
//
// A cursor walks the tables in steps, and the write path saves any entry that it is about to change ahead of the
// cursor. The entry's mark makes sure that each is written once. RDB does not care about the order of keys, but a
// value must be in one piece: while a big one is being written, all other keys go aside and are put after it.
class Snapshot final : public Job, private Saver {
 public:
  using Libraries = std::function<std::vector<std::string_view>()>;

  struct Order {
    std::string path;
    std::shared_ptr<File> file;  // In place of a path.
    RdbDialect dialect = RdbDialect::Redis;
    // These two run on the worker, for the header and once the file is synced.
    std::function<void(RdbWriter&)> add_aux_fields = [](RdbWriter& /*out*/) {};
    Worker::Task commit = [] { return Status(); };
    // After a failure the file is gone.
    Worker::Sequel sequel;
  };

  static constexpr ErrorText kAbandoned{"it was abandoned"};

  Snapshot(const Settings& settings, Cache& cache, Disk& disk) : settings_(settings), cache_(cache), disk_(disk) {}
  ~Snapshot() override {
    drop_borrowed();
    cache_.keyspace.end_snapshot();
  }

  // The source code of each function library.
  Libraries libraries = [] { return std::vector<std::string_view>(); };

  // Only while idle, and with no key open for writing.
  void begin(Order order);
  // Does nothing once the whole file is on its way. The walk goes on, to put the marks right for the next.
  void abandon();

  bool is_idle() const { return !is_walking_ && !has_open_file(); }
  bool has_open_file() const { return file_ != nullptr; }
  // Writers have to wait, or memory would grow.
  bool is_backed_up() const { return has_open_file() && file_->backlog() > kMostBacklog; }
  std::size_t key_count() const { return is_writing_ ? key_count_ : 0; }
  std::size_t saved_key_count() const { return is_writing_ ? key_count_ - unsaved_ : 0; }

  std::string_view name() const override { return "snapshot"; }
  bool pending() const override;
  void step() override;

 private:
  static constexpr std::size_t kMostBacklog = 4 * kMiB;
  // The cursor stops sooner, which leaves the rest to writers.
  static constexpr std::size_t kMostBacklogForWalking = kMiB;

  struct Lane {
    RdbWriter out;
    int database = -1;
  };

  struct KeyFacts {
    int database;
    Millis deadline;
    Usage usage;
  };

  struct Borrowed {
    KeyFacts facts;
    std::string name;
    Encoding encoding;
    std::string payload;
    bool is_kept = false;

    Value value() const { return {encoding, payload}; }
  };
  using BorrowedByAddress = std::map<const void*, Borrowed>;

  void save(const Database& database, Entry& entry) override;
  void database_flushed(const Database& database) override;
  bool hurry(const Database& database, Entry& entry) override;
  void finish(Value value) override;
  bool keep(Value value) override;
  bool keeps_any() const override { return kept_count_ > 0; }
  void write_some_borrowed() override { write_some(borrowed_.begin()); }

  void write_header(const Order& order);
  void walk_some();
  void end_walk();
  Worker::Sequel sequel_for_file(bool is_abandoned);

  Lane& free_lane() { return big_ ? aside_ : main_; }
  static void select(Lane& lane, int database);
  RdbType start_key(Lane& lane, const KeyFacts& facts, std::string_view name, Value value) const;
  void pass_on_if_full(Lane& lane);

  BorrowedByAddress::iterator find_borrowed(Value value);
  void write_some(BorrowedByAddress::iterator wanted);
  void give_back(BorrowedByAddress::iterator borrowed);
  void drop_borrowed();

  const Settings& settings_;
  Cache& cache_;
  Disk& disk_;

  Order order_;
  std::unique_ptr<SnapshotFile> file_;
  bool is_walking_ = false;
  bool is_writing_ = false;
  std::size_t key_count_ = 0;
  std::size_t unsaved_ = 0;

  std::vector<const Database*> unwalked_;  // The cursor is in the last.
  std::uint64_t cursor_ = 0;
  bool has_announced_database_ = false;
  std::vector<void*> entries_;
  std::size_t bytes_written_ = 0;

  Lane main_;
  Lane aside_;
  BorrowedByAddress borrowed_;
  std::size_t kept_count_ = 0;
  // The borrowed value that is partly in the main lane.
  std::optional<Steps> big_;
  BorrowedByAddress::iterator big_place_;
};

}  // namespace winnow
