#pragma once

#include "support/engine_test.h"
#include "support/mixed_commands.h"

namespace winnow::test {

// For a server whose files matter.
class DiskTest : public EngineTest {
 protected:
  Contents contents(ConsumerTimes times = ConsumerTimes::Ignored) {
    return describe_contents([this](const Request& words) { return ask(words); }, times);
  }

  void run_some(MixedCommands& commands, int count) {
    while (count-- > 0) {
      for (const Request& request : commands.next()) ask(request);
    }
  }

  // As after a crash that left these files.
  void restart_on(FakeFiles::Contents left, const std::string& configuration) {
    engine.reset();
    files.reset_to(std::move(left));
    restart_from(configuration);
  }
};

}  // namespace winnow::test
