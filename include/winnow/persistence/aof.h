#pragma once

#include "winnow/persistence/aof_folder.h"
#include "winnow/persistence/append_log.h"
#include "winnow/persistence/attempts.h"

namespace winnow {

// The append-only file: it follows `appendonly`, and is rewritten when asked to or when it has grown.
//
// A rewrite starts a new increment and a snapshot at the same moment. When the snapshot is whole, the manifest drops
// all files but those two. Turning the file on is a rewrite with nothing before it.
class Aof : Pinned {
 public:
  Aof(const Settings& settings, const Timeline& time, Snapshot& snapshot, Journal& journal, Disk& disk);

  // Makes sure that no other server writes the files, and reads their manifest. It lapses while nothing needs it.
  Status claim(const Settings& settings);
  bool is_claimed() const { return claim_ != nullptr; }
  const AofFolder& folder() const { return folder_; }
  const Manifest& manifest() const { return manifest_; }
  Result<std::string> set_aside(std::string_view suffix);

  // For when the manifest's files have been loaded.
  Status resume();
  // For when the one file of an old Redis has.
  void replace_single_file() { replaces_single_file_ = true; }

  // While the data is being replaced. The log closes, and is rewritten afterwards.
  void set_suspended(bool is_suspended) { is_suspended_ = is_suspended; }

  void request_rewrite() { is_requested_ = true; }
  void advance(bool may_rewrite_unasked);

  // Whether the files would give the data as it is, apart from the log's backlog.
  bool is_whole() const { return is_whole_; }
  bool lacks_base() const { return settings_.aof.is_on && !is_whole_; }
  bool is_rewrite_waiting() const { return !rewrites_.is_running() && (is_requested_ || lacks_base()); }
  // Why writes cannot be logged; empty if they can.
  std::string_view error() const;

  AppendLog& log() { return log_; }
  const AppendLog& log() const { return log_; }
  const Attempts& rewrites() const { return rewrites_; }
  std::uint64_t size() const { return closed_size_ + log_.file_size(); }
  std::uint64_t size_after_rewrite() const { return size_after_rewrite_; }

 private:
  bool wants_rewrite(bool may_rewrite_unasked) const;
  void begin_rewrite();
  void begin_increment();
  void part_ended(const Status& outcome);
  void commit();
  void end_rewrite(const Status& outcome);
  Status measure(const Manifest& manifest, std::uint64_t& size) const;

  const Settings& settings_;
  Snapshot& snapshot_;
  Disk& disk_;
  AppendLog log_;
  AofFolder folder_;
  std::unique_ptr<PathClaim> claim_;
  Manifest manifest_;
  bool is_whole_ = false;
  bool is_suspended_ = false;
  bool replaces_single_file_ = false;
  std::uint64_t closed_size_ = 0;  // Of the files before the log's.
  std::uint64_t size_after_rewrite_ = 0;
  std::uint64_t mended_syncs_ = 0;

  Attempts rewrites_;
  bool is_requested_ = false;
  // Of the running rewrite.
  Manifest next_;
  int parts_left_ = 0;
  std::string part_error_;
  std::uint64_t failed_syncs_before_ = 0;
};

}  // namespace winnow
