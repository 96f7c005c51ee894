#include "winnow/persistence/append_log.h"

#include "winnow/base/log.h"

namespace winnow {
namespace {

constexpr Nanos kRetryPause = 100 * kMillisecond;

void note_outcome(std::string& error, const Status& outcome, std::string_view action) {
  if (!outcome && error.empty()) log::warning("Cannot {} the append-only file: {}", action, outcome.message());
  if (outcome && !error.empty()) log::warning("It is possible to {} the append-only file again", action);
  error = outcome ? "" : outcome.message();
}

}  // namespace

void AppendLog::open(std::shared_ptr<File> file, std::uint64_t size) {
  file_ = std::move(file);
  file_size_ = size;
  journal_.turn(journal_.aof, true);
}

Worker::Task AppendLog::take_group(bool syncs) {
  is_writing_ = true;
  if (group_.empty()) {
    journal_.aof.take(group_);
  } else {
    ByteBuffer later;
    journal_.aof.take(later);
    group_.append(later.view());
  }
  return [file = file_, offset = file_size_, bytes = group_.view(), syncs] {
    if (file == nullptr) return Status();
    Status written = file->write(offset, bytes);
    return written && syncs ? file->sync() : std::move(written);
  };
}

void AppendLog::group_ended(const Status& outcome, bool was_synced) {
  constexpr std::size_t kLargestKept = kMiB;
  is_writing_ = false;
  note_outcome(write_error_, outcome, "write to");
  if (!outcome) {
    next_retry_ = time_.steady() + kRetryPause;
    return;
  }
  written_ += group_.size();
  file_size_ += group_.size();
  if (was_synced) synced_ = written_;
  group_.clear(kLargestKept);
}

void AppendLog::advance() {
  if (file_ == nullptr) return;
  if (!is_writing_ && backlog() > 0 && time_.steady() >= next_retry_) {
    const bool syncs = settings_.sync == SyncPolicy::Always;
    disk_.appender->post(take_group(syncs), [this, syncs](const Status& outcome) { group_ended(outcome, syncs); });
  }

  const bool is_due = time_.steady() >= next_sync_ && (settings_.sync != SyncPolicy::Never || !sync_error_.empty());
  if (!is_syncing_ && (synced_ < written_ || !sync_error_.empty()) && (is_due || is_sync_wanted_)) sync();
}

void AppendLog::sync() {
  is_syncing_ = true;
  is_sync_wanted_ = false;
  next_sync_ = time_.steady() + kSecond;
  disk_.syncer->post([file = file_] { return file->sync(); },
                     [this, offset = written_](const Status& outcome) {
                       is_syncing_ = false;
                       if (!is_open()) return;
                       note_outcome(sync_error_, outcome, "sync");
                       if (outcome) synced_ = std::max(synced_, offset);
                       else ++failed_syncs_;
                     });
}

void AppendLog::switch_to(Opener open_next, Worker::Sequel sequel) {
  journal_.turn(journal_.aof, true);
  const auto next = std::make_shared<std::optional<Result<std::shared_ptr<File>>>>();
  disk_.appender->post(
      [finish_old = take_group(true), open_next = std::move(open_next), next] {
        Status finished = finish_old();
        if (finished) *next = open_next();
        return finished;
      },
      [this, next, sequel = std::move(sequel)](Status finished) {
        group_ended(finished, true);
        if (finished && **next) {
          file_ = ***next;
          file_size_ = 0;
        }
        sequel(finished ? (*next)->error() : std::move(finished));
      });
}

void AppendLog::close() {
  journal_.turn(journal_.aof, false);
  disk_.appender->post(take_group(true), [this](const Status& outcome) {
    if (!outcome) log::warning("The append-only file lacks its last writes: {}", outcome.message());
    write_error_.clear();
    sync_error_.clear();
    group_ended({}, static_cast<bool>(outcome));
  });
  file_.reset();
}

}  // namespace winnow
