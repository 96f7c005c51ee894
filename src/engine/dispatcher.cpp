#include "winnow/engine/dispatcher.h"

#include "winnow/base/log.h"
#include "winnow/engine/element_look_ahead.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr Nanos kTurnLength = 500 * kMicrosecond;
// A call with more bytes of request and reply is not brief, whatever its command.
constexpr std::size_t kBriefBytes = 4 * kKiB;
// With a lower slow log threshold, a run of brief calls could cross it, so each is timed alone.
constexpr std::int64_t kCoarseTimingMicros = 200;

constexpr Key kNoKey;

// As Redis prints it: up to a NUL, and no more than `limit` bytes.
std::string_view excerpt(std::string_view word, std::size_t limit) {
  return word.substr(0, std::min(limit, word.find('\0')));
}

std::string unknown_command_error(const CommandTable& table, Words words) {
  constexpr std::size_t kShown = 128;
  if (table.find(words[0]) != nullptr) {
    return fmt::format("ERR unknown subcommand '{}'. Try {} HELP.", excerpt(words[1], kShown), uppercase(words[0]));
  }
  std::string arguments;
  for (const std::string_view word : words.subspan(1)) {
    if (arguments.size() >= kShown) break;
    arguments += fmt::format("'{}' ", excerpt(word, kShown - arguments.size()));
  }
  return fmt::format("ERR unknown command '{}'{}{}", excerpt(words[0], kShown),
                     arguments.empty() ? "" : ", with args beginning with: ", arguments);
}

bool looks_like_http(std::string_view word) {
  return equals_ignoring_case(word, "post") || equals_ignoring_case(word, "host:");
}

Status check_obstacles(const Engine& engine, const Command& command, Flag all_flags) {
  // EXEC itself may run at any time, but not what it holds.
  const auto needs_data = [&](Flag exemption) {
    return !has(command.flags, exemption) || (command.name == "exec" && has(all_flags, Flag::Write | Flag::ReadOnly));
  };
  if (engine.persistence.is_loading() &&
      (needs_data(Flag::Loading) || (command.name == "exec" && has(all_flags, Flag::Admin))))
    return ErrorText{"LOADING Redis is loading the dataset in memory"};
  if (Status writable = has(all_flags, Flag::Write) ? engine.check_writable() : Status(); !writable) return writable;
  return !engine.standing.stale_refusal.empty() && needs_data(Flag::Stale) ? ErrorText{engine.standing.stale_refusal}
                                                                           : Status();
}

void apply_reply_mode(Client& client, std::size_t reply_start) {
  client.output.truncate(reply_start);
  if (client.replies == Client::Replies::SkipThis) client.replies = Client::Replies::On;
  if (client.replies == Client::Replies::SkipNext) client.replies = Client::Replies::SkipThis;
}

}  // namespace

Progress Dispatcher::run(Client& client) {
  const Nanos turn_end = engine_.time.refresh() + kTurnLength;
  if (is_usual_) engine_.pushes.set_running_client(&client);
  while (true) {
    const std::optional<Progress> stop = execute_batch(client, turn_end);
    end_run(client);
    words_.clear();
    if (stop) {
      if (is_usual_) engine_.pushes.set_running_client(nullptr);
      return *stop;
    }
    read_ahead(client);
    prefetch_entries(client);
  }
}

// Only the first request may be left unfinished or found malformed; a later one is read again when it is first.
[[gnu::flatten]] void Dispatcher::read_ahead(Client& client) {
  batch_ = {};
  batch_keys_ = {};
  if (client.state != Client::State::Running || client.input.empty()) return;
  RequestParser parser(engine_.settings.protocol, engine_.is_authenticated(client), words_);

  std::string_view input = client.input.view();
  PartialRequest partial = std::exchange(client.partial, {});

  std::size_t count = 0;
  std::size_t key_count = 0;
  bool any_write = false;
  batch_reads_collections_ = false;
  while (count < kBatchSize && !input.empty()) {
    const std::size_t first_word = words_.views.size();
    const std::size_t size_before = input.size();
    if (const auto outcome = parser.parse(input, partial); outcome != RequestParser::Outcome::Complete) {
      if (count > 0) break;
      client.partial = partial;
      if (outcome == RequestParser::Outcome::Malformed) {
        log::verbose("Closing client {}: {}", client.id, quote_word(parser.error()));
        engine_.executor.reply_error(client, parser.error());
        client.state = Client::State::Leaving;
      }
      break;
    }

    Request& request = requests_[count++];
    request = {nullptr, first_word, words_.views.size() - first_word, size_before - input.size(), &kNoKey};
    const Words words = words_of(request);
    if (!words.empty()) request.command = engine_.commands.resolve(words);
    if (request.command == nullptr) continue;

    if (const std::size_t at = request.command->first_key; at != 0 && at < words.size()) {
      request.key = &(keys_[key_count++] = keyspace_.key(words[at]));
      any_write |= has(request.command->flags, Flag::Write);
      batch_reads_collections_ |= request.command->reads_collection;
    } else if (has(request.command->flags, Flag::NoAuth | Flag::Admin)) {
      break;  // It may change the limits under which the next request is parsed.
    }
  }

  batch_ = std::span(requests_).first(count);

  batch_keys_ = std::span(keys_).first(key_count);
  keyspace_.database(client.database).prefetch_buckets(batch_keys_, any_write);
}

// No command has run since the entries were sighted.
[[gnu::noinline]] void Dispatcher::prefetch_elements() {
  static_assert(kBatchSize <= kMostProbes);
  ElementLookAhead elements;
  for (const Request& request : batch_) {
    if (request.command != nullptr) elements.add(*request.command, words_of(request), *request.key);
  }
  elements.prefetch();
}

// A command would remove all the overdue fields of its hash at once. Returns false if they take more than one turn.
[[gnu::noinline]] bool Dispatcher::expire_fields_ahead(const Client& client, Nanos turn_end) {
  ChangeSet& changes = engine_.executor.changes();
  return std::ranges::all_of(batch_keys_, [&](const Key& key) {
    bool has_more = true;
    while (has_more && engine_.time.steady() < turn_end) {
      has_more = changes.expire_some_fields(keyspace_.database(client.database), key);
      changes.settle();
      if (has_more) engine_.time.refresh();
    }
    return !has_more;
  });
}

// Returns nothing if another batch should follow.
std::optional<Progress> Dispatcher::execute_batch(Client& client, Nanos turn_end) {
  if (client.state != Client::State::Running) return Progress::Stopped;
  if (batch_.empty()) return Progress::NeedsInput;
  if (!engine_.budget.may_execute(client)) return Progress::Backlogged;

  if (batch_reads_collections_ && is_usual_) {
    prefetch_elements();
    const bool has_fields_due = keyspace_.database(client.database).has_fields_due(engine_.time.now());
    if (has_fields_due && !keyspace_.is_frozen() && !expire_fields_ahead(client, turn_end)) return Progress::Yielded;
  }

  const std::size_t count = batch_.size();
  const bool times_runs = static_cast<std::uint64_t>(engine_.settings.latency.slowlog_micros) >= kCoarseTimingMicros;

  for (std::size_t i = 0; i < count; ++i) {
    const Request& request = batch_[i];
    const std::size_t reply_start = client.output.size();
    if (const std::optional<Progress> put_off = execute(client, request)) return put_off;

    const std::size_t bytes = request.size + client.output.size() - reply_start;
    if (client.replies != Client::Replies::On && request.word_count > 0) [[unlikely]]
      apply_reply_mode(client, reply_start);
    client.input.consume(request.size);
    if (is_usual_) engine_.executor.follow_up();

    if (client.state != Client::State::Running) return Progress::Stopped;
    const bool run_goes_on = i + 1 < count && batch_[i + 1].command == request.command && run_.calls > 0 &&
                             has(request.command->flags, Flag::Fast | Flag::Brief) && bytes < kBriefBytes && times_runs;
    if (run_goes_on) continue;

    end_run(client);
    if (client.input.empty()) return Progress::NeedsInput;
    if (engine_.time.steady() >= turn_end) return Progress::Yielded;
    if (!engine_.budget.may_execute(client)) return Progress::Backlogged;
  }
  return std::nullopt;
}

// Returns why the request has to be tried again later, if it does.
inline std::optional<Progress> Dispatcher::execute(Client& client, const Request& request) {
  if (!is_admitted(client, request)) [[unlikely]] {
    reject(client, request);
    return std::nullopt;
  }
  client.last_command = request.command;
  if (client.transaction != nullptr || client.subscriptions != nullptr ||
      engine_.has_obstacles_for(request.command->flags) || !client.user->is_unrestricted || !is_usual_) [[unlikely]]
    return execute_in_mode(client, request);
  return perform(client, request);
}

[[gnu::noinline]] std::optional<Progress> Dispatcher::execute_in_mode(Client& client, const Request& request) {
  KnownCommand& command = *request.command;
  Executor& executor = engine_.executor;
  Transaction* transaction = client.transaction.get();
  if (transaction != nullptr && has(command.flags, Flag::NoMulti)) {
    executor.refuse(client, &command, "ERR Command not allowed inside a transaction");
    return std::nullopt;
  }
  if (const Status allowed = engine_.users.check(client, command, words_of(request)); !allowed) {
    executor.refuse(client, &command, allowed.message());
    return std::nullopt;
  }
  if (!is_usual_ && !has(command.flags, Flag::AllowBusy)) {
    executor.refuse(client, &command, engine_.busy_error);
    return std::nullopt;
  }
  if (client.subscriptions != nullptr && client.protocol == Protocol::Resp2 &&
      !has(command.flags, Flag::WhileSubscribed)) {
    executor.refuse(
        client, &command,
        fmt::format("ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are "
                    "allowed in this context",
                    command.name));
    return std::nullopt;
  }
  Call call(engine_, client, executor.changes(), command, words_of(request), *request.key);
  const bool matters = engine_.has_obstacles_for(command.flags) || transaction != nullptr;
  const Flag flags =
      matters && command.only_reads != nullptr && command.only_reads(call) ? Flag::ReadOnly : command.flags;
  const Flag all_flags = transaction != nullptr && command.name == "exec" ? transaction->flags() : flags;
  if (engine_.has_obstacles_for(all_flags)) {
    if (const Status possible = check_obstacles(engine_, command, all_flags); !possible) {
      executor.refuse(client, &command, possible.message());
      return std::nullopt;
    }
    if (engine_.pause.holds_back(client, all_flags)) return Progress::Paused;
    if (const std::optional<Progress> later = wait_for_disk(call, all_flags)) return later;
  }
  if (transaction == nullptr || has(command.flags, Flag::NotQueued)) return perform(client, request);

  // As in Redis, a write that would not fit now dooms the transaction. EXEC makes room for all of them again.
  const std::size_t needed = Executor::memory_needed(call, request.size);
  executor.changes().settle();
  const Room room = needed == 0 ? Room::Ready : engine_.cache.evictor.free_memory_if_needed(needed);
  if (room == Room::Later) return Progress::Yielded;
  if (room == Room::OutOfMemory) {
    executor.refuse(client, &command, errors::kOutOfMemory.text);
  } else {
    if (!transaction->is_doomed) transaction->add(command, call.words(), flags, needed);
    client.reply().simple("QUEUED");
  }
  return std::nullopt;
}

// `flags` are those of all that the call runs.
std::optional<Progress> Dispatcher::wait_for_disk(const Call& call, Flag flags) {
  // A message has no need of the disk, but a failover waits for the stream to stand still.
  const bool counts_as_write = has(flags, Flag::RunsScript) || engine_.standing.is_failing_over;
  if (!has(flags, Flag::Write) && !(counts_as_write && has(flags, Flag::MayReplicate))) return std::nullopt;
  if (engine_.holds_writers()) {
    engine_.pause.hold(call.client());
    engine_.has_held_writers = true;
    return Progress::Paused;
  }
  return Executor::is_clear_of_snapshot(call) ? std::nullopt : std::optional(Progress::Yielded);
}

[[gnu::always_inline]] inline std::optional<Progress> Dispatcher::perform(Client& client, const Request& request) {
  KnownCommand& command = *request.command;
  Executor& executor = engine_.executor;
  Call call(engine_, client, executor.changes(), command, words_of(request), *request.key);

  if (has(command.flags, Flag::Write) || command.growth != nullptr) {
    const Room room = engine_.cache.evictor.free_memory_if_needed(Executor::memory_needed(call, request.size));
    if (room != Room::Ready) [[unlikely]] {
      executor.changes().settle();
      if (room == Room::Later) return Progress::Yielded;
      executor.refuse(client, &command, errors::kOutOfMemory.text);
      return std::nullopt;
    }
  }

  const std::size_t reply_start = client.output.size();
  executor.run(call, command);

  // How long a reply is shows only once it is written. A read can be taken back and run again.
  if (client.output.size() - reply_start >= ClientBudget::kLight && has(command.flags, Flag::ReadOnly) &&
      !engine_.budget.may_keep_reply(client)) [[unlikely]] {
    client.output.truncate(reply_start);
    return Progress::OverBudget;
  }
  run_ = {&request, run_.calls + 1};
  return std::nullopt;
}

inline bool Dispatcher::is_admitted(const Client& client, const Request& request) const {
  return request.command != nullptr && request.command->arity.accepts(request.word_count) &&
         (engine_.is_authenticated(client) || has(request.command->flags, Flag::NoAuth));
}

[[gnu::cold, gnu::noinline]] void Dispatcher::reject(Client& client, const Request& request) {
  const Words words = words_of(request);
  if (words.empty()) return;
  client.last_command = request.command;

  if (request.command != nullptr) {
    engine_.executor.refuse(client, request.command,
                            request.command->arity.accepts(words.size())
                                ? "NOAUTH Authentication required."
                                : errors::wrong_arity(request.command->name).message());
  } else if (looks_like_http(words[0])) {
    // A web page can make a browser send commands in the body of a request.
    engine_.clients.drop(client, "it speaks HTTP, as in a cross-protocol attack");
  } else {
    engine_.executor.refuse(client, nullptr, unknown_command_error(engine_.commands, words));
  }
}

void Dispatcher::end_run(Client& client) {
  if (run_.calls == 0) return;
  const auto [last, calls] = std::exchange(run_, {});
  const Nanos start = engine_.time.steady();
  engine_.executor.count(client, *last->command, words_of(*last), calls, engine_.time.refresh() - start);
  engine_.stats.peak_memory = std::max(engine_.stats.peak_memory, keyspace_.heap().used());
}

}  // namespace winnow
