// Whether a request that is out of the ordinary runs, is queued, waits or is refused.

#include "winnow/engine/dispatcher.h"

#include "winnow/base/log.h"
#include "winnow/engine/element_look_ahead.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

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

}  // namespace

[[gnu::noinline]] Dispatcher::Admission Dispatcher::admit(Client& client, const Request& request) {
  KnownCommand& command = *request.command;
  Executor& executor = engine_.executor;
  Transaction* transaction = client.transaction.get();
  if (transaction != nullptr && has(command.flags, Flag::NoMulti)) {
    executor.refuse(client, &command, "ERR Command not allowed inside a transaction");
    return {};
  }
  if (const Status allowed = engine_.users.check(client, command, words_of(request)); !allowed) {
    executor.refuse(client, &command, allowed.message());
    return {};
  }
  if (!is_usual_ && !has(command.flags, Flag::AllowBusy)) {
    executor.refuse(client, &command, engine_.busy_error);
    return {};
  }
  if (client.subscriptions != nullptr && client.protocol == Protocol::Resp2 &&
      !has(command.flags, Flag::WhileSubscribed)) {
    executor.refuse(
        client, &command,
        fmt::format("ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are "
                    "allowed in this context",
                    command.name));
    return {};
  }
  Call call(engine_, client, executor.changes(), command, words_of(request), *request.key);
  const bool matters = engine_.has_obstacles_for(command.flags) || transaction != nullptr;
  const Flag flags =
      matters && command.only_reads != nullptr && command.only_reads(call) ? Flag::ReadOnly : command.flags;
  const Flag all_flags = transaction != nullptr && command.name == "exec" ? transaction->flags() : flags;
  if (engine_.has_obstacles_for(all_flags)) {
    if (const Status possible = check_obstacles(engine_, command, all_flags); !possible) {
      executor.refuse(client, &command, possible.message());
      return {};
    }
    if (engine_.pause.holds_back(client, all_flags)) return {.put_off = Progress::Paused};
    if (const std::optional<Progress> later = hold_writer(call, all_flags)) return {.put_off = later};
  }
  if (transaction == nullptr || has(command.flags, Flag::NotQueued)) return {.may_run = true};

  // As in Redis, a write that would not fit now dooms the transaction. EXEC makes room for all of them again.
  const std::size_t needed = Executor::memory_needed(call, request.size);
  executor.changes().settle();
  const Room room = needed == 0 ? Room::Ready : engine_.cache.evictor.free_memory_if_needed(needed);
  if (room == Room::Later) return {.put_off = Progress::Yielded};
  if (room == Room::OutOfMemory) {
    executor.refuse(client, &command, errors::kOutOfMemory.text);
  } else {
    if (!transaction->is_doomed) transaction->add(command, call.words(), flags, needed);
    client.reply().simple("QUEUED");
  }
  return {};
}

// `flags` are those of all that the call runs.
std::optional<Progress> Dispatcher::hold_writer(const Call& call, Flag flags) {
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

}  // namespace winnow
