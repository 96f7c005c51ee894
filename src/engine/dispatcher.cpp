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

void apply_reply_mode(Client& client, std::size_t reply_start) {
  client.take_back(reply_start);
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

    if (request.command->has_first_key(words.size())) {
      request.key = &(keys_[key_count++] = keyspace_.key(words[request.command->first_key]));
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
    const std::size_t reply_start = client.backlog();
    if (const std::optional<Progress> put_off = execute(client, request)) return put_off;

    const std::size_t bytes = request.size + client.backlog() - reply_start;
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
  if (!is_acceptable(client, request)) [[unlikely]] {
    reject(client, request);
    return std::nullopt;
  }
  client.last_command = request.command;
  if (client.transaction != nullptr || client.subscriptions != nullptr ||
      engine_.has_obstacles_for(request.command->flags) || !client.user->is_unrestricted || !is_usual_) [[unlikely]] {
    if (const Admission admission = admit(client, request); !admission.may_run) return admission.put_off;
  }
  return perform(client, request);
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

  const std::size_t reply_start = client.backlog();
  executor.run(call, command);

  // How long a reply is shows only once it is written. A read can be taken back and run again.
  if (client.backlog() - reply_start >= ClientBudget::kLight && has(command.flags, Flag::ReadOnly) &&
      !engine_.budget.may_keep_reply(client)) [[unlikely]] {
    client.take_back(reply_start);
    return Progress::OverBudget;
  }
  run_ = {&request, run_.calls + 1};
  return std::nullopt;
}

inline bool Dispatcher::is_acceptable(const Client& client, const Request& request) const {
  return request.command != nullptr && request.command->arity.accepts(request.word_count) &&
         (engine_.is_authenticated(client) || has(request.command->flags, Flag::NoAuth));
}

void Dispatcher::end_run(Client& client) {
  if (run_.calls == 0) return;
  const auto [last, calls] = std::exchange(run_, {});
  const Nanos start = engine_.time.steady();
  engine_.executor.count(client, *last->command, words_of(*last), calls, engine_.time.refresh() - start);
  engine_.stats.peak_memory = std::max(engine_.stats.peak_memory, keyspace_.heap().used());
}

}  // namespace winnow
