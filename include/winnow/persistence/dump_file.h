#pragma once

#include "winnow/persistence/attempts.h"

namespace winnow {

// The snapshot that `dbfilename` names: when it is saved, and how that went.
class DumpFile : Pinned {
 public:
  using AuxWriter = std::function<void(RdbWriter&)>;

  DumpFile(const Settings& settings, Keyspace& keyspace, Snapshot& snapshot, FileSystem& files);

  // Asked at the start of each save. What it returns runs on the worker.
  std::function<AuxWriter()> aux_fields;

  static std::string path_under(const Settings& settings);
  // Makes sure that no other server writes the file that these settings name.
  Status claim(const Settings& settings);
  // The data as it is now needs no saving.
  void count_as_saved();

  // Returns the count of ended attempts at which this one will be over. Unless `at_once`, or if another snapshot is
  // running, it begins at a later advance().
  std::uint64_t request(bool at_once);
  // It counts as abandoned, so that nobody goes on waiting for it.
  void cancel_request();
  void advance(bool follows_save_points);

  bool is_in_progress() const { return attempts_.is_running() || is_requested_; }
  bool refuses_writes() const {
    const SnapshotSettings& own = settings_.snapshots;
    return attempts_.failures() > 0 && own.stops_writes_on_error && !own.save_points.empty();
  }
  const Attempts& attempts() const { return attempts_; }
  std::uint64_t unsaved_changes() const { return keyspace_.change_count() - saved_changes_; }
  std::int64_t last_save_unix_seconds() const { return last_save_unix_seconds_; }

 private:
  bool is_due() const;
  void begin();
  void end(const Status& outcome, std::uint64_t changes);

  const Settings& settings_;
  Keyspace& keyspace_;
  Snapshot& snapshot_;
  FileSystem& files_;
  std::string claimed_path_;
  std::shared_ptr<PathClaim> claim_;
  Attempts attempts_;
  bool is_requested_ = false;
  std::uint64_t saved_changes_ = 0;
  Nanos last_save_ = 0;
  std::int64_t last_save_unix_seconds_ = 0;
};

}  // namespace winnow
