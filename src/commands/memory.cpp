#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/engine.h"
#include "winnow/engine/memory_report.h"

namespace winnow {
namespace {

Status memory_usage(Call& call) {
  // Sizes are known exactly, so there is nothing to sample.
  Args args = call.args_from(3);
  while (args.accept("SAMPLES", 1)) args.require(args.integer() >= 0, errors::kSyntax);
  if (Status parsed = args.finish(); !parsed) return parsed;

  const Entry* entry = call.find(call.key(call.arg(2)));
  if (entry == nullptr) return call.reply().null();
  constexpr std::size_t kSlotBytes = divide_up(sizeof(Bucket), Bucket::kSlots);
  return call.reply().integer(entry->heap_bytes() + (entry->has_deadline() ? 2 : 1) * kSlotBytes);
}

constexpr Command kMemoryUsage{
    .name = "memory|usage",
    .arity = at_least(3),
    .flags = Flag::ReadOnly | Flag::Brief,
    .keys = key_at(2, Access::Inspect),
    .run = memory_usage,
    .syntax = "key [SAMPLES count]",
    .summary = "Returns the bytes that a key and its value take.",
};

Status memory_stats(Call& call) {
  const MemoryReport memory = MemoryReport::of(call.engine());
  const std::size_t keys = call.keyspace().key_count();
  const std::pair<std::string_view, std::size_t> counts[] = {
      {"peak.allocated", memory.peak},
      {"total.allocated", memory.used},
      {"startup.allocated", memory.fixed},
      {"clients.normal", memory.clients},
      {"overhead.total", memory.overhead()},
      {"keys.count", keys},
      {"keys.bytes-per-key", keys == 0 ? 0 : (memory.used - memory.fixed) / keys},
      {"dataset.bytes", memory.dataset()},
      {"allocator.allocated", memory.used},
      {"allocator.active", memory.active},
      {"allocator.resident", memory.held},
  };
  const std::pair<std::string_view, double> ratios[] = {
      {"dataset.percentage", 100 * ratio(memory.dataset(), memory.used - memory.fixed)},
      {"peak.percentage", 100 * ratio(memory.used, memory.peak)},
      {"allocator-fragmentation.ratio", ratio(memory.active, memory.used)},
      {"fragmentation", ratio(memory.resident, memory.used)},
  };

  Reply reply = call.reply();
  reply.map(std::size(counts) + std::size(ratios) + call.keyspace().occupied().size());
  for (const auto& [name, count] : counts) reply.field(name).integer(count);
  for (const auto& [name, value] : ratios) reply.field(name).real(value);
  for (const Database* database : call.keyspace().occupied()) {
    reply.field(fmt::format("db.{}", database->index())).map(2);
    reply.field("overhead.hashtable.main").integer(database->keys().bytes());
    reply.field("overhead.hashtable.expires").integer(database->expires().bytes());
  }
  return {};
}

constexpr Command kMemoryStats{
    .name = "memory|stats",
    .arity = exactly(2),
    .run = memory_stats,
    .summary = "Breaks down the server's memory.",
};

Status memory_malloc_stats(Call& call) {
  const MemoryReport memory = MemoryReport::of(call.engine());
  return call.reply().verbatim(fmt::format("In use: {}\nHoles in used pages: {}\nIdle pages and records: {}\n",
                                           format_bytes(memory.used), format_bytes(memory.active - memory.used),
                                           format_bytes(memory.held - memory.active)));
}

constexpr Command kMemoryMallocStats{
    .name = "memory|malloc-stats",
    .arity = exactly(2),
    .run = memory_malloc_stats,
    .summary = "Describes the heap that holds the data.",
};

Status memory_doctor(Call& call) {
  constexpr std::size_t kNoticeable = 16 * kMiB;
  Engine& engine = call.engine();
  const MemoryReport memory = MemoryReport::of(engine);

  std::string findings;
  if (engine.settings.eviction.maxmemory == 0) findings += "There is no maxmemory, so data can fill the machine.\n";
  if (const Evictor& evictor = engine.cache.evictor; evictor.refusals() > 0) {
    findings +=
        fmt::format("{} writes were refused, the last because {}.\n", evictor.refusals(), evictor.refusal_cause());
  }
  if (memory.held - memory.used > std::max(kNoticeable, memory.used / 10)) {
    findings += fmt::format("{} is held but unused. Compaction gives it back; MEMORY PURGE goes further.\n",
                            format_bytes(memory.held - memory.used));
  }
  if (memory.clients > std::max(kNoticeable, memory.used / 10)) {
    findings += fmt::format("Clients' buffers hold {}. See tot-mem in CLIENT LIST.\n", format_bytes(memory.clients));
  }
  return call.reply().verbatim(findings.empty() ? "No memory problem found.\n" : findings);
}

constexpr Command kMemoryDoctor{
    .name = "memory|doctor",
    .arity = exactly(2),
    .run = memory_doctor,
    .summary = "Points out memory problems.",
};

Status memory_purge(Call& call) {
  call.engine().cache.compactor.purge();
  return call.reply().ok();
}

constexpr Command kMemoryPurge{
    .name = "memory|purge",
    .arity = exactly(2),
    .run = memory_purge,
    .summary = "Starts compacting the heap as far as it goes.",
};

}  // namespace

Family memory_commands() {
  return {"server",
          {parent_command("memory", "Reports on memory."), kMemoryUsage, kMemoryStats, kMemoryMallocStats,
           kMemoryDoctor, kMemoryPurge, help_command("memory|help")}};
}

}  // namespace winnow
