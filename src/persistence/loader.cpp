#include "winnow/persistence/loader.h"

#include "winnow/base/log.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

constexpr Nanos kReportPeriod = 2 * kSecond;

}  // namespace

void Loader::begin(Plan plan) {
  plan_ = std::move(plan);
  began_ = cache_.keyspace.time().clock().steady();
  next_report_ = began_ + kReportPeriod;
  total_bytes_ = earlier_bytes_ = offset_ = loaded_keys_ = dropped_keys_ = 0;
  for (const Source& source : plan_.sources) total_bytes_ += source.file->bytes().size();
  cache_.keyspace.set_frozen(Freeze::Loading, true);
  steps_ = load_all();
}

void Loader::step() {
  if (steps_->advance()) return;
  steps_.reset();
  cache_.keyspace.set_frozen(Freeze::Loading, false);
  if (status_) {
    log::notice("Loaded {} keys in {} ms", cache_.keyspace.key_count(),
                (cache_.keyspace.time().clock().steady() - began_) / kMillisecond);
  }
  std::exchange(plan_, {}).sequel(std::exchange(status_, {}));
}

Steps Loader::load_all() {
  // The data that is being replaced must not need memory at the same time.
  for (LazyFree& lazy_free = cache_.keyspace.lazy_free(); lazy_free.pending();) {
    if (!lazy_free.removes_data()) lazy_free.step();
    co_yield {};
  }
  for (const Source& source : plan_.sources) {
    log::notice("Loading {}", quote_word(source.path));
    earlier_bytes_ += std::exchange(offset_, 0);

    if (!plan_.is_aof || RdbHeader::is_at_start_of(source.file->bytes()) || source.path.ends_with(".base.rdb")) {
      for (Steps steps = load_rdb(source); steps.advance();) co_yield {};
    }
    if (plan_.is_aof && status_) {
      for (Steps steps = replay(source); steps.advance();) co_yield {};
    }
    if (!status_) co_return;
  }
}

Steps Loader::load_rdb(const Source& source) {
  RdbLoader rdb(source.file->bytes(), plan_.keeping, cache_, sink_);
  header_ = rdb.header();
  while (rdb.load_some()) {
    note_progress(source, rdb.offset());
    co_yield {};
  }
  offset_ = rdb.offset();
  loaded_keys_ += rdb.loaded_keys();
  dropped_keys_ += rdb.dropped_keys();
  if (!rdb.status()) fail_at(source, rdb.status().message());
}

Steps Loader::replay(const Source& source) {
  const std::string_view whole_file = source.file->bytes();
  // A crash of the machine can leave zeros, which must not be taken for the rest of a value.
  const std::string_view bytes = whole_file.substr(0, std::max(offset_, whole_file.find_last_not_of('\0') + 1));
  std::array<std::string_view, 2> first_database = {"SELECT", "0"};
  status_ = sink_.apply(first_database);

  Replay commands(sink_);
  while (true) {
    const Replay::Progress progress = commands.apply_some(bytes.substr(offset_));
    note_progress(source, offset_ + progress.bytes);
    if (!progress.status) fail_at(source, progress.status.message());
    if (!status_) co_return;
    if (progress.bytes == 0) break;
    co_yield {};
  }
  last_comment_ = commands.last_comment();
  if (offset_ == whole_file.size()) co_return;

  const std::string_view unfinished = bytes.substr(offset_);
  if (earlier_bytes_ + whole_file.size() < total_bytes_) {
    fail_at(source, "it is cut short, although other files follow it");
  } else if (Replay::ends_in_whole_commands(unfinished.substr(commands.scanned()))) {
    fail_at(source, "a length is damaged, and reaches past the end of the file");
  } else if (!plan_.accepts_cut) {
    fail_at(source, "it is cut short, and aof-load-truncated is no");
  } else if (const Status trimmed = trim(source, unfinished); !trimmed) {
    fail_at(source, fmt::format("it is cut short, and cannot be trimmed: {}", trimmed.message()));
  }
}

Status Loader::trim(const Source& source, std::string_view unfinished) {
  log::warning("{} ends in {} bytes that are no whole command or transaction. They are removed.",
               quote_word(source.path), source.file->bytes().size() - offset_);
  // In case it was damage after all. A full disk, which is what cuts most files, must not stop the start.
  if (const std::string copy = source.path + ".cut"; !unfinished.empty() && files_.replace(copy, unfinished))
    log::warning("A copy of them is in {}", quote_word(copy));

  Result<std::shared_ptr<File>> file = files_.open(source.path, FileSystem::Opening::Existing);
  if (!file) return file.error();
  Status truncated = (*file)->truncate(offset_);
  return truncated ? (*file)->sync() : std::move(truncated);
}

void Loader::note_progress(const Source& source, std::size_t offset) {
  offset_ = offset;
  source.file->release_before(offset_);
  if (const Nanos now = cache_.keyspace.time().steady(); now >= next_report_) {
    next_report_ = now + kReportPeriod;
    log::notice("Loaded {}% so far", loaded_bytes() * 100 / std::max<std::uint64_t>(total_bytes_, 1));
  }
}

void Loader::fail_at(const Source& source, std::string_view cause) {
  status_ = fail("{}, offset {}: {}", quote_word(source.path), offset_, cause);
}

}  // namespace winnow
