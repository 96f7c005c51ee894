// Commands on the process itself.

#include <thread>

#include "winnow/base/log.h"
#include "winnow/commands/blocking.h"
#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"
#include "winnow/engine/identity.h"

namespace winnow {
namespace {

Status report_time(Call& call) {
  const Nanos now = call.time().unix_nanos();
  return call.reply().bulks(std::array{std::to_string(now / kSecond), std::to_string(now % kSecond / kMicrosecond)});
}

constexpr Command kTime{
    .name = "time",
    .arity = exactly(1),
    .flags = kAnyTime | Flag::Fast,
    .run = report_time,
    .summary = "Returns the Unix time in seconds and microseconds.",
};

Status shut_down(Call& call) {
  bool saves = false;
  bool skips_saving = false;
  ShutdownOptions options;
  bool aborts = false;
  Args args = call.args_from(1);
  while (!args.done()) {
    if (args.accept("SAVE")) saves = true;
    else if (args.accept("NOSAVE")) skips_saving = true;
    else if (args.accept("FORCE")) options.is_forced = true;
    else if (args.accept("ABORT")) aborts = true;
    else if (args.accept("NOW")) options.skips_replicas = true;
    else args.fail(errors::kSyntax);
  }
  args.require(!(saves && skips_saving) && !(aborts && call.arg_count() > 2), errors::kSyntax);
  if (Status parsed = args.finish(); !parsed) return parsed;

  Shutdown& shutdown = call.engine().shutdown;
  if (aborts) {
    if (!shutdown.is_on()) return ErrorText{"ERR No shutdown in progress."};
    shutdown.abort();
    return call.reply().ok();
  }
  if (!call.engine().busy_error.empty() && !skips_saving) return ErrorText{call.engine().busy_error};

  log::notice("Client {} asked for a shutdown", call.client().id);
  if (saves || skips_saving) options.saves = saves;
  shutdown.begin(options);
  return reply_after_work(
      call, [&shutdown] { return !shutdown.is_on(); },
      []() -> Status { return ErrorText{"ERR Errors trying to SHUTDOWN. Check logs."}; });
}

constexpr Command kShutdown{
    .name = "shutdown",
    .arity = at_least(1),
    .flags = Flag::Admin | Flag::NoScript | kAnyTime | Flag::NoMulti | Flag::AllowBusy,
    .run = shut_down,
    .syntax = "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]",
    .summary = "Stops the server, after saving a snapshot if there are save points.",
};

Status debug(Call& call) {
  if (!call.client().has(call.engine().settings.access.debug_command)) {
    return ErrorText{
        "ERR DEBUG command not allowed. If the enable-debug-command option is set to \"local\", you can run it from a "
        "local connection, otherwise you need to set this option in the configuration file, and then restart the "
        "server."};
  }
  Args args = call.args_from(1);
  if (!args.accept("SLEEP", 1)) return errors::bad_subcommand(call.words());
  const double seconds = args.real();
  if (Status parsed = args.finish(); !parsed) return parsed;
  std::this_thread::sleep_for(std::chrono::duration<double>(std::clamp(seconds, 0.0, 86'400.0)));
  return call.reply().ok();
}

constexpr Command kDebug{
    .name = "debug",
    .arity = at_least(2),
    .flags = Flag::Admin | Flag::NoScript | kAnyTime,
    .run = debug,
    .syntax = "SLEEP seconds",
    .summary = "Stops the whole server for a while, to test clients. Needs enable-debug-command.",
};

Status monitor(Call& call) {
  if (!call.may_block()) return ErrorText{"ERR MONITOR isn't allowed for DENY BLOCKING client"};
  if (call.client().is_monitor) return {};
  call.engine().monitors.add(call.client());
  return call.reply().ok();
}

constexpr Command kMonitor{
    .name = "monitor",
    .arity = exactly(1),
    .flags = Flag::Admin | Flag::NoScript | kAnyTime,
    .run = monitor,
    .summary = "Shows every command as it runs, but for administrative ones and passwords.",
};

Status lolwut(Call& call) {
  return call.reply().verbatim(fmt::format("Winnow {}, speaking as Redis ver. {}\n", WINNOW_VERSION, kRedisVersion));
}

constexpr Command kLolwut{
    .name = "lolwut",
    .arity = at_least(1),
    .flags = kQuickRead,
    .run = lolwut,
    .summary = "Returns the server's version.",
};

}  // namespace

Family server_commands() { return {"server", {kTime, kShutdown, kDebug, kMonitor, kLolwut}}; }

}  // namespace winnow
