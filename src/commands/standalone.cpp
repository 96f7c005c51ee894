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

// Users' ACL rules name them.
constexpr std::string_view kClusterSubcommands[] = {
    "cluster|addslots",
    "cluster|addslotsrange",
    "cluster|bumpepoch",
    "cluster|count-failure-reports",
    "cluster|countkeysinslot",
    "cluster|delslots",
    "cluster|delslotsrange",
    "cluster|failover",
    "cluster|flushslots",
    "cluster|forget",
    "cluster|getkeysinslot",
    "cluster|help",
    "cluster|info",
    "cluster|keyslot",
    "cluster|links",
    "cluster|meet",
    "cluster|migration",
    "cluster|myid",
    "cluster|myshardid",
    "cluster|nodes",
    "cluster|replicas",
    "cluster|replicate",
    "cluster|reset",
    "cluster|saveconfig",
    "cluster|set-config-epoch",
    "cluster|setslot",
    "cluster|shards",
    "cluster|slaves",
    "cluster|slot-stats",
    "cluster|slots",
    "cluster|syncslots",
};

Status module_list(Call& call) { return call.reply().array(0); }

constexpr Command kModuleList{
    .name = "module|list",
    .arity = exactly(2),
    .flags = Flag::Admin | Flag::NoScript,
    .run = module_list,
    .summary = "Returns an empty list, since modules cannot be loaded.",
};

Status refuse_module(Call& /*call*/) { return ErrorText{"ERR Winnow loads no modules"}; }

constexpr Command kModuleLoad{
    .name = "module|load",
    .arity = at_least(3),
    .flags = Flag::Admin | Flag::NoScript,
    .run = refuse_module,
    .summary = "Fails, since modules cannot be loaded.",
};

}  // namespace

Family standalone_commands() {
  Family family{"server",
                {cluster_command("readonly", exactly(1)), cluster_command("readwrite", exactly(1)),
                 cluster_command("asking", exactly(1)), parent_command("module", "Lets tools look for modules."),
                 kModuleList, kModuleLoad, kModuleLoad.renamed("module|loadex", kModuleLoad.summary),
                 kModuleLoad.renamed("module|unload", kModuleLoad.summary), help_command("module|help"),
                 parent_command("cluster", "Lets clients find that there is no cluster.")}};
  for (const std::string_view name : kClusterSubcommands) family.commands.push_back(cluster_command(name, at_least(2)));
  return family;
}

}  // namespace winnow
