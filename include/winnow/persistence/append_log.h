#pragma once

#include "winnow/base/timeline.h"
#include "winnow/config/settings.h"
#include "winnow/persistence/disk.h"
#include "winnow/persistence/journal.h"

namespace winnow {

// Moves the journal into a file. One write is under way at a time, and all that arrives meanwhile forms the next
// group. A write that fails is tried again at the same place until it works. Offsets are the journal's.
class AppendLog : Pinned {
 public:
  // Runs on a worker.
  using Opener = std::function<Result<std::shared_ptr<File>>()>;

  AppendLog(const AofSettings& settings, const Timeline& time, Journal& journal, Disk& disk)
      : settings_(settings), time_(time), journal_(journal), disk_(disk) {}

  bool is_open() const { return journal_.aof.is_on(); }
  bool is_writing() const { return is_writing_; }

  // These three only while not writing. The first starts after `size` bytes.
  void open(std::shared_ptr<File> file, std::uint64_t size);
  // Syncs all up to now, and puts what follows in an empty file. After a failure it goes on with the old, if any.
  void switch_to(Opener open_next, Worker::Sequel sequel);
  // Gives up on what it cannot write.
  void close();

  void advance();
  // Whatever the policy.
  void sync_soon() { is_sync_wanted_ = true; }

  // Replies to the writes up to here may be sent.
  std::uint64_t written() const { return written_; }
  std::uint64_t synced() const { return synced_; }
  std::size_t backlog() const { return journal_.aof.offset() - written_; }
  bool has_unsynced() const { return is_writing_ || (is_open() && synced_ < journal_.aof.offset()); }
  std::uint64_t file_size() const { return file_size_; }
  bool is_syncing() const { return is_syncing_; }
  // Why the last write or sync failed; empty if both worked.
  const std::string& error() const { return write_error_.empty() ? sync_error_ : write_error_; }
  // After a failed sync the kernel may have dropped bytes, and later syncs do not say so.
  std::uint64_t failed_syncs() const { return failed_syncs_; }

 private:
  Worker::Task take_group(bool syncs);
  void group_ended(const Status& outcome, bool was_synced);
  void sync();

  const AofSettings& settings_;
  const Timeline& time_;
  Journal& journal_;
  Disk& disk_;

  std::shared_ptr<File> file_;
  std::uint64_t file_size_ = 0;
  ByteBuffer group_;  // The worker's while it is writing, and kept after a failure.
  std::uint64_t written_ = 0;
  std::uint64_t synced_ = 0;
  bool is_writing_ = false;
  bool is_syncing_ = false;
  bool is_sync_wanted_ = false;
  Nanos next_retry_ = 0;
  Nanos next_sync_ = 0;
  std::string write_error_;
  std::string sync_error_;
  std::uint64_t failed_syncs_ = 0;
};

}  // namespace winnow
