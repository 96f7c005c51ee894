// The manual's reference pages are made from the tables that the server runs on.
// Run the tests with WINNOW_UPDATE_DOCS=1 to rewrite them.

#include <cstdlib>

#include "support/engine_test.h"
#include "winnow/config/setting_table.h"

namespace winnow::test {
namespace {

using Manual = EngineTest;

void expect_page(std::string_view name, const std::string& text) {
  const std::string path = fmt::format("{}/docs/{}", WINNOW_SOURCE_DIR, name);
  LocalFileSystem disk;
  if (std::getenv("WINNOW_UPDATE_DOCS") != nullptr) {
    ASSERT_TRUE(disk.replace(path, text));
  }
  const Result<std::string> page = disk.read(path);
  EXPECT_TRUE(page && *page == text) << path << " is out of date; run the tests with WINNOW_UPDATE_DOCS=1";
}

std::string code_cell(std::string_view text) {
  std::string cell = "`";
  for (const char c : text) cell += c == '|' ? "\\|" : std::string(1, c);
  return cell + "`";
}

TEST_F(Manual, ListsEveryCommand) {
  std::map<std::string_view, std::string> rows_by_group;
  for (const KnownCommand& command : engine->commands.all()) {
    if (command.run == nullptr || command.name.ends_with("|help")) continue;
    std::string usage = uppercase(command.name);
    std::ranges::replace(usage, '|', ' ');
    rows_by_group[command.group] +=
        fmt::format("| {} | {} |\n", code_cell(trim(fmt::format("{} {}", usage, command.syntax))), command.summary);
  }
  std::string page =
      "# Commands\n\nReplies and errors are Redis's, apart from what [compatibility.md](compatibility.md) lists. In "
      "the syntax,\n`[x]` is optional, `(x)` is a group, `x|y` is a choice and `x...` may repeat.\n";
  for (const auto& [group, rows] : rows_by_group) {
    page += fmt::format("\n## {}\n\n| Command | What it does |\n|---|---|\n{}", group, rows);
  }
  expect_page("commands.md", page);
}

TEST_F(Manual, ListsEverySetting) {
  std::string real;
  std::string unsupported;
  std::vector<std::string> inert;
  for (const Setting& setting : all_settings()) {
    const std::string name =
        code_cell(setting.name) + (setting.alias.empty() ? "" : fmt::format(" ({})", code_cell(setting.alias)));
    const std::string value = setting.print({});
    const std::string shown = value.empty() ? "empty" : code_cell(value);
    if (setting.effect == Effect::Inert) {
      inert.push_back(name);
    } else if (setting.effect == Effect::Unsupported) {
      unsupported += fmt::format("| {} | {} | {}. |\n", name, has(setting.traits, Trait::FileOnly) ? "none" : shown,
                                 setting.summary);
    } else {
      real += fmt::format("| {} | {} | {}{} |\n", name, shown, setting.summary,
                          has(setting.traits, Trait::Immutable) ? " Only at start-up." : "");
    }
  }
  std::ranges::sort(inert);
  expect_page(
      "settings.md",
      fmt::format("# Settings\n\n[configuration.md](configuration.md) says how to set them. A name in brackets is "
                  "another spelling.\n\n| Setting | Default | Meaning |\n|---|---|---|\n{}\n## Refused\n\nAny other "
                  "value would be a promise that Winnow cannot keep, so it stops the server from starting.\n\n| "
                  "Setting | Accepted value | Why |\n|---|---|---|\n{}\n## Inert\n\nThese are checked, stored and "
                  "shown by CONFIG GET, but change nothing. The log lists those given at start-up.\n\n{}.\n",
                  real, unsupported, join(inert, ", ")));
}

}  // namespace
}  // namespace winnow::test
