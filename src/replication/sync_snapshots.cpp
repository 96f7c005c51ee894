#include "winnow/replication/sync_snapshots.h"

namespace winnow {

std::shared_ptr<const SyncSnapshot> SyncSnapshots::get(RdbDialect dialect) {
  if (running_ != nullptr && running_->dialect == dialect && running_->failure.empty() &&
      running_->position.id == history_.id() && history_.backlog.holds(running_->position.offset))
    return running_;
  Persistence& persistence = engine_.persistence;
  if (!persistence.snapshot.is_idle() || engine_.time.steady() < not_before_ || engine_.shutdown.is_on())
    return nullptr;

  persistence.journal.replicas.forget_database();
  running_ = std::make_shared<SyncSnapshot>(engine_, worker_);
  running_->dialect = dialect;
  running_->position = *engine_.replicator->position();
  persistence.snapshot.begin({
      .file = running_->spool.file(),
      .dialect = dialect,
      .add_aux_fields = [position = running_->position](RdbWriter& out) { position.write_to(out); },
      .sequel =
          [this](const Status& outcome) {
            running_->is_whole = static_cast<bool>(outcome);
            if (!outcome) running_->failure = outcome.message();
            if (!outcome && outcome.message() != Snapshot::kAbandoned.text) back_off();
            running_.reset();
          },
  });
  return running_;
}

void SyncSnapshots::abandon_if_unread() {
  if (running_.use_count() != 1) return;
  running_->failure = Snapshot::kAbandoned.text;
  engine_.persistence.snapshot.abandon();
}

}  // namespace winnow
