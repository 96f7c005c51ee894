#pragma once

#include "winnow/persistence/aof.h"
#include "winnow/persistence/dump_file.h"
#include "winnow/persistence/loader.h"
#include "winnow/persistence/stream_position.h"

namespace winnow {

// All that keeps the data on disk. It chooses what to load at the start, and says when commands have to wait or fail.
class Persistence : Pinned {
  Disk disk_;

 public:
  Persistence(const Settings& settings, Cache& cache, CommandSink& sink, Disk disk);
  ~Persistence();

  // Claims the files and begins to load them. Unless that fails, `loaded` is called later or at once.
  Status start(std::function<void(Status)> loaded);
  // Where the files said that their data stands.
  const std::optional<StreamPosition>& stored_position() const { return stored_position_; }
  void load(Loader::Plan plan);

  // Where the data stands now, for snapshots and for store_position().
  std::function<std::optional<StreamPosition>()> position;
  // Ends the append-only file with it, for as long as no write follows.
  void store_position();

  // Claims the files that `next` needs.
  std::optional<SettingRefusal> prepare_for(const Settings& next);

  // Call at every turn of the loop. It begins no snapshot unasked while the server `is_stopping`.
  void advance(bool is_stopping);

  bool is_loading() const { return loader.pending(); }
  // False if none of the rest matters to commands.
  bool is_in_the_way() const { return is_troubled_ || cache_.keyspace.saver() != nullptr; }
  // While the disk is behind.
  bool holds_writers() const { return is_aof_behind_ || snapshot.is_backed_up(); }
  // The error that writes get, if any.
  Status check_writable() const;

  Journal journal;
  Snapshot snapshot;
  DumpFile dump;
  Aof aof;
  Loader loader;

 private:
  Result<Loader::Plan> choose_files();
  Status add_source(Loader::Plan& plan, const std::string& path, bool is_needed);
  Status finish_start(bool was_aof_loaded);
  DumpFile::AuxWriter aux_fields_for_dump() const;

  const Settings& settings_;
  Cache& cache_;
  std::optional<StreamPosition> stored_position_;
  bool has_started_ = false;
  bool is_troubled_ = false;
  bool is_aof_behind_ = false;
  bool awaits_first_base_ = false;
  bool dump_outdates_aof_ = false;    // The data as it was loaded has changes that the append-only file lacks.
  std::uint64_t changes_in_aof_ = 0;  // Any count of changes above this is of more that it lacks.
};

}  // namespace winnow
