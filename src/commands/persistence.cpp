#include "winnow/commands/blocking.h"
#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr Flag kPersists = Flag::Admin | Flag::NoScript;
constexpr ErrorText kAlreadySaving{"ERR Background save already in progress"};

Status save(Call& call) {
  DumpFile& dump = call.engine().persistence.dump;
  if (dump.is_in_progress()) return kAlreadySaving;
  const std::uint64_t attempt = dump.request(true);
  const Attempts& attempts = dump.attempts();
  return reply_after_work(
      call, [&attempts, attempt] { return attempts.ended() >= attempt; },
      [&attempts] {
        return attempts.error().empty() ? Status() : fail("ERR The snapshot was not saved: {}", attempts.error());
      });
}

constexpr Command kSave{
    .name = "save",
    .arity = exactly(1),
    .flags = kPersists | Flag::NoMulti,
    .run = save,
    .summary = "Saves a snapshot and replies when it is on the disk. Other clients go on meanwhile.",
};

Status bgsave(Call& call) {
  Args args = call.args_from(1);
  const bool may_be_later = args.accept("SCHEDULE") || !call.may_block();
  if (Status parsed = args.finish(); !parsed) return parsed;

  Persistence& persistence = call.engine().persistence;
  if (persistence.dump.attempts().is_running()) return kAlreadySaving;
  const bool is_later = persistence.aof.rewrites().is_running() || !call.may_block();
  if (is_later && !may_be_later) {
    return ErrorText{
        "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule "
        "a BGSAVE whenever possible."};
  }
  persistence.dump.request(!is_later);
  return call.reply().simple(is_later ? "Background saving scheduled" : "Background saving started");
}

constexpr Command kBgSave{
    .name = "bgsave",
    .arity = at_least(1),
    .flags = kPersists,
    .run = bgsave,
    .syntax = "[SCHEDULE]",
    .summary = "Starts saving a snapshot of the data as it is now.",
};

Status lastsave(Call& call) { return call.reply().integer(call.engine().persistence.dump.last_save_unix_seconds()); }

constexpr Command kLastSave{
    .name = "lastsave",
    .arity = exactly(1),
    .flags = kAnyTime | Flag::Fast,
    .acl = Acl::Admin | Acl::Dangerous,
    .run = lastsave,
    .summary = "Returns the Unix time of the last snapshot that was saved, or of the start.",
};

Status bgrewriteaof(Call& call) {
  Persistence& persistence = call.engine().persistence;
  Aof& aof = persistence.aof;
  if (aof.rewrites().is_running()) return ErrorText{"ERR Background append only file rewriting already in progress"};
  if (const Status claimed = aof.claim(call.engine().settings); !claimed)
    return fail("ERR Can't execute an AOF background rewriting: {}", claimed.message());
  aof.request_rewrite();
  const bool is_later = !persistence.snapshot.is_idle() || !call.may_block();
  return call.reply().simple(is_later ? "Background append only file rewriting scheduled"
                                      : "Background append only file rewriting started");
}

constexpr Command kBgRewriteAof{
    .name = "bgrewriteaof",
    .arity = exactly(1),
    .flags = kPersists,
    .run = bgrewriteaof,
    .summary = "Starts replacing the append-only file with a snapshot and the writes after it.",
};

}  // namespace

Family persistence_commands() { return {"server", {kSave, kBgSave, kLastSave, kBgRewriteAof}}; }

}  // namespace winnow
