// Waiting until a client's writes are safe.

#include "winnow/commands/blocking.h"
#include "winnow/commands/families.h"
#include "winnow/replication/replication.h"

namespace winnow {
namespace {

Status answer_when(Call& call, Nanos deadline, const std::function<bool()>& is_over,
                   const std::function<Done(Reply)>& answer) {
  if (is_over() || !call.may_block()) return answer(call.reply());
  Replication::of(call.engine()).ask_for_acknowledgements();
  call.engine().waits.begin(call.client(), {Wait::For::Replicas, deadline, answer, is_over});
  return {};
}

Status wait_for_replicas(Call& call) {
  if (call.engine().standing.is_replica) {
    return ErrorText{
        "ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is "
        "configured to be writable (which is not the default) writes to replicas are just local and are not "
        "propagated."};
  }
  Args args = call.args_from(1);
  const std::int64_t wanted = args.integer();
  const Nanos deadline = take_wait_deadline(call, args);
  if (Status parsed = args.finish(); !parsed) return parsed;

  const auto count = [&replicas = Replication::of(call.engine()).replicas, offset = call.client().replication_offset] {
    return replicas.count_applied(offset);
  };
  return answer_when(
      call, deadline, [=] { return count() >= wanted; }, [=](Reply reply) { return reply.integer(count()); });
}

constexpr Command kWait{
    .name = "wait",
    .arity = exactly(3),
    .flags = Flag::Blocking,
    .acl = Acl::Connection,
    .run = wait_for_replicas,
    .syntax = "numreplicas milliseconds",
    .summary = "Waits until so many replicas have this client's writes, and returns how many do.",
};

Status waitaof(Call& call) {
  Args args = call.args_from(1);
  const bool wants_local = args.integer_between(0, 1) == 1;
  const std::int64_t wanted = args.integer_at_least(0, errors::kNotPositive);
  const Nanos deadline = take_wait_deadline(call, args);
  args.require(!call.engine().standing.is_replica,
               {"ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just "
                "local and are not propagated."});
  args.require(!wants_local || call.engine().settings.aof.is_on,
               {"ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."});
  if (Status parsed = args.finish(); !parsed) return parsed;

  Aof& aof = call.engine().persistence.aof;
  const auto is_synced = [&aof, offset = call.client().aof_offset] {
    return aof.is_whole() && aof.log().synced() >= offset;
  };
  const auto count = [&replicas = Replication::of(call.engine()).replicas, offset = call.client().replication_offset] {
    return replicas.count_synced(offset);
  };
  const auto is_over = [=, &aof] {
    if (!wants_local || is_synced()) return count() >= wanted;
    aof.log().sync_soon();
    return false;
  };
  return answer_when(call, deadline, is_over, [=](Reply reply) {
    reply.array(2);
    reply.boolean(is_synced());
    return reply.integer(count());
  });
}

constexpr Command kWaitAof{
    .name = "waitaof",
    .arity = exactly(4),
    .flags = Flag::Blocking,
    .acl = Acl::Connection,
    .run = waitaof,
    .syntax = "numlocal numreplicas milliseconds",
    .summary = "Waits until this client's writes are synced to the append-only file, here and on so many replicas.",
};

}  // namespace

Family wait_commands() { return {"generic", {kWait, kWaitAof}}; }

}  // namespace winnow
