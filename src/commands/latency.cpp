#include <set>

#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

using Spikes = std::deque<LatencyMonitor::Spike>;

Spikes spikes_of(const Call& call) {
  const auto& histories = call.engine().latency_monitor.histories;
  const auto found = histories.find(call.arg(2));
  return found == histories.end() ? Spikes() : found->second.spikes;
}

Status latency_latest(Call& call) {
  Reply reply = call.reply();
  reply.array(call.engine().latency_monitor.histories.size());
  for (const auto& [event, history] : call.engine().latency_monitor.histories) {
    reply.array(4);
    reply.field(event).integer(history.spikes.back().unix_seconds);
    reply.integer(history.spikes.back().duration);
    reply.integer(history.longest);
  }
  return {};
}

Status latency_history(Call& call) {
  const Spikes spikes = spikes_of(call);
  Reply reply = call.reply();
  reply.array(spikes.size());
  for (const auto& [unix_seconds, duration] : spikes) {
    reply.array(2);
    reply.integer(unix_seconds);
    reply.integer(duration);
  }
  return {};
}

Status latency_graph(Call& call) {
  constexpr Millis kWidth = 50;
  const Spikes spikes = spikes_of(call);
  if (spikes.empty()) return fail("ERR No samples available for event '{}'", call.arg(2));
  const auto [low, high] = std::ranges::minmax(spikes, {}, &LatencyMonitor::Spike::duration);
  std::string graph = fmt::format("{} - high {} ms, low {} ms (all time high {} ms)\n", call.arg(2), high.duration,
                                  low.duration, call.engine().latency_monitor.histories.at(call.arg(2)).longest);
  const std::int64_t now = call.time().to_unix(call.time().now()) / 1000;
  for (const auto& [unix_seconds, duration] : spikes) {
    graph += fmt::format("{:>7} s ago {:>6} ms {:#<{}}\n", now - unix_seconds, duration, "#",
                         1 + duration * kWidth / high.duration);
  }
  return call.reply().verbatim(graph);
}

Status latency_doctor(Call& call) {
  std::string report;
  for (const auto& [event, history] : call.engine().latency_monitor.histories) {
    report += fmt::format(
        "{}: {} recent spikes, and the longest ever took {} ms. {}\n", event, history.spikes.size(), history.longest,
        event == "command" ? "SLOWLOG GET names the commands."
                           : "This work is brief unless a value is huge, so the machine may have paused the server.");
  }
  if (call.engine().settings.latency.monitor_millis == 0)
    report += "Nothing is recorded until latency-monitor-threshold is set.\n";
  return call.reply().verbatim(report.empty() ? "No spike was recorded.\n" : report);
}

Status latency_reset(Call& call) {
  auto& histories = call.engine().latency_monitor.histories;
  std::size_t count = call.arg_count() == 2 ? std::exchange(histories, {}).size() : 0;
  for (const std::string_view event : call.args_from(2)) count += histories.erase(event);
  return call.reply().integer(count);
}

// For each power of two microseconds at which it rises, the number of calls that took no longer.
void write_latency_histogram(Reply reply, const Histogram& histogram) {
  const std::uint64_t calls = histogram.count_up_to(std::numeric_limits<std::uint64_t>::max());
  reply.map(2);
  reply.field("calls").integer(calls);
  const auto write_steps = [&] {
    std::size_t steps = 0;
    for (std::uint64_t micros = 1, shown = 0; shown < calls; micros *= 2) {
      const std::uint64_t count = histogram.count_up_to(micros * kMicrosecond);
      if (std::exchange(shown, count) == count) continue;
      reply.integer(micros);
      reply.integer(count);
      ++steps;
    }
    return steps;
  };
  reply.field("histogram_usec").counted(write_steps, [&](std::size_t steps) { reply.map(steps); });
}

Status latency_histogram(Call& call) {
  std::set<std::string, std::less<>> wanted;
  for (const std::string_view name : call.args_from(2)) wanted.insert(lowercase(name));
  std::vector<const KnownCommand*> commands;
  for (const KnownCommand& command : call.engine().commands.all()) {
    const bool is_wanted = wanted.empty() || wanted.contains(command.name) ||
                           wanted.contains(command.name.substr(0, command.name.find('|')));
    if (is_wanted && !command.stats.latency.empty()) commands.push_back(&command);
  }
  call.reply().map(commands.size());
  for (const KnownCommand* command : commands)
    write_latency_histogram(call.reply().field(command->name), command->stats.latency);
  return {};
}

constexpr Command latency_command(std::string_view name, Arity arity, Status (*run)(Call&), std::string_view syntax,
                                  std::string_view summary) {
  return {
      .name = name,
      .arity = arity,
      .flags = Flag::Admin | Flag::NoScript | kAnyTime,
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

}  // namespace

Family latency_commands() {
  return {"server",
          {
              parent_command("latency", "Reports on slow commands and slices."),
              latency_command("latency|latest", exactly(2), latency_latest, "",
                              "Returns each event's latest and longest spike."),
              latency_command("latency|history", exactly(3), latency_history, "event",
                              "Returns an event's last 160 spikes."),
              latency_command("latency|graph", exactly(3), latency_graph, "event", "Draws an event's spikes."),
              latency_command("latency|doctor", exactly(2), latency_doctor, "", "Sums up the spikes."),
              latency_command("latency|reset", at_least(2), latency_reset, "[event...]",
                              "Forgets the spikes of some events, or of all."),
              latency_command("latency|histogram", at_least(2), latency_histogram, "[command...]",
                              "Returns how commands' times are spread."),
              help_command("latency|help"),
          }};
}

}  // namespace winnow
