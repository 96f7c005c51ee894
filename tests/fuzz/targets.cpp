// libFuzzer's entry points. Usage: winnow-fuzz --target=NAME [--seeds=FOLDER] [libFuzzer's arguments]

#include "fuzz/targets.h"

#include <fstream>

namespace winnow::test {
namespace {

FuzzTarget* chosen_target = nullptr;

std::string value_of_flag(std::span<char*> arguments, std::string_view flag) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(flag)) return std::string(argument.substr(flag.size()));
  }
  return "";
}

void choose_target(std::span<char*> arguments) {
  GTEST_FLAG_SET(throw_on_failure, true);
  const std::string name = value_of_flag(arguments, "--target=");
  for (const std::vector<NamedTarget>& targets : {text_targets(), data_targets()}) {
    for (const NamedTarget& target : targets) {
      if (name.empty()) fmt::print("{}\n", target.name);
      if (name == target.name) chosen_target = target.make().release();
    }
  }
  if (chosen_target == nullptr) std::exit(name.empty() ? 0 : 1);

  const std::string folder = value_of_flag(arguments, "--seeds=");
  if (folder.empty()) return;
  int count = 0;
  for (const std::string& seed : chosen_target->seeds())
    std::ofstream(fmt::format("{}/seed-{}", folder, ++count)) << seed;
}

}  // namespace

void FuzzTarget::limit_scripts() {
  host.while_busy = [this] {
    if (!engine->shutdown.is_on()) engine->shutdown.begin({.saves = false, .is_forced = true, .skips_replicas = true});
  };
  clock.cost_of_a_look = 100 * kMicrosecond;
}

std::vector<std::string> FuzzTarget::sample_scripts() {
  std::vector<std::string> scripts;
  for (const char* group :
       {"string", "list", "hash", "set", "sorted-set", "stream", "bitmap", "hyperloglog", "geo", "generic"}) {
    CommandGenerator generator(1, group, "");
    for (int count = 0; count < 12; ++count) {
      std::string& script = scripts.emplace_back();
      generator.is_extreme = count % 4 == 3;
      for (int line = 0; line < 25; ++line) script += quote_words(generator.next()) + '\n';
    }
  }
  return scripts;
}

// A client that has blocked, left or become a replica stays behind, and another takes over.
void FuzzTarget::run_lines(std::string_view lines) {
  for (const std::string_view line : split(lines, '\n')) {
    client.send_bytes(fmt::format("{}\r\n", line));
    if (host.was_shut_down) return;
    const Client* own = engine->clients.find(client.id());
    if (own == nullptr || own->kind != Client::Kind::Normal || client.take_replies().empty()) client = connect();
    EXPECT_EQ(client.take_bytes(), "") << "half a reply to " << line;
  }
}

}  // namespace winnow::test

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  winnow::test::choose_target({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  winnow::test::chosen_target->check({bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
