// Commands on whole databases.

#include "winnow/commands/blocking.h"
#include "winnow/commands/database_index.h"
#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

Status dbsize(Call& call) { return call.reply().integer(call.database().keys().size()); }

constexpr Command kDbSize{
    .name = "dbsize",
    .arity = exactly(1),
    .flags = kQuickRead,
    .acl = Acl::Keyspace,
    .run = dbsize,
    .summary = "Counts the keys of the current database.",
};

Status swapdb(Call& call) {
  constexpr std::int64_t kLeast = std::numeric_limits<int>::min();
  constexpr std::int64_t kMost = std::numeric_limits<int>::max();
  Args args = call.args_from(1);
  const std::int64_t first = args.integer_between(kLeast, kMost, {"ERR invalid first DB index"});
  const std::int64_t second = args.integer_between(kLeast, kMost, {"ERR invalid second DB index"});
  args.require(is_database(call, first) && is_database(call, second), kNoSuchDatabase);
  if (Status parsed = args.finish(); !parsed) return parsed;

  call.changes().swap(static_cast<int>(first), static_cast<int>(second));
  return call.reply().ok();
}

constexpr Command kSwapDb{
    .name = "swapdb",
    .arity = exactly(3),
    .flags = kQuickWrite,
    .acl = Acl::Keyspace | Acl::Dangerous,
    .run = swapdb,
    .syntax = "index1 index2",
    .summary = "Swaps the contents of two databases.",
};

// The keys are gone at once either way. SYNC only holds back this client's reply until their memory is free.
Status flush(Call& call, int first, int last) {
  Args args = call.args_from(1);
  const bool waits = args.accept("SYNC") || !args.accept("ASYNC");
  if (Status parsed = args.finish(); !parsed) return parsed;

  for (int index = first; index <= last; ++index) call.changes().flush(index);
  return reply_after_work(call,
                          [&lazy_free = call.keyspace().lazy_free(), waits] { return !waits || !lazy_free.pending(); });
}

Status flushdb(Call& call) { return flush(call, call.client().database, call.client().database); }

constexpr Command kFlushDb{
    .name = "flushdb",
    .arity = at_least(1),
    .flags = Flag::Write,
    .acl = Acl::Keyspace | Acl::Dangerous,
    .run = flushdb,
    .syntax = "[ASYNC|SYNC]",
    .summary = "Deletes all keys of the current database.",
};

Status flushall(Call& call) { return flush(call, 0, call.keyspace().database_count() - 1); }

constexpr Command kFlushAll{
    .name = "flushall",
    .arity = at_least(1),
    .flags = Flag::Write,
    .acl = Acl::Keyspace | Acl::Dangerous,
    .run = flushall,
    .syntax = "[ASYNC|SYNC]",
    .summary = "Deletes all keys of all databases.",
};

}  // namespace

Family database_commands() { return {"server", {kDbSize, kSwapDb, kFlushDb, kFlushAll}}; }

}  // namespace winnow
