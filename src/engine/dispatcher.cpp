#include "winnow/engine/dispatcher.h"

#include "winnow/base/log.h"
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

void apply_reply_mode(Client& client, std::size_t reply_start) {
  client.output.truncate(reply_start);
  if (client.replies == Client::Replies::SkipThis) client.replies = Client::Replies::On;
  if (client.replies == Client::Replies::SkipNext) client.replies = Client::Replies::SkipThis;
}

}  // namespace

Progress Dispatcher::run(Client& client) {
  const Nanos turn_end = engine_.time.refresh() + kTurnLength;
  while (true) {
    const std::optional<Progress> stop = execute_batch(client, turn_end);
    end_run(client);
    words_.clear();
    if (stop) return *stop;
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
  while (count < kBatchSize && !input.empty()) {
    const std::size_t first_word = words_.views.size();
    const std::size_t size_before = input.size();
    if (const auto outcome = parser.parse(input, partial); outcome != RequestParser::Outcome::Complete) {
      if (count > 0) break;
      client.partial = partial;
      if (outcome == RequestParser::Outcome::Malformed) {
        log::verbose("Closing client {}: {}", client.id, quote_word(parser.error()));
        reply_error(client, parser.error());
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
    } else if (has(request.command->flags, Flag::NoAuth | Flag::Admin)) {
      break;  // It may change the limits under which the next request is parsed.
    }
  }

  batch_ = std::span(requests_).first(count);

  batch_keys_ = std::span(keys_).first(key_count);
  keyspace_.database(client.database).prefetch_buckets(batch_keys_, any_write);
}

// Returns nothing if another batch should follow.
std::optional<Progress> Dispatcher::execute_batch(Client& client, Nanos turn_end) {
  if (client.state != Client::State::Running) return Progress::Stopped;
  if (batch_.empty()) return Progress::NeedsInput;
  if (!engine_.budget.may_execute(client)) return Progress::Backlogged;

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
  KnownCommand& command = *request.command;
  client.last_command = &command;
  Call call(engine_, client, changes_, command, words_of(request), *request.key);

  if (has(command.flags, Flag::Write)) {
    std::size_t incoming = has(command.flags, Flag::DenyOom) ? request.size : 0;
    if (command.growth != nullptr) incoming = std::max(incoming, command.growth(call));
    if (const Room room = engine_.cache.evictor.free_memory_if_needed(incoming); room != Room::Ready) [[unlikely]] {
      changes_.settle();
      if (room == Room::Later) return Progress::Yielded;
      ++command.stats.rejected;
      reply_error(client, errors::kOutOfMemory.text);
      return std::nullopt;
    }
  }

  const std::size_t reply_start = client.output.size();
  if (const Status status = command.run(call); !status) [[unlikely]] {
    client.output.truncate(reply_start);
    ++command.stats.failed;
    reply_error(client, status.message());
  }
  changes_.settle();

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
    ++request.command->stats.rejected;
    if (request.command->arity.accepts(words.size())) reply_error(client, "NOAUTH Authentication required.");
    else reply_error(client, errors::wrong_arity(request.command->name).message());
  } else if (looks_like_http(words[0])) {
    // A web page can make a browser send commands in the body of a request.
    engine_.clients.drop(client, "it speaks HTTP, as in a cross-protocol attack");
  } else {
    reply_error(client, unknown_command_error(engine_.commands, words));
  }
}

[[gnu::cold, gnu::noinline]] void Dispatcher::reply_error(Client& client, std::string_view message) {
  engine_.stats.count_error(message);
  client.reply().error(message);
}

void Dispatcher::end_run(Client& client) {
  if (run_.calls == 0) return;
  const auto [last, calls] = std::exchange(run_, {});
  const Nanos start = engine_.time.steady();
  const Nanos duration = engine_.time.refresh() - start;

  CommandStats& stats = last->command->stats;
  stats.calls += calls;
  stats.time += duration;
  if (engine_.settings.latency.tracking) stats.latency.record(static_cast<std::uint64_t>(duration) / calls, calls);
  client.commands += calls;
  engine_.stats.commands += calls;
  engine_.stats.peak_memory = std::max(engine_.stats.peak_memory, keyspace_.heap().used());

  // The calls before the last were brief.
  if (engine_.slow_log.is_slow(duration) && !has(last->command->flags, Flag::SkipSlowlog)) [[unlikely]]
    engine_.slow_log.add(client, words_of(*last), duration);
}

}  // namespace winnow
