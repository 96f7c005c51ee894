#include "winnow/persistence/snapshot_file.h"

#include <algorithm>

namespace winnow {

SnapshotFile::SnapshotFile(Disk& disk, const Settings& settings, std::string path, std::shared_ptr<File> file)
    : disk_(disk),
      path_(std::move(path)),
      compresses_(settings.snapshots.compresses),
      file_(std::move(file)),
      aside_(std::in_place, disk.files, settings.process.directory) {
  if (file_ != nullptr) return;
  post([this]() -> Status {
    Result<std::shared_ptr<File>> made = disk_.files.open(path_, FileSystem::Opening::Empty);
    if (!made) return made.error();
    file_ = *made;
    return {};
  });
}

// After the first failure, no task runs.
void SnapshotFile::post(Worker::Task task, std::function<void()> then) {
  disk_.saver->post(
      [this, task = std::move(task)]() -> Status {
        if (status_) status_ = task();
        return status_ ? Status() : ErrorText{};
      },
      [this, then = std::move(then)](const Status& outcome) {
        has_failed_ = !outcome;
        if (then) then();
      });
}

void SnapshotFile::post_chunk(RdbWriter& chunk, bool is_aside) {
  constexpr std::size_t kLargestSpare = kMiB;
  if (chunk.size() == 0) return;
  if (spare_chunks_.empty()) spare_chunks_.push_back(std::make_shared<RdbWriter>());
  std::shared_ptr<RdbWriter> taken = std::move(spare_chunks_.back());
  spare_chunks_.pop_back();
  taken->swap(chunk);
  backlog_ += taken->size();
  has_any_aside_ |= is_aside;

  post(
      [this, &plain = *taken, is_aside] {
        const std::string_view bytes = compresses_ ? compressor_.compress(plain) : plain.bytes();
        return is_aside ? aside_->write(aside_->size(), bytes) : append(bytes);
      },
      [this, taken] {
        backlog_ -= taken->size();
        taken->clear();
        if (taken->capacity() <= kLargestSpare) spare_chunks_.push_back(taken);
      });
}

void SnapshotFile::put_back() {
  if (std::exchange(has_any_aside_, false)) post([this] { return append_what_was_aside(); });
}

void SnapshotFile::put_from_worker(std::function<void(RdbWriter&)> write) {
  post([this, write = std::move(write)] {
    RdbWriter out;
    write(out);
    return append(out.bytes());
  });
}

void SnapshotFile::close(Worker::Task commit, Worker::Sequel sequel) {
  post([this] { return append(bytes_of(std::uint64_t{checksum_})); });
  post([this] { return file_->sync(); });
  post(std::move(commit));
  disk_.saver->post(
      [this] { return end(status_ || path_.empty() ? std::move(status_) : failure_at(path_, status_.message())); },
      std::move(sequel));
}

void SnapshotFile::discard(Worker::Sequel sequel) {
  disk_.saver->post([this] { return end(ErrorText{}); }, std::move(sequel));
}

// Closing a big file that has no name can take long, so it is done here too.
Status SnapshotFile::end(Status outcome) {
  if (!outcome && !path_.empty()) disk_.files.remove(path_);
  file_.reset();
  aside_.reset();
  return outcome;
}

Status SnapshotFile::append(std::string_view bytes) {
  // The last sync would otherwise have the whole file to write, and hold up every other on that disk.
  constexpr std::uint64_t kWriteBackAfter = kMiB;
  if (Status written = file_->write(size_, bytes); !written) return written;
  checksum_ = rdb_checksum(bytes, checksum_);
  size_ += bytes.size();
  if (size_ - written_back_ >= kWriteBackAfter) file_->write_back(written_back_ = size_);
  return {};
}

Status SnapshotFile::append_what_was_aside() {
  std::string piece;
  for (std::uint64_t offset = 0; offset < aside_->size(); offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(256 * kKiB, aside_->size() - offset));
    if (Status read = aside_->read(offset, piece); !read) return read;
    if (Status written = append(piece); !written) return written;
  }
  return aside_->truncate(0);
}

}  // namespace winnow
