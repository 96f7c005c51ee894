// Commands on the process itself.

#include "winnow/base/log.h"
#include "winnow/commands/families.h"
#include "winnow/commands/identity.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

Status report_time(Call& call) {
  const Nanos now = call.time().clock().wall();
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
  bool forced = false;
  bool aborts = false;
  Args args = call.args_from(1);
  while (!args.done()) {
    if (args.accept("SAVE")) saves = true;
    else if (args.accept("NOSAVE")) skips_saving = true;
    else if (args.accept("FORCE")) forced = true;
    else if (args.accept("ABORT")) aborts = true;
    else if (!args.accept("NOW")) args.fail(errors::kSyntax);
  }
  args.require(!(saves && skips_saving) && !(aborts && call.arg_count() > 2), errors::kSyntax);
  args.require(!aborts, {"ERR No shutdown in progress."});
  args.require(!saves || forced, {"ERR Errors trying to SHUTDOWN. Winnow keeps no data on disk, so it cannot SAVE."});
  if (Status parsed = args.finish(); !parsed) return parsed;

  log::notice("Client {} asked for a shutdown", call.client().id);
  call.client().state = Client::State::Leaving;
  call.engine().environment.host.shut_down();
  return {};
}

constexpr Command kShutdown{
    .name = "shutdown",
    .arity = at_least(1),
    .flags = Flag::Admin | Flag::NoScript | kAnyTime | Flag::NoMulti | Flag::AllowBusy,
    .run = shut_down,
    .syntax = "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]",
    .summary = "Stops the server.",
};

Status lolwut(Call& call) {
  return call.reply().verbatim(fmt::format("Winnow {}, speaking as Redis ver. {}\n", WINNOW_VERSION, kRedisVersion));
}

constexpr Command kLolwut{
    .name = "lolwut",
    .arity = at_least(1),
    .flags = Flag::ReadOnly | Flag::Fast,
    .run = lolwut,
    .summary = "Returns the server's version.",
};

}  // namespace

Family server_commands() { return {"server", {kTime, kShutdown, kLolwut}}; }

}  // namespace winnow
