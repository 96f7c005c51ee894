// Each folder of tests/fixtures holds files that a released version wrote, and in contents.txt what they hold.
// Never change one: add another when a format changes.

#include <filesystem>

#include "support/disk_test.h"

namespace winnow::test {
namespace {

using Fixtures = DiskTest;

TEST_F(Fixtures, EveryReleasedFileOpensWhole) {
  namespace fs = std::filesystem;
  int count = 0;
  for (const fs::directory_entry& fixture : fs::directory_iterator(WINNOW_SOURCE_DIR "/tests/fixtures")) {
    FakeFiles::Contents given;
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(fixture)) {
      if (file.is_regular_file()) given[file.path().lexically_relative(fixture)] = *LocalFileSystem().read(file.path());
    }
    restart_on(given, given.contains("dump.rdb") ? "" : "appendonly yes");
    ASSERT_EQ(start_failure, "") << fixture;

    std::string text;
    for (const auto& [key, value] : contents()) text += fmt::format("{}: {}\n", key, value);
    EXPECT_EQ(text, given["contents.txt"]) << fixture;
    ++count;
  }
  EXPECT_GE(count, 4);
}

}  // namespace
}  // namespace winnow::test
