#pragma once

#include <deque>

#include "winnow/config/settings.h"
#include "winnow/replication/spool.h"

namespace winnow {

// The recent part of the stream of changes, one copy for all replicas. The last `repl-backlog-size` bytes are in
// memory, for those that reconnect. What a replica still needs beyond that goes to disk.
class Backlog : Pinned {
 public:
  // Bytes from some offset on: in memory, or else in a spool.
  struct Piece {
    std::string_view bytes;
    const Spool* spool = nullptr;
    std::uint64_t place = 0;
    std::size_t size = 0;
  };

  Backlog(const Settings& settings, FileSystem& files, Worker& worker)
      : settings_(settings), files_(files), worker_(worker) {}

  // An offset counts the bytes before a place.
  std::uint64_t start() const { return start_; }
  std::uint64_t end() const { return end_; }
  bool holds(std::uint64_t offset) const { return offset >= start_ && offset <= end_; }
  std::size_t memory_bytes() const { return (blocks_.size() - spooled_) * kBlockSize; }
  std::uint64_t disk_bytes() const { return spooled_ * kBlockSize; }

  void restart_at(std::uint64_t offset);
  void append(std::string_view bytes);
  // The offset must be held, and be before the end.
  Piece piece_at(std::uint64_t offset) const;

  // Drops or spools what it can. Fails, with the limit's name, if keeping all from `needed` on takes too much.
  Status keep_from(std::uint64_t needed);

 private:
  static constexpr std::size_t kBlockSize = 256 * kKiB;

  struct Block {
    std::shared_ptr<std::string> bytes;  // Null once it is in the spool.
    std::shared_ptr<Spool> spool;
    std::uint64_t place = 0;
    std::optional<Awaited<Done>> write;
  };

  void drop_first();
  void spool_beyond(std::size_t blocks_in_memory);

  const Settings& settings_;
  FileSystem& files_;
  Worker& worker_;
  // First those on disk, then those on their way, then the rest. All but the last are full.
  std::deque<Block> blocks_;
  std::size_t spooled_ = 0;
  std::size_t spooling_ = 0;
  std::string spool_failure_;
  std::shared_ptr<std::string> spare_;
  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
  std::size_t largest_append_ = 0;
};

}  // namespace winnow
