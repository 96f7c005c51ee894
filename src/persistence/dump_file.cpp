#include "winnow/persistence/dump_file.h"

#include "winnow/base/log.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

std::string unfinished(const std::string& path) { return path + ".unfinished"; }

}  // namespace

DumpFile::DumpFile(const Settings& settings, Keyspace& keyspace, Snapshot& snapshot, FileSystem& files)
    : settings_(settings),
      keyspace_(keyspace),
      snapshot_(snapshot),
      files_(files),
      attempts_(keyspace.time(), 4 * kSecond) {
  count_as_saved();
}

std::string DumpFile::path_under(const Settings& settings) {
  return path_in(settings.process.directory, settings.snapshots.file_name);
}

Status DumpFile::claim(const Settings& settings) {
  const std::string path = path_under(settings);
  if (path == claimed_path_) return {};
  // The old path may be another spelling of the new one.
  claim_.reset();
  claimed_path_.clear();
  Result<std::unique_ptr<PathClaim>> claim = files_.claim(path);
  if (!claim) return failure_at(path, claim.message());
  claim_ = std::move(*claim);
  claimed_path_ = path;
  files_.remove(unfinished(path));
  return {};
}

void DumpFile::count_as_saved() {
  saved_changes_ = keyspace_.change_count();
  last_save_ = keyspace_.time().steady();
  last_save_unix_seconds_ = keyspace_.time().unix_nanos() / kSecond;
}

std::uint64_t DumpFile::request(bool at_once) {
  const std::uint64_t number = attempts_.begun() + 1;
  is_requested_ = true;
  if (at_once) advance(false);
  return number;
}

void DumpFile::cancel_request() {
  if (!std::exchange(is_requested_, false)) return;
  attempts_.begin();
  attempts_.end(Snapshot::kAbandoned);
}

void DumpFile::advance(bool follows_save_points) {
  if (snapshot_.is_idle() && (is_requested_ || (follows_save_points && is_due()))) begin();
}

// After a failure no save point is awaited, since writes may be refused until one succeeds.
bool DumpFile::is_due() const {
  const std::int64_t seconds = (keyspace_.time().steady() - last_save_) / kSecond;
  return attempts_.may_retry() && std::ranges::any_of(settings_.snapshots.save_points, [&](const SavePoint& point) {
           return attempts_.failures() > 0 ||
                  (seconds >= point.seconds && std::cmp_greater_equal(unsaved_changes(), point.changes));
         });
}

void DumpFile::begin() {
  is_requested_ = false;
  attempts_.begin();
  const std::uint64_t changes = keyspace_.change_count();
  if (const Status claimed = claim(settings_); !claimed) {
    end(claimed, changes);
    return;
  }
  log::notice("Saving {} keys to {}", keyspace_.key_count(), quote_word(claimed_path_));
  snapshot_.begin({
      .path = unfinished(claimed_path_),
      .dialect = settings_.snapshots.dialect,
      .add_aux_fields = aux_fields(),
      .commit = [&files = files_, path = claimed_path_, held = claim_] { return files.rename(unfinished(path), path); },
      .sequel = [this, changes](const Status& outcome) { end(outcome, changes); },
  });
}

void DumpFile::end(const Status& outcome, std::uint64_t changes) {
  attempts_.end(outcome);
  if (!outcome) {
    log::warning("The snapshot was not saved: {}", outcome.message());
    return;
  }
  log::notice("Saved the snapshot in {} ms", *attempts_.last_duration() / kMillisecond);
  count_as_saved();
  saved_changes_ = changes;
}

}  // namespace winnow
