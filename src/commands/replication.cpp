// Choosing a server's role, and what replicas say to their primary.

#include "winnow/replication/replication.h"

#include "winnow/commands/blocking.h"
#include "winnow/commands/families.h"

namespace winnow {
namespace {

constexpr Flag kReplicates = Flag::Admin | Flag::NoScript | Flag::Stale;

Address take_address(Args& args) {
  const std::string_view host = args.text();
  args.require(is_host_name(host), {"ERR Invalid master host"});
  return {std::string(host), static_cast<int>(args.integer_between(0, 65535, {"ERR Invalid master port"}))};
}

Status replicaof(Call& call) {
  Replication& replication = Replication::of(call.engine());
  if (replication.is_failing_over()) return ErrorText{"ERR REPLICAOF not allowed while failing over."};
  const Follower* follower = replication.follower();
  if (equals_ignoring_case(call.arg(1), "no") && equals_ignoring_case(call.arg(2), "one")) {
    if (follower != nullptr) replication.promote();
    return call.reply().ok();
  }

  Args args = call.args_from(1);
  const Address primary = take_address(args);
  if (Status parsed = args.finish(); !parsed) return parsed;
  if (follower != nullptr && follower->primary() == primary && follower->stage() != Follower::Stage::Stopped)
    return call.reply().simple("OK Already connected to specified master");
  replication.follow(primary, Follower::Cause::Command);
  return call.reply().ok();
}

constexpr Command kReplicaOf{
    .name = "replicaof",
    .arity = exactly(3),
    .flags = kReplicates,
    .run = replicaof,
    .syntax = "((host port)|NO ONE)",
    .summary = "Makes this server a replica, whose data the primary's replaces, or makes it a primary.",
};

Status role(Call& call) {
  const Replication& replication = Replication::of(call.engine());
  Reply reply = call.reply();
  if (const Follower* follower = replication.follower()) {
    constexpr std::string_view kStages[] = {"connect", "connecting", "sync", "connected", "connect"};
    reply.array(5);
    reply.field("slave").bulk(follower->primary().host);
    reply.integer(follower->primary().port);
    reply.bulk(kStages[static_cast<std::size_t>(follower->stage())]);
    return follower->stage() == Follower::Stage::Connected ? reply.integer(replication.offset()) : reply.integer(-1);
  }
  reply.array(3);
  reply.field("master").integer(replication.offset());
  return reply.counted_array([&] {
    std::size_t count = 0;
    for (const Feed& feed : replication.replicas.all()) {
      if (feed.stage() != Feed::Stage::Online) continue;
      reply.bulks(
          std::array{feed.facts().host, std::to_string(feed.facts().port), std::to_string(feed.applied().value_or(0))});
      ++count;
    }
    return count;
  });
}

constexpr Command kRole{
    .name = "role",
    .arity = exactly(1),
    .flags = Flag::NoScript | kAnyTime | Flag::Fast,
    .acl = Acl::Admin | Acl::Dangerous,
    .run = role,
    .summary = "Names this server's role, with its primary or its replicas.",
};

Status replconf(Call& call) {
  if (call.arg_count() % 2 == 0) return errors::kSyntax;
  std::unique_ptr<ReplicaFacts>& announced = call.client().announced;
  ReplicaFacts facts = announced == nullptr ? ReplicaFacts() : *announced;
  Args args = call.args_from(1);
  while (!args.done()) {
    if (args.accept("listening-port")) {
      facts.port = static_cast<int>(args.integer_between(0, 65535));
    } else if (args.accept("ip-address")) {
      facts.host = args.text();
      args.require(is_host_name(facts.host), {"ERR REPLCONF ip-address is not a host's name or address"});
    } else if (args.accept("capa")) {
      const std::string_view capability = args.text();
      facts.takes_end_mark |= equals_ignoring_case(capability, "eof");
      facts.takes_new_id |= equals_ignoring_case(capability, "psync2");
    } else if (args.accept("version")) {
      // Only Valkey and Winnow say theirs.
      const std::string_view version = args.text();
      facts.dialect = parse_integer(version.substr(0, version.find('.'))) >= 9 ? RdbDialect::Valkey : RdbDialect::Redis;
    } else if (args.accept("rdb-only")) {
      facts.wants_only_snapshot = args.integer_between(0, 1) == 1;
    } else if (args.accept("rdb-filter-only")) {
      args.require(args.accept("functions"), {"ERR Unsupported rdb-filter-only option"});
      facts.wants_only_functions = true;
    } else if (call.place() == Call::Place::TopLevel && (args.accept("ack") || args.accept("getack"))) {
      return {};  // These never get a reply.
    } else {
      args.fail(fail("ERR Unrecognized REPLCONF option: {}", args.text()));
    }
  }
  if (Status parsed = args.finish(); !parsed) return parsed;
  announced = std::make_unique<ReplicaFacts>(facts);
  return call.reply().ok();
}

constexpr Command kReplConf{
    .name = "replconf",
    .arity = at_least(1),
    .flags = kReplicates | Flag::Loading | Flag::AllowBusy,
    .run = replconf,
    .syntax = "[(option value)...]",
    .summary = "Lets a replica describe itself before it syncs.",
};

Status start_feed(Call& call, SyncRequest request) {
  Replication& replication = Replication::of(call.engine());
  if (replication.is_failing_over()) return ErrorText{"NOMASTERLINK Can't SYNC while failing over"};
  if (replication.follower() != nullptr && replication.follower()->stage() != Follower::Stage::Connected)
    return ErrorText{"NOMASTERLINK Can't SYNC while not connected with my master"};
  // Nothing but the stream may be sent to it from here on.
  call.engine().leave_modes(call.client());
  replication.replicas.add(call.client(), std::move(request));
  return {};
}

Status psync(Call& call) {
  Args args = call.args_from(2);
  const std::int64_t next_byte = args.integer();
  const bool takes_over = args.accept("FAILOVER");
  if (Status parsed = args.finish(); !parsed) return parsed;

  if (takes_over) {
    Replication& replication = Replication::of(call.engine());
    if (replication.follower() == nullptr || replication.is_failing_over())
      return ErrorText{"ERR PSYNC FAILOVER can't be sent to a master."};
    if (call.arg(1) != replication.history.id()) return ErrorText{"ERR PSYNC FAILOVER replid must match my replid."};
    replication.promote();
  }
  SyncRequest request{.id = std::string(call.arg(1).substr(0, StreamPosition::kIdSize + 1))};
  if (next_byte > 0 && call.arg(1) != "?") request.offset = next_byte - 1;
  return start_feed(call, request);
}

constexpr Command kPSync{
    .name = "psync",
    .arity = at_least(3),
    .flags = Flag::Admin | Flag::NoScript | Flag::NoMulti,
    .run = psync,
    .syntax = "replicationid offset [FAILOVER]",
    .summary = "Sends the stream of changes from an offset on, or a snapshot and the changes after it.",
};

constexpr Command kSync{
    .name = "sync",
    .arity = exactly(1),
    .flags = kPSync.flags,
    .run = [](Call& call) { return start_feed(call, {.is_psync = false}); },
    .summary = "Sends a snapshot and the changes after it.",
};

Status failover(Call& call) {
  Replication& replication = Replication::of(call.engine());
  Args args = call.args_from(1);
  if (call.arg_count() == 2 && args.accept("ABORT")) {
    if (!replication.is_failing_over()) return ErrorText{"ERR No failover in progress."};
    replication.abort_failover("a client asked for that");
    return call.reply().ok();
  }

  FailoverOptions options;
  while (!args.done()) {
    if (options.deadline == kNever && args.accept("TIMEOUT", 1)) {
      args.require(parse_integer(args.rest()[0]).value_or(1) > 0, {"ERR FAILOVER timeout must be greater than 0"});
      options.deadline = take_wait_deadline(call, args);
    } else if (!options.target && args.accept("TO", 2)) {
      options.target = take_address(args);
    } else {
      args.require(args.accept("FORCE") && !std::exchange(options.is_forced, true), errors::kSyntax);
    }
  }
  if (Status parsed = args.finish(); !parsed) return parsed;
  if (Status begun = replication.begin_failover(options); !begun) return begun;
  return call.reply().ok();
}

constexpr Command kFailover{
    .name = "failover",
    .arity = at_least(1),
    .flags = kReplicates,
    .run = failover,
    .syntax = "[TO (host port) [FORCE]] [ABORT] [TIMEOUT milliseconds]",
    .summary = "Changes places with a replica, once that has every write.",
};

}  // namespace

Family replication_commands() {
  return {"server",
          {kReplicaOf, kReplicaOf.renamed("slaveof", "The older name of REPLICAOF."), kRole, kReplConf, kPSync, kSync,
           kFailover}};
}

}  // namespace winnow
