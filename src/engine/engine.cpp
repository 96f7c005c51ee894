#include "winnow/engine/engine.h"

#include "winnow/base/digests.h"
#include "winnow/base/log.h"

namespace winnow {
Engine::Engine(Settings initial, Origin started_from, const Environment& outside, const std::vector<Family>& families,
               std::unique_ptr<Replicator> (*make_replicator)(Engine&))
    : settings_(std::move(initial)),
      origin(std::move(started_from)),
      environment(outside),
      run_id(random_id(outside.entropy)),
      time(outside.clock),
      cache{settings.keyspace, settings.values, settings.eviction, time, outside.entropy(), outside.entropy()},
      scheduler(outside.clock),
      replayer(*this),
      persistence(settings, cache, replayer,
                  {outside.files, outside.host.make_worker(), outside.host.make_worker(), outside.host.make_worker()}),
      shutdown(*this),
      courier(outside.host, time),
      commands(families),
      users(*this),
      slow_log(settings.latency, time),
      latency_monitor(settings.latency, time),
      clients(settings.clients, time, stats),
      budget(settings, time, clients, stats),
      waits(clients, cache.keyspace.context().hasher),
      pause(clients, cache.keyspace),
      watches(cache.keyspace),
      pushes(clients),
      pubsub(pushes, cache.keyspace.context().hasher),
      monitors(pushes, outside.clock),
      tracking(settings.clients, cache.keyspace.context(), clients, pushes),
      relay(*this),
      executor(*this, cache.keyspace, persistence.journal),
      exchange(*this, cache.keyspace),
      replicator(make_replicator(*this)) {
  persistence.position = [this] { return replicator->position(); };
  cache.add_jobs_to(scheduler);
  scheduler.add(persistence.loader);
  scheduler.add(persistence.snapshot);
  scheduler.add(clients);
  scheduler.add(tracking);
}

Engine::~Engine() = default;

Status Engine::start() {
  for (const auto& [words, place] : settings.access.renamed_commands) {
    const Status renamed = words.size() == 2 ? commands.rename(words[0], words[1])
                                             : ErrorText{"rename-command takes a command and its new name"};
    if (!renamed) return fail("{}: {}", place, renamed.message());
  }
  return users.load();
}

Status Engine::load() {
  return persistence.start([this](Status outcome) {
    if (outcome) replicator->start(persistence.stored_position());
    environment.host.loaded(std::move(outcome));
  });
}

void Engine::serve_while_busy() {
  const Nanos script_time = time.steady();
  environment.host.poll();
  exchange.serve_while_busy();
  time.go_back_to(script_time);
}

std::optional<SettingRefusal> Engine::change_settings(Settings next) {
  std::optional<SettingRefusal> refusal = persistence.prepare_for(next);
  if (!refusal) refusal = environment.host.apply(settings_, next);
  if (refusal) {
    // Takes back the claims on the old files.
    std::ignore = persistence.prepare_for(settings_);
    return refusal;
  }
  if (next.keyspace.hz != settings_.keyspace.hz) next_tick_ = 0;
  settings_ = std::move(next);
  log::set_level(settings.log.level);
  cache.evictor.settings_changed();
  cache.insight.settings_changed();
  budget.settings_changed();
  relay.start();
  return std::nullopt;
}

void Engine::reset_stats() {
  stats = {};
  for (KnownCommand& command : commands.all()) command.stats = {};
  cache.keyspace.stats() = {};
  cache.keyspace.lazy_free().reset_stats();
  cache.compactor.reset_stats();
  cache.evictor.reset_stats();
  cache.insight.reset_stats();
  scheduler.reset_records();
}

void Engine::leave_modes(Client& client) {
  executor.end_transaction(client);
  pubsub.forget(client);
  tracking.forget(client);
  monitors.forget(client);
}

bool Engine::advance() {
  if (time.refresh() >= next_tick_) tick();
  waits.finish_due(time.steady());
  if (time.steady() >= pause.deadline()) pause.end();
  exchange.release_written();
  exchange.serve(clients.take_woken());

  const std::optional<Scheduler::Slice> slice = scheduler.run_slice(!persistence.holds_writers());
  if (slice) latency_monitor.note(slice->job, slice->duration);
  executor.follow_up();

  shutdown.advance();
  const bool has_more_to_replicate = replicator->advance();
  persistence.advance(shutdown.is_on());
  waits.finish_those_over();
  // A writer may have been held and let go within one turn of the loop.
  if (!holds_writers() && std::exchange(has_held_writers, false)) pause.wake_held();
  return slice || clients.any_woken() || persistence.snapshot.pending() || persistence.is_loading() ||
         has_more_to_replicate;
}

void Engine::tick() {
  next_tick_ = time.steady() + kSecond / settings.keyspace.hz;
  if (const Millis step = time.follow_wall_clock(); step != 0) {
    log::warning("The system clock stepped by {} ms. Keys keep the time that they had left.", step);
  }
  cache.tick();
  relay.stop_if_unused();
  stats.sample(time.steady());
  budget.close_stalled_clients();
  exchange.large_inputs().drop_oldest();
  courier.close_if_idle();
}

}  // namespace winnow
