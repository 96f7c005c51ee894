// What a server with no replicas, cluster or modules answers when tools ask about them.

#include "winnow/commands/blocking.h"
#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

Status role(Call& call) {
  Reply reply = call.reply();
  reply.array(3);
  reply.bulk("master");
  reply.integer(0);
  return reply.array(0);
}

constexpr Command kRole{
    .name = "role",
    .arity = exactly(1),
    .flags = Flag::NoScript | kAnyTime | Flag::Fast,
    .acl = Acl::Admin | Acl::Dangerous,
    .run = role,
    .summary = "Says that this is a primary without replicas.",
};

Status wait_in_vain(
    Call& call, std::int64_t replicas, Nanos deadline, const std::function<Done(Reply)>& answer,
    const std::function<bool()>& is_met = [] { return true; }) {
  const auto is_over = [=] { return replicas <= 0 && is_met(); };
  if (is_over() || !call.may_block()) return answer(call.reply());
  call.engine().waits.begin(call.client(), {Wait::For::Replicas, deadline, answer, is_over});
  return {};
}

Status wait_for_replicas(Call& call) {
  Args args = call.args_from(1);
  const std::int64_t replicas = args.integer();
  const Nanos deadline = take_wait_deadline(call, args);
  if (Status parsed = args.finish(); !parsed) return parsed;
  return wait_in_vain(call, replicas, deadline, [](Reply reply) { return reply.integer(0); });
}

constexpr Command kWait{
    .name = "wait",
    .arity = exactly(3),
    .flags = Flag::Blocking,
    .acl = Acl::Connection,
    .run = wait_for_replicas,
    .syntax = "numreplicas milliseconds",
    .summary = "Waits for replicas until the timeout, and returns 0.",
};

Status waitaof(Call& call) {
  Args args = call.args_from(1);
  const std::int64_t local = args.integer_between(0, 1);
  const std::int64_t replicas = args.integer_at_least(0, errors::kNotPositive);
  const Nanos deadline = take_wait_deadline(call, args);
  args.require(local == 0 || call.engine().settings.aof.is_on,
               {"ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."});
  if (Status parsed = args.finish(); !parsed) return parsed;

  Aof& aof = call.engine().persistence.aof;
  const auto is_synced = [&aof, offset = call.client().aof_offset] {
    return aof.is_whole() && aof.log().synced() >= offset;
  };
  const auto answer = [=](Reply reply) {
    reply.array(2);
    reply.boolean(is_synced());
    return reply.integer(0);
  };
  return wait_in_vain(call, replicas, deadline, answer, [=, &aof] {
    if (local == 0 || is_synced()) return true;
    aof.log().sync_soon();
    return false;
  });
}

constexpr Command kWaitAof{
    .name = "waitaof",
    .arity = exactly(4),
    .flags = Flag::Blocking,
    .acl = Acl::Connection,
    .run = waitaof,
    .syntax = "numlocal numreplicas milliseconds",
    .summary = "Waits until this client's writes are synced to the append-only file.",
};

Status refuse_cluster(Call& /*call*/) { return ErrorText{"ERR This instance has cluster support disabled"}; }

constexpr Command cluster_command(std::string_view name, Arity arity) {
  return {
      .name = name,
      .arity = arity,
      .flags = kAnyTime | Flag::Fast | Flag::NoScript,
      .acl = Acl::Connection,
      .run = refuse_cluster,
      .summary = "Fails, as on a Redis that is not in a cluster.",
  };
}

Status module_list(Call& call) { return call.reply().array(0); }

constexpr Command kModuleList{
    .name = "module|list",
    .arity = exactly(2),
    .flags = Flag::Admin | Flag::NoScript,
    .run = module_list,
    .summary = "Returns an empty list, since modules cannot be loaded.",
};

}  // namespace

Family standalone_commands() {
  return {"server",
          {kRole, kWait, kWaitAof, cluster_command("cluster", at_least(2)), cluster_command("readonly", exactly(1)),
           cluster_command("readwrite", exactly(1)), cluster_command("asking", exactly(1)),
           parent_command("module", "Lets tools look for modules."), kModuleList, help_command("module|help")}};
}

}  // namespace winnow
