#include "winnow/engine/change_relay.h"

#include "winnow/engine/engine.h"

namespace winnow {

void ChangeRelay::start() { engine_.cache.keyspace.set_observer(this); }

void ChangeRelay::stop_if_unused() {
  const bool notifies = engine_.settings.keyspace.notified.any() && engine_.pubsub.subscriber_count() > 0;
  if (notifies || engine_.watches.key_count() + engine_.waits.key_count() + engine_.tracking.client_count() > 0) return;
  engine_.cache.keyspace.set_observer(nullptr);
}

void ChangeRelay::happened(int database, std::string_view key, const Event& event) {
  // A group's reader does unannounced bookkeeping each time that it looks, which must not wake it again.
  if (event.effect != Event::Effect::None && !event.name.empty()) engine_.waits.key_changed(database, key);
  if (event.effect == Event::Effect::Changed) {
    const bool has_expired = event.kind == events::kExpired.kind;
    const bool has_no_writer =
        has_expired || event.kind == events::kEvicted.kind || event.name == events::kFieldsExpired.name;
    engine_.watches.key_changed(database, key, has_expired);
    engine_.tracking.key_changed(key, has_no_writer ? nullptr : engine_.pushes.running_client());
  }
  if (engine_.settings.keyspace.notifies(event.kind)) notify(database, key, event);
}

void ChangeRelay::notify(int database, std::string_view key, const Event& event) {
  const auto publish = [&](std::string_view space, std::string_view subject, std::string_view message) {
    channel_.assign(space).append(IntegerText(database).view()).append("__:").append(subject);
    engine_.pubsub.publish(Topic::Channel, channel_, message);
  };
  if (engine_.settings.keyspace.notifies('K')) publish("__keyspace@", key, event.name);
  if (engine_.settings.keyspace.notifies('E')) publish("__keyevent@", event.name, key);
}

void ChangeRelay::before_replacing(const Database& database, const Database* other) {
  engine_.watches.before_replacing(database, other);
  engine_.waits.database_changed(database.index());
  engine_.tracking.everything_changed();
}

}  // namespace winnow
