#pragma once

#include "support/command_generator.h"
#include "support/contents.h"

namespace winnow::test {

// Requests of every family, each in a database of its own, alone or in scripts and transactions. None blocks.
class MixedCommands {
 public:
  // With a peer, it leaves out what Redis and Valkey do not pass on faithfully, or do not agree on.
  enum class Company : std::uint8_t { OnlyWinnow, Peers };

  explicit MixedCommands(std::uint64_t seed, Company company = Company::OnlyWinnow);

  // A few that belong together.
  std::vector<Request> next();

 private:
  Request rarity();
  Request draw(std::size_t family, std::vector<Request>& before);

  Random random_;
  Company company_;
  std::vector<CommandGenerator> generators_;
};

}  // namespace winnow::test
