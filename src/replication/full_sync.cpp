#include "winnow/replication/full_sync.h"

#include <fmt/chrono.h>

#include <filesystem>

#include "winnow/base/log.h"
#include "winnow/replication/library_trial.h"

namespace winnow {
namespace {

constexpr std::string_view kSnapshotName = "the primary's snapshot";

std::string dated_path(const Engine& engine) {
  const Millis now = engine.time.unix_nanos() / kMillisecond;
  std::filesystem::path path = DumpFile::path_under(engine.settings);
  return path.replace_filename(
      fmt::format("{}-{:%Y%m%d-%H%M%S}-{:03}.rdb", path.stem().string(), fmt::gmtime(now / 1000), now % 1000));
}

bool has_data(Engine& engine) {
  return engine.cache.keyspace.key_count() > 0 || !engine.persistence.snapshot.libraries().empty();
}

void flush_everything(Engine& engine) {
  using Request = std::array<std::string_view, 2>;
  for (Request words : {Request{"FLUSHALL", "ASYNC"}, Request{"FUNCTION", "FLUSH"}}) {
    if (const Status flushed = engine.replayer.apply(words); !flushed) log::warning("{}", flushed.message());
  }
}

}  // namespace

FullSync::FullSync(const Parts& parts, PeerLink& link, StreamPosition target, bool keeps_old_data)
    : engine_(parts.engine),
      history_(parts.history),
      replicas_(parts.replicas),
      link_(link),
      target_(std::move(target)),
      keeps_old_data_(keeps_old_data),
      spool_(engine_.environment.files, parts.worker, engine_.settings.process.directory) {}

bool FullSync::advance() {
  has_more_ = false;
  link_.keep_alive();
  return steps_.advance();
}

Steps FullSync::run() {
  for (const auto stage : {&FullSync::receive_header, &FullSync::receive_body, &FullSync::check,
                           &FullSync::save_old_data, &FullSync::load}) {
    for (Steps steps = (this->*stage)(); steps.advance();) co_yield {};
    if (!failure_.empty()) co_return;
  }
}

// Returns false if the link is lost.
bool FullSync::receive_more() {
  has_more_ = link_.receive();
  if (!has_more_ && !link_.is_open()) failure_ = "the connection ended before the whole snapshot had arrived";
  if (!has_more_ && link_.has_timed_out()) failure_ = "the primary has been silent for longer than repl-timeout";
  return failure_.empty();
}

Steps FullSync::receive_header() {
  constexpr std::string_view kMarked = "$EOF:";
  std::optional<std::string> line;
  while (!(line = link_.take_line())) {
    if (!receive_more()) co_return;
    co_yield {};
  }
  if (line->starts_with(kMarked)) end_mark_ = line->substr(kMarked.size());
  else if (line->starts_with('$')) total_ = parse_digits<std::uint64_t>(line->substr(1));
  if (!total_ && end_mark_.size() != StreamPosition::kIdSize)
    failure_ = fmt::format("the primary sends {} in place of a snapshot", quote_word(*line));
}

Steps FullSync::receive_body() {
  constexpr std::uint64_t kMostUnwritten = 4 * kMiB;
  std::optional<Awaited<Done>> write;
  while (true) {
    // The last bytes are held back while they may be the start of the mark.
    const std::string_view arrived = link_.input.view();
    const std::size_t size = total_ ? std::min<std::uint64_t>(arrived.size(), *total_ - spool_.appended())
                                    : arrived.size() - std::min(arrived.size(), end_mark_.size());
    if (size > 0) write = spool_.append(std::make_shared<std::string>(arrived.substr(0, size)));
    link_.input.consume(size);
    if (total_ ? spool_.appended() == *total_ : link_.input.view() == end_mark_) break;

    while (spool_.appended() > spool_.written() + kMostUnwritten && !write->is_ready()) {
      link_.count_as_heard();
      co_yield {};
    }
    if (write && write->is_ready() && !write->result()) break;
    if (!receive_more()) co_return;
    co_yield {};
  }
  link_.input.consume(std::min(link_.input.size(), end_mark_.size()));

  Awaited<std::unique_ptr<MappedFile>> mapping = spool_.map();
  while (!mapping.is_ready()) co_yield {};
  if (mapping.result()) file_ = std::move(*mapping.result());
  else failure_ = fmt::format("the snapshot cannot be stored: {}", mapping.result().message());
}

// Reads it all once without keeping anything, if there is data to lose.
Steps FullSync::check() {
  if (!has_data(engine_)) co_return;
  LibraryTrial libraries(engine_);
  RdbLoader trial(file_->bytes(), RdbLoader::Keeping::Nothing, engine_.cache, libraries);
  const Clock& clock = engine_.time.clock();
  for (Nanos slice_end = clock.steady() + kSliceLength; trial.load_some();) {
    if (clock.steady() < slice_end) continue;
    file_->release_before(trial.offset());
    has_more_ = true;
    co_yield {};
    slice_end = clock.steady() + kSliceLength;
  }
  is_hopeless_ = !trial.status();
  if (is_hopeless_)
    failure_ = fmt::format("{}, offset {}: {}", kSnapshotName, trial.offset(), trial.status().message());
}

Steps FullSync::save_old_data() {
  Snapshot& snapshot = engine_.persistence.snapshot;
  if (!keeps_old_data_ || !has_data(engine_)) co_return;
  while (!snapshot.is_idle()) co_yield {};

  const std::string path = dated_path(engine_);
  const Outcome saved = std::make_shared<std::optional<Status>>();
  snapshot.begin({
      .path = path + ".unfinished",
      .dialect = engine_.settings.snapshots.dialect,
      .commit = [&files = engine_.environment.files, path] { return files.rename(path + ".unfinished", path); },
      .sequel = [saved](Status outcome) { *saved = std::move(outcome); },
  });
  while (!*saved) co_yield {};
  if (**saved)
    log::warning("The primary has another history than this replica, whose data is kept in {}", quote_word(path));
  else
    failure_ =
        fmt::format("the primary has another history, and this replica's data cannot be kept: {}", (*saved)->message());
}

Steps FullSync::load() {
  Persistence& persistence = engine_.persistence;
  persistence.aof.set_suspended(true);
  while (persistence.aof.log().is_open()) co_yield {};

  replicas_.drop_all("this server is loading other data");
  history_.drop();
  flush_everything(engine_);
  // Half of a snapshot must never be served or saved, so the sequel clears it before anything else runs.
  const Outcome loaded = std::make_shared<std::optional<Status>>();
  const Worker::Sequel sequel = [&engine = engine_, loaded](Status outcome) {
    if (outcome) engine.executor.changes().count_other_changes(engine.cache.keyspace.key_count());
    else flush_everything(engine);
    for (const Database* database : engine.cache.keyspace.occupied()) engine.waits.database_changed(database->index());
    *loaded = std::move(outcome);
  };
  persistence.load({.sources = {{std::string(kSnapshotName), std::move(file_)}}, .sequel = sequel});
  while (!*loaded) co_yield {};

  Status outcome = std::move(**loaded);
  if (outcome)
    outcome = engine_.replayer.select(StreamPosition::in(persistence.loader.header()).value_or(target_).database);
  is_hopeless_ = !outcome;
  if (outcome) history_.adopt(target_.id, target_.offset);
  else failure_ = outcome.message();
}

}  // namespace winnow
