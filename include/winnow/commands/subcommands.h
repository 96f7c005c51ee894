#pragma once

#include "winnow/engine/command.h"

namespace winnow {

// Lists the subcommands that stand beside the one called.
Status help(Call& call);

// A command that is only a name for its subcommands.
constexpr Command parent_command(std::string_view name, std::string_view summary) {
  return {.name = name, .arity = at_least(2), .summary = summary};
}

constexpr Command help_command(std::string_view name, Acl acl = Acl::None) {
  return {
      .name = name,
      .arity = exactly(2),
      .flags = kAnyTime,
      .acl = acl,
      .run = help,
      .summary = "Lists the subcommands.",
  };
}

}  // namespace winnow
