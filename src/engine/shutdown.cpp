#include "winnow/engine/shutdown.h"

#include "winnow/base/log.h"
#include "winnow/engine/engine.h"

namespace winnow {

void Shutdown::begin(const ShutdownOptions& options) {
  if (is_final_ || has_stopped_) return;
  saves_ = options.saves.value_or(!engine_.settings.snapshots.save_points.empty());
  is_forced_ = options.is_forced;
  skips_replicas_ = options.skips_replicas;
  engine_.cache.keyspace.set_frozen(Freeze::Shutdown, true);
  steps_ = run();
}

void Shutdown::abort() {
  if (is_final_) return;
  log::warning("The shutdown is aborted");
  end();
}

void Shutdown::end() {
  steps_.reset();
  engine_.cache.keyspace.set_frozen(Freeze::Shutdown, has_stopped_);
}

void Shutdown::advance() {
  if (steps_ && !steps_->advance()) end();
}

bool Shutdown::cuts_off_script(bool has_written) {
  if (!is_on() || (has_written && saves_)) return false;
  if (has_written) {
    is_final_ = is_forced_ = true;
    engine_.persistence.journal.drop_unit();
  }
  return true;
}

Steps Shutdown::run() {
  // Without a snapshot to save, every write that was answered is in the file already.
  constexpr Nanos kPatienceWithDisk = 5 * kSecond;
  Persistence& persistence = engine_.persistence;
  Aof& aof = persistence.aof;
  std::string failure;

  if (!persistence.is_loading()) {
    const Nanos stop_waiting = engine_.time.steady() + engine_.settings.replication.shutdown_seconds * kSecond;
    while (!skips_replicas_ && !engine_.replicator->are_replicas_caught_up()) {
      if (engine_.time.steady() >= stop_waiting) {
        log::warning("Some replica lacks the last writes, and shutdown-timeout has passed");
        break;
      }
      co_yield {};
    }
    while (aof.lacks_base() && aof.error().empty() && !is_forced_) co_yield {};
    if (aof.lacks_base() && !saves_) failure = "the append-only file has yet to be written";

    const Nanos give_up = engine_.time.steady() + kPatienceWithDisk;
    persistence.store_position();
    persistence.dump.cancel_request();
    persistence.snapshot.abandon();
    while ((persistence.snapshot.has_open_file() || (aof.log().has_unsynced() && aof.error().empty())) &&
           engine_.time.steady() < give_up) {
      aof.log().sync_soon();
      co_yield {};
    }

    if (saves_) {
      const std::uint64_t attempt = persistence.dump.request(true);
      while (persistence.dump.attempts().ended() < attempt) co_yield {};
      failure = persistence.dump.attempts().error();
    }
  }

  if (!failure.empty() && !is_forced_) {
    log::warning("The server stays up, since its data would be lost: {}", failure);
    co_return;
  }
  has_stopped_ = true;
  engine_.environment.host.shut_down();
}

}  // namespace winnow
