#pragma once

#include <string>
#include <vector>

#include "winnow/config/settings.h"
#include "winnow/persistence/disk.h"
#include "winnow/persistence/rdb_writer.h"
#include "winnow/persistence/scratch_file.h"

namespace winnow {

// An RDB file in the making. The loop hands it chunks; a worker compresses, checksums and writes them.
// It must last until the sequel of close() or discard() runs.
class SnapshotFile : Pinned {
 public:
  // It makes the file at `path`, unless it is given one.
  SnapshotFile(Disk& disk, const Settings& settings, std::string path, std::shared_ptr<File> file);

  // Both leave `chunk` empty.
  void put(RdbWriter& chunk) { post_chunk(chunk, false); }
  // Keeps the bytes in a scratch file until put_back().
  void put_aside(RdbWriter& chunk) { post_chunk(chunk, true); }
  void put_back();
  // For bytes that it takes the disk to know.
  void put_from_worker(std::function<void(RdbWriter&)> write);

  // Adds the checksum and syncs. If anything has failed or `commit` does, it removes the file.
  void close(Worker::Task commit, Worker::Sequel sequel);
  void discard(Worker::Sequel sequel);

  // The bytes that the worker has yet to write.
  std::size_t backlog() const { return backlog_; }
  bool has_failed() const { return has_failed_; }

 private:
  void post(Worker::Task task, std::function<void()> then = nullptr);
  void post_chunk(RdbWriter& chunk, bool is_aside);

  // These run on the worker.
  Status append(std::string_view bytes);

  Status append_what_was_aside();
  Status end(Status outcome);

  Disk& disk_;
  const std::string path_;
  const bool compresses_;

  std::size_t backlog_ = 0;
  bool has_failed_ = false;
  bool has_any_aside_ = false;
  std::vector<std::shared_ptr<RdbWriter>> spare_chunks_;

  // Only the worker touches these.
  std::shared_ptr<File> file_;
  std::optional<ScratchFile> aside_;
  std::uint64_t size_ = 0;

  std::uint64_t written_back_ = 0;
  std::uint64_t checksum_ = 0;
  Compressor compressor_;
  Status status_;
};

}  // namespace winnow
