#pragma once

#include "support/command_generator.h"
#include "support/contents.h"

namespace winnow::test {

// Requests of every family, each in a database of its own, alone or in scripts and transactions. None blocks.
class MixedCommands {
 public:
  MixedCommands(std::uint64_t seed, std::string_view excluded_names = "");

  // A few that belong together.
  std::vector<Request> next();

 private:
  Request rarity();

  Random random_;
  std::vector<CommandGenerator> generators_;
};

}  // namespace winnow::test
