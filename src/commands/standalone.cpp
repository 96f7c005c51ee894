// What a server with no cluster or modules answers when tools ask about them.

#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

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
          {cluster_command("cluster", at_least(2)), cluster_command("readonly", exactly(1)),
           cluster_command("readwrite", exactly(1)), cluster_command("asking", exactly(1)),
           parent_command("module", "Lets tools look for modules."), kModuleList, help_command("module|help")}};
}

}  // namespace winnow
