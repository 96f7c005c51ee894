#include <cmath>

#include "winnow/commands/info_text.h"
#include "winnow/engine/memory_report.h"

namespace winnow {
namespace {

void info_loading(Engine& engine, InfoText& info) {
  const Loader& loader = engine.persistence.loader;
  const Nanos elapsed = engine.time.steady() - loader.began();
  const double share = ratio(loader.loaded_bytes(), loader.total_bytes());
  info.field("loading_start_time", (engine.time.unix_nanos() - elapsed) / kSecond);
  info.field("loading_total_bytes", loader.total_bytes());
  info.field("loading_loaded_bytes", loader.loaded_bytes());
  info.decimal("loading_loaded_perc", 100 * share);
  info.field("loading_eta_seconds",
             share == 0 ? 1 : std::llround(static_cast<double>(elapsed) / kSecond * (1 / share - 1)));
}

}  // namespace

void info_persistence(Engine& engine, InfoText& info) {
  const auto status = [](bool is_ok) { return is_ok ? "ok" : "err"; };
  const Persistence& persistence = engine.persistence;
  info.flag("loading", persistence.is_loading());
  info.flag("async_loading", false);
  info.field("current_save_keys_processed", persistence.snapshot.saved_key_count());
  info.field("current_save_keys_total", persistence.snapshot.key_count());

  const DumpFile& dump = persistence.dump;
  info.field("rdb_changes_since_last_save", dump.unsaved_changes());
  info.flag("rdb_bgsave_in_progress", dump.is_in_progress());
  info.field("rdb_last_save_time", dump.last_save_unix_seconds());
  info.field("rdb_last_bgsave_status", status(dump.attempts().failures() == 0));
  info.seconds("rdb_last_bgsave_time_sec", dump.attempts().last_duration());
  info.seconds("rdb_current_bgsave_time_sec", dump.attempts().duration_so_far());
  info.field("rdb_saves", dump.attempts().begun());
  info.field("rdb_last_load_keys_expired", persistence.loader.dropped_keys());
  info.field("rdb_last_load_keys_loaded", persistence.loader.loaded_keys());

  const Aof& aof = persistence.aof;
  const bool is_next = aof.is_rewrite_waiting() && persistence.snapshot.is_idle();
  info.flag("aof_enabled", engine.settings.aof.is_on);
  info.flag("aof_rewrite_in_progress", aof.rewrites().is_running() || is_next);
  info.flag("aof_rewrite_scheduled", aof.is_rewrite_waiting() && !is_next);
  info.seconds("aof_last_rewrite_time_sec", aof.rewrites().last_duration());
  info.seconds("aof_current_rewrite_time_sec", aof.rewrites().duration_so_far());
  info.field("aof_last_bgrewrite_status", status(aof.rewrites().failures() == 0));
  info.field("aof_rewrites", aof.rewrites().begun());
  info.field("aof_rewrites_consecutive_failures", aof.rewrites().failures());
  info.field("aof_last_write_status", status(aof.log().error().empty()));
  if (engine.settings.aof.is_on) {
    info.field("aof_current_size", aof.size());
    info.field("aof_base_size", aof.size_after_rewrite());
    info.field("aof_buffer_length", aof.log().backlog());
    info.flag("aof_pending_bio_fsync", aof.log().is_syncing());
  }
  if (persistence.is_loading()) info_loading(engine, info);
}

}  // namespace winnow
