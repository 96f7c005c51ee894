#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

Status slowlog_get(Call& call) {
  if (call.arg_count() > 3) return errors::bad_subcommand(call.words());
  Args args = call.args_from(2);
  const std::int64_t wanted =
      args.done() ? 10 : args.integer_at_least(-1, {"ERR count should be greater than or equal to -1"});
  if (Status parsed = args.finish(); !parsed) return parsed;

  const std::deque<SlowLog::Record>& records = call.engine().slow_log.records();
  const std::size_t count = wanted < 0 ? records.size() : std::min(records.size(), static_cast<std::size_t>(wanted));
  Reply reply = call.reply();
  reply.array(count);
  for (std::size_t i = 0; i < count; ++i) {
    const SlowLog::Record& record = records[i];
    reply.array(6);
    reply.integer(record.id);
    reply.integer(record.unix_seconds);
    reply.integer(record.micros);
    reply.bulks(record.words);
    reply.bulk(record.client_address);
    reply.bulk(record.client_name);
  }
  return {};
}

constexpr Command kSlowLogGet{
    .name = "slowlog|get",
    .arity = at_least(2),
    .flags = Flag::Admin | kAnyTime,
    .run = slowlog_get,
    .syntax = "[count]",
    .summary = "Returns the latest slow commands: 10 by default, all for -1.",
};

Status slowlog_len(Call& call) { return call.reply().integer(call.engine().slow_log.records().size()); }

constexpr Command kSlowLogLen{
    .name = "slowlog|len",
    .arity = exactly(2),
    .flags = Flag::Admin | kAnyTime,
    .run = slowlog_len,
    .summary = "Counts the slow log's entries.",
};

Status slowlog_reset(Call& call) {
  call.engine().slow_log.clear();
  return call.reply().ok();
}

constexpr Command kSlowLogReset{
    .name = "slowlog|reset",
    .arity = exactly(2),
    .flags = Flag::Admin | kAnyTime,
    .run = slowlog_reset,
    .summary = "Empties the slow log.",
};

}  // namespace

Family slowlog_commands() {
  return {"server",
          {parent_command("slowlog", "Reads the log of slow commands."), kSlowLogGet, kSlowLogLen, kSlowLogReset,
           help_command("slowlog|help")}};
}

}  // namespace winnow
