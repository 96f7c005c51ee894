#include "winnow/engine/executor.h"

#include "winnow/engine/engine.h"

namespace winnow {

namespace {

// A read can be taken back. A write may have stopped halfway, so its failure ends the server.
Status run_handler(Call& call, const KnownCommand& command) try {
  return command.run(call);
} catch (const std::bad_alloc&) {
  if (!has(command.flags, Flag::ReadOnly) || has(command.flags, Flag::RunsScript)) std::terminate();
  return ErrorText{"OOM the system has no memory for this reply"};
}

// CLIENT CACHING covers the next command, known or not, or the next transaction. As in Redis, other CLIENT commands
// do not count, but for SETINFO.
void end_caching_exception(const Client& client, const Command* command) {
  if (client.tracking == nullptr || client.transaction != nullptr) return;
  if (command == nullptr || !command->name.starts_with("client|") || command->name == "client|setinfo")
    client.tracking->has_exception = false;
}

}  // namespace

bool Executor::is_clear_of_snapshot(const Call& call) {
  if (call.keyspace().saver() == nullptr) return true;
  const auto is_ready = [&](const Key& key, Access access) {
    Entry* entry = call.database().find(key);
    const bool replaces = access == Access::Overwrite || access == Access::Remove || access == Access::Create;
    return entry == nullptr || replaces || call.keyspace().is_ready_for_edit(call.database(), *entry);
  };

  const std::span<const KeySpec> specs = call.command().keys.all();
  if (specs.size() == 1 && specs[0].last == 0 && !specs[0].counted && call.known_key().name.data() != nullptr)
    return is_ready(call.known_key(), specs[0].narrowed == nullptr ? specs[0].access : specs[0].narrowed(call.words()));
  return std::ranges::all_of(find_keys(call.command().keys, call.words()).value_or(std::vector<KeyUse>()),
                             [&](const KeyUse& use) { return is_ready(call.key(call.arg(use.index)), use.access); });
}

void Executor::run(Call& call, KnownCommand& command) {
  Client& client = call.client();
  const std::size_t reply_start = client.backlog();
  if (const Status status = journal_.is_on() ? run_journaled(call, command) : run_handler(call, command); !status)
      [[unlikely]] {
    client.take_back(reply_start);
    ++command.stats.failed;
    if (call.error_is_counted) client.reply().error(status.message());
    else reply_error(client, status.message());
  }
  changes_.settle();
  if ((client.caller != nullptr ? *client.caller : client).tracking != nullptr || engine_.monitors.any()) [[unlikely]]
    show_to_onlookers(call);
}

[[gnu::noinline]] Status Executor::run_journaled(Call& call, KnownCommand& command) {
  journal_.begin_unit();
  changes_before_ = changes_.keyspace().requested_change_count();
  is_restated_ = false;
  Status status = run_handler(call, command);
  // The steps of a script or a transaction have spoken for themselves.
  if (has(command.flags, Flag::Write | Flag::MayReplicate) && !has(command.flags, Flag::RunsScript) &&
      has_changed_data()) {
    if (status && !is_restated_) journal_as_received(call, command);
    unit_has_write_ |= has(command.flags, Flag::Write);
  }
  end_unit(call.client());
  return status;
}

void Executor::end_unit(Client& client) {
  if (!journal_.end_unit() || !std::exchange(unit_has_write_, false)) return;
  client.aof_offset = journal_.aof.offset();
  client.replication_offset = journal_.replicas.offset();
}

void Executor::journal_as_received(const Call& call, const KnownCommand& command) {
  if (!command.is_renamed) [[likely]] {
    restate(call.client(), call.words());
    return;
  }
  std::vector<std::string_view> words(call.words().begin(), call.words().end());
  words[0] = command.name.substr(0, command.name.find('|'));
  restate(call.client(), words);
}

void Executor::restate(const Client& client, Words words) {
  is_restated_ = true;
  if (!words.empty() && has_changed_data()) journal_.record(client.database, words, client.journaled_for);
}

Nanos Executor::run_inside(Client& client, KnownCommand& command, std::span<std::string_view> words, const Key& known,
                           Nanos start) {
  Call call(engine_, client, changes_, command, words, known, Call::Place::Inside);
  run(call, command);
  const Nanos end = engine_.time.clock().steady();
  count(client, command, words, 1, end - start);
  return end;
}

[[gnu::noinline]] void Executor::show_to_onlookers(const Call& call) {
  const Command& command = call.command();
  if (engine_.monitors.any() && !has(command.flags, Flag::Admin | Flag::RunsScript) &&
      call.place() != Call::Place::Again) {
    engine_.monitors.show(call.client(), call.words());
  }
  const bool is_in_script = call.client().caller != nullptr;
  Client& client = is_in_script ? *call.client().caller : call.client();
  if (client.tracking == nullptr) return;

  if (has(command.flags, Flag::ReadOnly) && !has(command.flags, Flag::RunsScript) &&
      client.tracking->remembers_reads()) {
    for (const KeyUse& key : find_keys(command.keys, call.words()).value_or(std::vector<KeyUse>())) {
      engine_.tracking.remember(client, call.arg(key.index));
    }
  }
  if (!is_in_script) end_caching_exception(client, &command);
}

void Executor::follow_up() {
  if (engine_.waits.has_ready_key()) [[unlikely]]
    serve_ready_keys();
  engine_.tracking.send_news();
  engine_.pushes.flush_deferred();
}

[[gnu::noinline]] void Executor::serve_ready_keys() {
  Client* const running = engine_.pushes.running_client();
  Keyspace& keyspace = changes_.keyspace();
  while (engine_.waits.has_ready_key()) {
    const Waits::ReadyKey key = engine_.waits.take_ready_key();
    for (std::uint64_t ticket = 0;;) {
      const Entry* entry = keyspace.database(key.database).find(keyspace.key(key.name));
      Client* client = engine_.waits.next_in_line(key, ticket, entry != nullptr);
      if (client == nullptr) break;
      const Wait& wait = *client->wait;
      ticket = wait.ticket;
      // What is sent to a peer that has gone would be lost.
      const bool can_receive =
          client->state == Client::State::Waiting && !client->input_ended && !client->link->is_ending();
      if (can_receive && (wait.is_told_of_deletion || (entry != nullptr && entry->type() == wait.type)))
        run_again(*client);
    }
  }
  engine_.pushes.set_running_client(running);
}

// A handler that finds nothing to do blocks again, which writes no reply and keeps the client's place in line.
void Executor::run_again(Client& client) {
  const Wait& wait = *client.wait;
  KnownCommand& command = *engine_.commands.find(wait.words[0]);
  std::vector<std::string_view> words(wait.words.begin(), wait.words.end());
  engine_.pushes.set_running_client(&client);
  const std::size_t reply_start = client.backlog();
  const Nanos start = engine_.time.clock().steady();
  Call call(engine_, client, changes_, command, words, kNoKey, Call::Place::Again);
  if (const Status allowed = engine_.users.check(client, command, words); allowed) run(call, command);
  else refuse(client, &command, allowed.message());
  if (client.backlog() == reply_start) return;

  if (wait.is_muted) client.take_back(reply_start);
  const Nanos duration = engine_.time.clock().steady() - start;
  command.stats.time += duration;
  if (engine_.slow_log.is_slow(duration)) engine_.slow_log.add(client, words, duration);
  engine_.waits.release(client);
}

[[gnu::cold, gnu::noinline]] void Executor::refuse(Client& client, KnownCommand* command, std::string_view message) {
  if (command != nullptr) ++command->stats.rejected;
  end_caching_exception(client, command);
  if (command != nullptr && command->name == "exec") {
    end_transaction(client);
    if (message.starts_with("ERR ")) message.remove_prefix(message.find(' ') + 1);
    reply_error(client, fmt::format("EXECABORT Transaction discarded because of: {}", message));
    return;
  }
  if (client.transaction != nullptr) client.transaction->is_doomed = true;
  reply_error(client, message);
}

[[gnu::cold, gnu::noinline]] void Executor::reply_error(Client& client, std::string_view message) {
  engine_.stats.count_error(message);
  client.reply().error(message);
}

void Executor::count(Client& client, KnownCommand& command, Words last_words, std::uint64_t calls, Nanos duration) {
  CommandStats& stats = command.stats;
  stats.calls += calls;
  stats.time += duration;
  if (engine_.settings.latency.tracking) stats.latency.record(static_cast<std::uint64_t>(duration) / calls, calls);
  client.commands += calls;
  engine_.stats.commands += calls;
  engine_.latency_monitor.note(has(command.flags, Flag::Fast) ? "fast-command" : "command", duration);

  if (engine_.slow_log.is_slow(duration) && !has(command.flags, Flag::SkipSlowlog)) [[unlikely]] {
    if (client.wait == nullptr || client.wait->reason != Wait::For::Keys)
      engine_.slow_log.add(client, last_words, duration);
  }
}

void Executor::begin_transaction(Client& client) {
  client.transaction = spare_transaction_ != nullptr ? std::move(spare_transaction_) : std::make_unique<Transaction>();
}

void Executor::end_transaction(Client& client) {
  if (client.transaction != nullptr && client.transaction->bytes() < 64 * kKiB) {
    spare_transaction_ = std::move(client.transaction);
    spare_transaction_->clear();
  }
  client.transaction.reset();
  engine_.watches.forget(client);
}

}  // namespace winnow
