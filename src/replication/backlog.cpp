#include "winnow/replication/backlog.h"

#include <algorithm>

namespace winnow {

void Backlog::restart_at(std::uint64_t offset) {
  while (!blocks_.empty()) drop_first();
  spare_.reset();
  start_ = end_ = offset;
}

void Backlog::append(std::string_view bytes) {
  end_ += bytes.size();
  largest_append_ = std::max(largest_append_, bytes.size());
  while (!bytes.empty()) {
    if (blocks_.empty() || blocks_.back().bytes->size() == kBlockSize) {
      blocks_.push_back({spare_ != nullptr ? std::move(spare_) : std::make_shared<std::string>()});
      blocks_.back().bytes->clear();
      blocks_.back().bytes->reserve(kBlockSize);
    }
    std::string& last = *blocks_.back().bytes;
    const std::string_view fitting = bytes.substr(0, kBlockSize - last.size());
    last += fitting;
    bytes.remove_prefix(fitting.size());
  }
}

Backlog::Piece Backlog::piece_at(std::uint64_t offset) const {
  const Block& block = blocks_[(offset - start_) / kBlockSize];
  const std::size_t within = (offset - start_) % kBlockSize;
  if (block.bytes != nullptr) return {std::string_view(*block.bytes).substr(within)};
  return {.spool = block.spool.get(), .place = block.place + within, .size = kBlockSize - within};
}

void Backlog::drop_first() {
  if (spooled_ > 0) --spooled_;
  else if (spooling_ > 0) --spooling_;
  else spare_ = std::move(blocks_.front().bytes);
  if (spooled_ + spooling_ == 0) spool_failure_.clear();
  blocks_.pop_front();
  start_ += kBlockSize;
}

Status Backlog::keep_from(std::uint64_t needed) {
  // A replica that is only a moment behind does not need the disk.
  constexpr std::uint64_t kLeastInMemory = 4 * kMiB;
  const ReplicationSettings& own = settings_.replication;
  while (start_ + kBlockSize <= std::min(needed, end_ - std::min(end_, own.backlog_size))) drop_first();
  const std::size_t blocks_in_memory = std::max(own.backlog_size, kLeastInMemory) / kBlockSize + 2;
  if (blocks_.size() <= blocks_in_memory && spooled_ + spooling_ == 0) {
    largest_append_ = 0;
    return {};
  }

  spool_beyond(blocks_in_memory);
  if (disk_bytes() > own.spool_size + largest_append_) return ErrorText{"it is further behind than repl-spool-size"};
  const std::uint64_t limit = settings_.clients.output_limits[std::to_underlying(ClientClass::Replica)].hard;
  if (limit == 0 || memory_bytes() <= limit + blocks_in_memory * kBlockSize + largest_append_) return {};
  return fail("it is further behind than client-output-buffer-limit, and the disk cannot take the rest: {}",
              spool_failure_.empty() ? "it is too slow" : spool_failure_);
}

void Backlog::spool_beyond(std::size_t blocks_in_memory) {
  // A file gives its room back only when all of it has been sent.
  constexpr std::uint64_t kSpoolSize = 64 * kMiB;
  for (; spooling_ > 0 && blocks_[spooled_].write->is_ready(); ++spooled_, --spooling_) {
    if (const Result<Done>& outcome = blocks_[spooled_].write->result(); !outcome) {
      spool_failure_ = outcome.message();
      return;
    }
    blocks_[spooled_].bytes.reset();
  }
  for (std::size_t next = spooled_ + spooling_; next + blocks_in_memory < blocks_.size(); ++next, ++spooling_) {
    Block& block = blocks_[next];
    const bool has_room = next > 0 && blocks_[next - 1].spool->appended() < kSpoolSize;
    block.spool =
        has_room ? blocks_[next - 1].spool : std::make_shared<Spool>(files_, worker_, settings_.process.directory);
    block.place = block.spool->appended();
    block.write = block.spool->append(block.bytes);
  }
}

}  // namespace winnow
