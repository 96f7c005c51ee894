#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr Flag kTransactionControl = Flag::NoScript | kAnyTime | Flag::Fast | Flag::AllowBusy;

Status multi(Call& call) {
  if (call.client().transaction != nullptr) return ErrorText{"ERR MULTI calls can not be nested"};
  call.engine().executor.begin_transaction(call.client());
  return call.reply().ok();
}

constexpr Command kMulti{
    .name = "multi",
    .arity = exactly(1),
    .flags = kTransactionControl | Flag::NotQueued,
    .acl = Acl::Transaction,
    .run = multi,
    .summary = "Starts queueing commands for EXEC.",
};

Status discard(Call& call) {
  if (call.client().transaction == nullptr) return ErrorText{"ERR DISCARD without MULTI"};
  call.engine().executor.end_transaction(call.client());
  return call.reply().ok();
}

constexpr Command kDiscard = kMulti.sibling("discard", discard, "Drops the queued commands and ends all WATCHes.");

void run_steps(const Call& call, Transaction& transaction) {
  constexpr std::size_t kBatch = 16;
  const std::span<std::string_view> words = transaction.words();
  std::array<Key, kBatch> keys;
  Nanos start = call.time().steady();
  for (std::span steps(transaction.steps()); !steps.empty();) {
    const std::span batch = steps.first(std::min(kBatch, steps.size()));
    steps = steps.subspan(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const KnownCommand& command = *batch[i].command;
      keys[i] = command.has_first_key(batch[i].word_count) ? call.key(words[batch[i].first_word + command.first_key])
                                                           : kNoKey;
    }
    call.database().prefetch_buckets(std::span(keys).first(batch.size()), has(transaction.flags(), Flag::Write));
    call.database().prefetch_entries(std::span(keys).first(batch.size()));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const std::span step_words = words.subspan(batch[i].first_word, batch[i].word_count);
      Executor& executor = call.engine().executor;
      if (const Status allowed = call.engine().users.check(call.client(), *batch[i].command, step_words); allowed) {
        start = executor.run_inside(call.client(), *batch[i].command, step_words, keys[i], start);
      } else {
        executor.reply_error(call.client(), allowed.message());
      }
    }
  }
}

Status exec(Call& call) {
  Client& client = call.client();
  if (client.transaction == nullptr) return ErrorText{"ERR EXEC without MULTI"};
  Engine& engine = call.engine();
  if (has(client.transaction->flags(), Flag::RunsScript)) engine.cache.evictor.catch_up();
  const bool is_doomed = client.transaction->is_doomed;
  if (!is_doomed && engine.watches.still_hold(client)) {
    call.reply().array(client.transaction->steps().size());
    run_steps(call, *client.transaction);
  } else {
    call.reply().null_array();
  }
  engine.executor.end_transaction(client);
  return is_doomed ? ErrorText{"EXECABORT Transaction discarded because of previous errors."} : Status();
}

std::size_t exec_growth(Call& call) {
  return call.client().transaction == nullptr ? 0 : call.client().transaction->memory_needed();
}

constexpr Command kExec{
    .name = "exec",
    .arity = exactly(1),
    .flags = Flag::NoScript | kAnyTime | Flag::SkipSlowlog | Flag::NotQueued,
    .acl = Acl::Transaction,
    .run = exec,
    .growth = exec_growth,
    .summary = "Runs the queued commands with nothing in between, unless a watched key has changed.",
};

Status watch(Call& call) {
  if (call.client().transaction != nullptr) return ErrorText{"ERR WATCH inside MULTI is not allowed"};
  for (const std::string_view key : call.args_from(1)) call.engine().watches.add(call.client(), key);
  call.engine().relay.start();
  return call.reply().ok();
}

constexpr Command kWatch{
    .name = "watch",
    .arity = at_least(2),
    .flags = kTransactionControl | Flag::NotQueued,
    .acl = Acl::Transaction,
    .keys = keys_from(1, Access::Inspect),
    .run = watch,
    .syntax = "key...",
    .summary = "Makes the next EXEC fail if any of the keys changes, expires or is evicted.",
};

Status unwatch(Call& call) {
  call.engine().watches.forget(call.client());
  return call.reply().ok();
}

constexpr Command kUnwatch{
    .name = "unwatch",
    .arity = exactly(1),
    .flags = kTransactionControl,
    .acl = Acl::Transaction,
    .run = unwatch,
    .summary = "Ends all WATCHes.",
};

}  // namespace

Family transaction_commands() { return {"transactions", {kMulti, kExec, kDiscard, kWatch, kUnwatch}}; }

}  // namespace winnow
