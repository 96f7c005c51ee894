#include "winnow/engine/replayer.h"

#include "winnow/engine/element_look_ahead.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

// Others could act on a connection that is not there, or on the server.
bool can_be_replayed(const KnownCommand& command) {
  constexpr std::string_view kHarmless[] = {"select",   "multi",       "exec",        "ping",
                                            "replconf", "script|load", "script|flush"};
  return has(command.flags, Flag::Write | Flag::MayReplicate | Flag::ReadOnly)
             ? command.name != "migrate"
             : std::ranges::count(kHarmless, command.name) > 0;
}

Status refuse(Words words, std::string_view cause) {
  return fail("the command {} {}", quote_word(words[0].substr(0, 64)), cause);
}

}  // namespace

Replayer::Replayer(Engine& engine) : engine_(engine) {
  user_.is_unrestricted = true;
  client_.user = &user_;
  client_.authenticated = true;
  client_.peer.address = "replay";
}

// Winnow logs a renamed command under its own name, and Redis under the new one.
KnownCommand* Replayer::resolve(Words words) const {
  KnownCommand* called = engine_.commands.resolve(words);
  if (called != nullptr && !called->is_renamed) return called;
  const KnownCommand* original = engine_.commands.find_by_full_name(words[0]);
  if (original == nullptr) return called;
  KnownCommand& command = engine_.commands.all()[original->id];
  return command.subcommands.empty() || words.size() == 1 ? &command : command.subcommand(words[1]);
}

bool Replayer::expect(std::span<const CommandWords> commands) {
  engine_.cache.compactor.before_write();
  Keyspace& keyspace = engine_.cache.keyspace;
  expected_.clear();
  keys_.clear();
  keys_.reserve(commands.size());
  next_ = 0;
  for (const CommandWords words : commands) {
    KnownCommand* command = resolve(words);
    const bool has_key = command != nullptr && command->has_first_key(words.size());
    expected_.push_back(
        {command, has_key ? &keys_.emplace_back(keyspace.key(words[command->first_key])) : &kNoKey, words});
  }
  keyspace.database(client_.database).prefetch_buckets(keys_, true);
  keyspace.database(client_.database).prefetch_entries(keys_);

  ElementLookAhead elements;
  for (std::size_t i = 0; i < std::min(commands.size(), kMostProbes); ++i) {
    if (expected_[i].command != nullptr) elements.add(*expected_[i].command, commands[i], *expected_[i].key);
  }
  elements.prefetch();

  if (keyspace.saver() == nullptr || is_clear_of_snapshot()) return true;
  expected_.clear();
  return false;
}

bool Replayer::is_clear_of_snapshot() {
  return std::ranges::all_of(expected_, [&](const Expected& next) {
    if (!check(next.command, next.words) || !has(next.command->flags, Flag::Write)) return true;
    return Executor::is_clear_of_snapshot(
        Call(engine_, client_, engine_.executor.changes(), *next.command, next.words, *next.key));
  });
}

Status Replayer::select(int database) {
  const IntegerText index(database);
  std::array<std::string_view, 2> words = {"SELECT", index.view()};
  return apply(words);
}

Status Replayer::check(const KnownCommand* command, Words words) const {
  if (command == nullptr) return refuse(words, "is not one that Winnow has");
  if (!command->arity.accepts(words.size())) return refuse(words, "has the wrong number of arguments");
  return can_be_replayed(*command) ? Status() : refuse(words, "has no place there");
}

Status Replayer::apply(CommandWords words) {
  const Expected next = next_ < expected_.size() ? expected_[next_++] : Expected{resolve(words), &kNoKey};
  Status outcome = check(next.command, words);
  if (outcome) {
    const bool is_control = !has(next.command->flags, Flag::Write);
    if (is_control && next.command->name == "multi") outcome = begin_transaction();
    else if (is_control && next.command->name == "exec") end_transaction();
    else if (is_control && next.command->name == "replconf") is_acknowledgement_wanted = true;
    else outcome = run(*next.command, words, *next.key);
  }
  if (outcome) return {};
  expected_.clear();
  end_transaction();
  return outcome;
}

// All of it is expected already, so none of it need run if some of it cannot.
Status Replayer::begin_transaction() {
  if (is_in_transaction_) return ErrorText{"a transaction begins inside another"};
  for (const Expected& step : std::span(expected_).subspan(next_)) {
    if (Status possible = check(step.command, step.words); !possible) return possible;
    if (step.command->name == "exec") break;
  }
  is_in_transaction_ = true;
  engine_.persistence.journal.begin_unit();
  return {};
}

void Replayer::end_transaction() {
  if (std::exchange(is_in_transaction_, false)) engine_.executor.end_unit(client_);
}

Status Replayer::run(KnownCommand& command, CommandWords words, const Key& key) {
  Keyspace& keyspace = engine_.cache.keyspace;
  const std::uint64_t changes = keyspace.change_count();
  Call call(engine_, client_, engine_.executor.changes(), command, words, key, Call::Place::Inside);
  keyspace.is_replaying = true;
  engine_.executor.run(call, command);
  keyspace.is_replaying = false;

  const std::string_view reply = client_.output.view();
  // Before version 5, Redis logged whole scripts, also those that failed after a write.
  const bool has_failed =
      reply.starts_with('-') && !(has(command.flags, Flag::RunsScript) && keyspace.change_count() != changes);
  Status outcome = has_failed ? refuse(words, "fails with " + quote_word(trim(reply.substr(1)))) : Status();
  if (!engine_.persistence.is_loading()) {
    ++command.stats.calls;
    ++engine_.stats.commands;
  }
  client_.output.clear(64 * kKiB);
  if (keyspace.lazy_free().pending()) keyspace.lazy_free().step();
  return outcome;
}

}  // namespace winnow
