#include "winnow/commands/subcommands.h"

#include "winnow/engine/engine.h"

namespace winnow {

Status help(Call& call) {
  const KnownCommand& parent = *call.engine().commands.find(call.arg(0));
  Reply reply = call.reply();
  reply.array(1 + 2 * parent.subcommands.size());
  // Redis's own test suite, and perhaps other programs, look for this line.
  reply.simple(fmt::format("{} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:", uppercase(parent.name)));
  for (const KnownCommand* child : parent.subcommands) {
    reply.simple(trim(fmt::format("{} {}", uppercase(child->own_name()), child->syntax)));
    reply.simple(fmt::format("    {}", child->summary));
  }
  return {};
}

}  // namespace winnow
