#include "winnow/persistence/aof.h"

#include "winnow/base/log.h"

namespace winnow {

Aof::Aof(const Settings& settings, const Timeline& time, Snapshot& snapshot, Journal& journal, Disk& disk)
    : settings_(settings),
      snapshot_(snapshot),
      disk_(disk),
      log_(settings.aof, time, journal, disk),
      folder_(settings, disk.files),
      rewrites_(time, 16 * kSecond) {}

Status Aof::claim(const Settings& settings) {
  if (claim_ != nullptr) return {};
  folder_ = AofFolder(settings, disk_.files);
  Result<std::unique_ptr<PathClaim>> claim = folder_.claim();
  if (!claim) return claim.error();
  Result<Manifest> manifest = folder_.read_manifest();
  if (!manifest) return manifest.error();
  claim_ = std::move(*claim);
  manifest_ = *manifest;
  rewrites_.forget_failures();
  return {};
}

Result<std::string> Aof::set_aside(std::string_view suffix) {
  return folder_.set_aside(std::exchange(manifest_, {}), suffix);
}

// Leaves out the last increment.
Status Aof::measure(const Manifest& manifest, std::uint64_t& size) const {
  size = 0;
  for (const std::string& name : manifest.names()) {
    if (!manifest.increments.empty() && name == manifest.increments.back().name) continue;
    const Result<std::optional<std::uint64_t>> own = disk_.files.size_of(folder_.path_of(name));
    if (!own) return failure_at(folder_.path_of(name), own.message());
    size += own->value_or(0);
  }
  return {};
}

Status Aof::resume() {
  folder_.sweep(manifest_);
  const bool needs_increment = manifest_.increments.empty();
  if (needs_increment) manifest_.increments.push_back(folder_.next_increment(manifest_));
  const std::string path = folder_.path_of(manifest_.increments.back().name);
  const Result<std::shared_ptr<File>> file =
      disk_.files.open(path, needs_increment ? FileSystem::Opening::Empty : FileSystem::Opening::Existing);
  if (!file) return failure_at(path, file.message());
  const Result<std::optional<std::uint64_t>> file_size = disk_.files.size_of(path);
  if (!file_size) return failure_at(path, file_size.message());
  if (Status listed = needs_increment ? folder_.write_manifest(manifest_) : Status(); !listed) return listed;

  log_.open(*file, file_size->value_or(0));
  is_whole_ = true;
  Status measured = measure(manifest_, closed_size_);
  size_after_rewrite_ = size();
  return measured;
}

std::string_view Aof::error() const {
  if (!settings_.aof.is_on) return "";
  return lacks_base() && rewrites_.failures() > 0 ? rewrites_.error() : log_.error();
}

void Aof::advance(bool may_rewrite_unasked) {
  if (claim_ == nullptr) return;
  if (!log_.is_writing()) {
    const bool is_in_use = settings_.aof.is_on && !is_suspended_ && (is_whole_ || rewrites_.is_running());
    if (log_.is_open() && !is_in_use) {
      log_.close();
      is_whole_ = false;
      if (parts_left_ > 0) snapshot_.abandon();
    } else if (!rewrites_.is_running()) {
      if (snapshot_.is_idle() && !is_suspended_ && wants_rewrite(may_rewrite_unasked)) begin_rewrite();
      else if (!settings_.aof.is_on && !is_requested_) claim_.reset();
    }
  }
  log_.advance();
}

bool Aof::wants_rewrite(bool may_rewrite_unasked) const {
  const AofSettings& own = settings_.aof;
  if (is_requested_) return true;
  if (!own.is_on || !rewrites_.may_retry() || !log_.error().empty()) return false;
  if (!is_whole_) return true;
  const std::uint64_t growth = size() - std::min(size(), size_after_rewrite_);
  const bool has_grown =
      own.rewrite_percentage > 0 && size() > own.rewrite_min_size &&
      Uint128{growth} * 100 >= Uint128{size_after_rewrite_} * static_cast<unsigned>(own.rewrite_percentage);
  return may_rewrite_unasked && (has_grown || log_.failed_syncs() > mended_syncs_);
}

void Aof::begin_rewrite() {
  log::notice("Rewriting the append-only file");
  is_requested_ = false;
  rewrites_.begin();
  failed_syncs_before_ = log_.failed_syncs();
  part_error_.clear();
  next_ = {folder_.next_base(manifest_), {}};
  parts_left_ = 1;

  if (manifest_.empty()) {
    // The saver's tasks run in order, and the appender makes its own mark, so no file comes before one.
    disk_.saver->post([folder = folder_] { return folder.mark_unfinished(); }, [](const Status& /*marked*/) {});
  }
  if (settings_.aof.is_on) begin_increment();
  snapshot_.begin({
      .path = folder_.path_of(next_.base->name),
      .dialect = settings_.snapshots.dialect,
      .add_aux_fields = [](RdbWriter& out) { out.aux_field("aof-base", "1"); },
      .sequel = [this](const Status& outcome) { part_ended(outcome); },
  });
}

// While the old files are whole, the new increment extends them too, in case the rewrite never ends.
void Aof::begin_increment() {
  ++parts_left_;
  next_.increments = {folder_.next_increment(manifest_)};
  Manifest extended = manifest_;
  extended.increments.push_back(next_.increments[0]);
  const auto open_next = [&files = disk_.files, folder = folder_, extended, is_first = manifest_.empty(),
                          extends = is_whole_]() -> Result<std::shared_ptr<File>> {
    if (Status marked = is_first ? folder.mark_unfinished() : Status(); !marked) return marked;
    const std::string path = folder.path_of(extended.increments.back().name);
    Result<std::shared_ptr<File>> file = files.open(path, FileSystem::Opening::Empty);
    if (!file) return failure_at(path, file.message());
    if (Status listed = extends ? folder.write_manifest(extended) : Status(); !listed) return listed;
    return file;
  };
  log_.switch_to(open_next, [this, extended, size_before = size() + log_.backlog()](const Status& outcome) {
    if (outcome && is_whole_) manifest_ = extended;
    if (outcome) closed_size_ = size_before;
    else if (parts_left_ > 1) snapshot_.abandon();
    part_ended(outcome);
  });
}

void Aof::part_ended(const Status& outcome) {
  if (!outcome && part_error_.empty()) part_error_ = outcome.message();
  if (--parts_left_ > 0) return;
  if (part_error_.empty()) commit();
  else end_rewrite(ErrorText{part_error_});
}

void Aof::commit() {
  const auto base_size = std::make_shared<std::uint64_t>();
  disk_.saver->post(
      [this, base_size, removes_single_file = replaces_single_file_] {
        if (Status listed = folder_.write_manifest(next_); !listed) {
          // It may have taken effect although it could not be synced. If not, the base only takes up room.
          const Result<Manifest> actual = folder_.read_manifest();
          if (actual && actual->names() == next_.names()) return measure(next_, *base_size);
          if (actual) disk_.files.remove(folder_.path_of(next_.base->name));
          return listed;
        }
        folder_.sweep(next_);
        if (removes_single_file) disk_.files.remove(folder_.single_file_path());
        return measure(next_, *base_size);
      },
      [this, base_size](const Status& outcome) {
        if (outcome) {
          manifest_ = next_;
          is_whole_ = log_.is_open();
          replaces_single_file_ = false;
          mended_syncs_ = failed_syncs_before_;
          closed_size_ = *base_size;
          size_after_rewrite_ = size();
        }
        end_rewrite(outcome);
      });
}

void Aof::end_rewrite(const Status& outcome) {
  rewrites_.end(outcome);
  if (outcome) log::notice("Rewrote the append-only file in {} ms", *rewrites_.last_duration() / kMillisecond);
  else log::warning("The append-only file was not rewritten: {}", outcome.message());
}

}  // namespace winnow
