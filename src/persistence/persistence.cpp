#include "winnow/persistence/persistence.h"

#include "winnow/base/log.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

// A dump with changes that the append-only file lacks has this field, which holds that file's fingerprint.
constexpr std::string_view kOutdatedAof = "winnow-outdated-aof";

constexpr std::size_t kMostAofBacklog = 32 * kMiB;

RdbHeader header_of(const Loader::Source& dump) {
  RdbReader in(dump.file->bytes());
  return RdbHeader::read(in);
}

}  // namespace

Persistence::Persistence(const Settings& settings, Cache& cache, CommandSink& sink, Disk disk)
    : disk_(std::move(disk)),
      journal(cache.keyspace),
      snapshot(settings, cache, disk_),
      dump(settings, cache.keyspace, snapshot, disk_.files),
      aof(settings, cache.keyspace.time(), snapshot, journal, disk_),
      loader(cache, sink, disk_.files),
      settings_(settings),
      cache_(cache) {
  dump.aux_fields = [this] { return aux_fields_for_dump(); };
}

// Their tasks use the other members.
Persistence::~Persistence() {
  for (std::unique_ptr<Worker>* worker : {&disk_.saver, &disk_.appender, &disk_.syncer}) worker->reset();
}

std::optional<SettingRefusal> Persistence::prepare_for(const Settings& next) {
  const bool moves = next.process.directory != settings_.process.directory;
  if (moves && (aof.is_claimed() || next.aof.is_on))
    return SettingRefusal{"dir",
                          "it cannot change while appendonly is yes, or the append-only file would be left behind"};
  if (const Status claimed = next.snapshots.save_points.empty() ? Status() : dump.claim(next); !claimed) {
    return SettingRefusal{moves ? "dir" : "save", claimed.message()};
  }
  if (const Status claimed = next.aof.is_on ? aof.claim(next) : Status(); !claimed)
    return SettingRefusal{"appendonly", claimed.message()};
  return std::nullopt;
}

Status Persistence::start(std::function<void(Status)> loaded) {
  // So that clients of a server with little data never see it loading.
  constexpr std::uint64_t kLoadedAtOnce = 2 * kMiB;

  if (const std::optional<SettingRefusal> refusal = prepare_for(settings_))
    return fail("{}. Give each server its own dir, or turn {} off.", refusal->cause, refusal->setting);
  Result<Loader::Plan> plan = choose_files();
  if (!plan) return plan.error();

  plan->sequel = [this, is_aof = plan->is_aof, loaded = std::move(loaded)](Status outcome) {
    if (outcome) outcome = finish_start(is_aof);
    has_started_ = static_cast<bool>(outcome);
    loaded(std::move(outcome));
  };
  load(std::move(*plan));
  while (loader.pending() && loader.loaded_bytes() < kLoadedAtOnce) loader.step();
  return {};
}

void Persistence::load(Loader::Plan plan) {
  is_troubled_ = true;
  loader.begin(std::move(plan));
}

void Persistence::store_position() {
  if (const std::optional<StreamPosition> now = position(); now && aof.is_whole())
    journal.aof.add_comment(now->as_comment());
}

Status Persistence::add_source(Loader::Plan& plan, const std::string& path, bool is_needed) {
  const Result<std::optional<std::uint64_t>> size = disk_.files.size_of(path);
  if (!size) return failure_at(path, size.message());
  if (!*size && !is_needed) return {};
  const Result<std::shared_ptr<File>> file = disk_.files.open(path, FileSystem::Opening::ReadOnly);
  if (!file) return failure_at(path, file.message());
  Result<std::unique_ptr<MappedFile>> mapping = (*file)->map();
  if (!mapping) return failure_at(path, mapping.message());
  plan.sources.push_back({path, std::move(*mapping)});
  return {};
}

Result<Loader::Plan> Persistence::choose_files() {
  Loader::Plan from_dump;
  Status found = add_source(from_dump, DumpFile::path_under(settings_), false);
  const RdbHeader header = from_dump.sources.empty() ? RdbHeader() : header_of(from_dump.sources[0]);
  // Replicas have to hear of each key that goes, and a replica leaves that to its primary.
  if (!StreamPosition::in(header) && !settings_.replication.primary)
    from_dump.keeping = RdbLoader::Keeping::AllButOverdue;
  const std::string_view outdated = header.field(kOutdatedAof);
  dump_outdates_aof_ = !outdated.empty() && outdated == aof.folder().fingerprint();

  if (settings_.aof.is_on && !dump_outdates_aof_) {
    Loader::Plan from_aof{.is_aof = true, .accepts_cut = settings_.aof.loads_truncated};
    for (const std::string& name : aof.manifest().names()) {
      if (Status added = add_source(from_aof, aof.folder().path_of(name), true); !added) return added;
    }
    if (aof.manifest().empty()) {
      if (Status added = add_source(from_aof, aof.folder().single_file_path(), false); !added) return added;
    }
    if (!from_aof.sources.empty()) return from_aof;
  }
  if (!found) return found;
  return from_dump;
}

Status Persistence::finish_start(bool was_aof_loaded) {
  dump.count_as_saved();
  stored_position_ = was_aof_loaded ? StreamPosition::in(loader.last_comment()) : StreamPosition::in(loader.header());
  changes_in_aof_ = cache_.keyspace.change_count();
  if (!settings_.aof.is_on) return {};
  if (was_aof_loaded && !aof.manifest().empty()) return aof.resume();

  if (was_aof_loaded) aof.replace_single_file();
  if (dump_outdates_aof_) {
    Result<std::string> place = aof.set_aside(fmt::format("-outdated-{}", dump.last_save_unix_seconds()));
    if (!place) return place.error();
    log::warning(
        "The snapshot was loaded, since it has changes that were made while appendonly was off. "
        "The older append-only file is now in {}",
        quote_word(*place));
  }
  awaits_first_base_ = is_aof_behind_ = true;
  return {};
}

DumpFile::AuxWriter Persistence::aux_fields_for_dump() const {
  const bool outdates_aof = !aof.is_whole() && (dump_outdates_aof_ || cache_.keyspace.change_count() > changes_in_aof_);
  return [outdates_aof, folder = AofFolder(settings_, disk_.files), now = position()](RdbWriter& out) {
    if (now) now->write_to(out);
    if (const std::string print = outdates_aof ? folder.fingerprint() : ""; !print.empty())
      out.aux_field(kOutdatedAof, print);
  };
}

void Persistence::advance(bool is_stopping) {
  // What a failed start has loaded must not be written over the files.
  if (!has_started_ || is_loading()) return;
  aof.advance(!is_stopping);
  dump.advance(!is_stopping);
  if (aof.is_whole()) {
    dump_outdates_aof_ = false;
    changes_in_aof_ = cache_.keyspace.change_count();
  }

  // At the start, no reply has said that the file is on, so writers wait for that.
  awaits_first_base_ &= aof.lacks_base() && aof.error().empty();
  is_aof_behind_ = awaits_first_base_ || aof.log().backlog() > kMostAofBacklog;
  is_troubled_ = is_aof_behind_ || dump.refuses_writes() || !aof.error().empty();
}

Status Persistence::check_writable() const {
  if (!is_troubled_) return {};
  if (!aof.error().empty()) return fail("MISCONF Errors writing to the AOF file: {}", aof.error());
  if (!dump.refuses_writes()) return {};
  return fail(
      "MISCONF Winnow is configured to save RDB snapshots, but it's currently unable to persist to disk: {}. Commands "
      "that may modify the data set are disabled until it can (stop-writes-on-bgsave-error option).",
      dump.attempts().error());
}

}  // namespace winnow
