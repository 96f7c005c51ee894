#include <gmock/gmock.h>
#include <unistd.h>

#include "support/remote.h"

namespace winnow::test {
namespace {

std::string page_in_chromium(const std::string& address) {
  const harness::TemporaryFolder profile;
  Request command = {"chromium",
                     "--headless",
                     "--disable-gpu",
                     "--disable-quic",
                     "--no-first-run",
                     "--disable-background-networking",
                     "--disable-component-update",
                     "--disable-sync",
                     "--user-data-dir=" + profile.path(),
                     "--dump-dom",
                     address};
  // Chromium has no sandbox for root.
  if (::geteuid() == 0) command.emplace_back("--no-sandbox");
  return harness::output_of(command);
}

TEST(Dashboard, ShowsTheChartsAndKeepsKeysAsText) {
  const std::string port = std::to_string(harness::free_port());
  const std::string example = WINNOW_SOURCE_DIR "/conf/cache.conf";
  Remote server(harness::winnow_program(), {example, "--maxmemory", "200kb", "--http-port", port});
  for (int i = 0; i < 3000; ++i) {
    const std::string key = i % 3 == 0 ? "</table><h3>hot</h3>" : std::to_string(i);
    server.ask({"GET", key});
    server.ask({"SET", key, std::string(200, 'v')});
  }
  const std::string page = page_in_chromium("http://127.0.0.1:" + port);
  EXPECT_THAT(page, testing::HasSubstr("<td>&lt;/table&gt;&lt;h3&gt;hot&lt;/h3&gt;</td>"));
  EXPECT_THAT(page, testing::Not(testing::HasSubstr("<h3>")));
  EXPECT_THAT(page, testing::HasSubstr(R"(aria-label="Predicted miss ratio by maxmemory")"));

  EXPECT_EQ(server.ask({"CONFIG", "SET", "http-port", "0"}).text(), "OK");
  EXPECT_FALSE(harness::accepts_connections(std::stoi(port)));
}

}  // namespace
}  // namespace winnow::test
