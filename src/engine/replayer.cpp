#include "winnow/engine/replayer.h"

#include "winnow/engine/element_look_ahead.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr Key kNoKnownKey;

// Others could act on a connection that is not there, or on the server.
bool can_be_replayed(const KnownCommand& command) {
  return has(command.flags, Flag::Write | Flag::MayReplicate | Flag::ReadOnly) || command.name == "select" ||
         command.name == "ping" || command.name == "script|load" || command.name == "script|flush";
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
  if (KnownCommand* command = engine_.commands.resolve(words)) return command;
  const KnownCommand* original = engine_.commands.find_by_full_name(words[0]);
  if (original == nullptr) return nullptr;
  KnownCommand& command = engine_.commands.all()[original->id];
  return command.subcommands.empty() || words.size() == 1 ? &command : command.subcommand(words[1]);
}

void Replayer::expect(std::span<const Command> commands) {
  Keyspace& keyspace = engine_.cache.keyspace;
  expected_.clear();
  keys_.clear();
  keys_.reserve(commands.size());
  next_ = 0;
  for (const Command words : commands) {
    KnownCommand* command = resolve(words);
    const std::size_t at = command == nullptr ? 0 : command->first_key;
    expected_.push_back(
        {command, at != 0 && at < words.size() ? &keys_.emplace_back(keyspace.key(words[at])) : &kNoKnownKey});
  }
  keyspace.database(client_.database).prefetch_buckets(keys_, true);
  keyspace.database(client_.database).prefetch_entries(keys_);

  ElementLookAhead elements;
  for (std::size_t i = 0; i < std::min(commands.size(), kMostProbes); ++i) {
    if (expected_[i].command != nullptr) elements.add(*expected_[i].command, commands[i], *expected_[i].key);
  }
  elements.prefetch();
}

Status Replayer::apply(Command words) {
  const auto [command, key] = next_ < expected_.size() ? expected_[next_++] : Expected{resolve(words), &kNoKnownKey};
  const auto refuse = [&](std::string_view cause) {
    next_ = expected_.size();
    return fail("the command {} {}", quote_word(words[0].substr(0, 64)), cause);
  };
  if (command == nullptr) return refuse("is not one that Winnow has");
  if (!command->arity.accepts(words.size())) return refuse("has the wrong number of arguments");
  if (!can_be_replayed(*command)) {
    // The caller passes on only whole transactions.
    return command->name == "multi" || command->name == "exec" ? Status() : refuse("changes no data");
  }
  const Status outcome = run(*command, words, *key);
  return outcome ? Status() : refuse(fmt::format("fails with {}", quote_word(outcome.message())));
}

Status Replayer::run(KnownCommand& command, Command words, const Key& key) {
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
  Status outcome = has_failed ? ErrorText{trim(reply.substr(1))} : Status();
  client_.output.truncate(0);
  if (client_.output.capacity() > 64 * kKiB) client_.output.reset();
  if (keyspace.lazy_free().pending()) keyspace.lazy_free().step();
  return outcome;
}

}  // namespace winnow
