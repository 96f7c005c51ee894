#include "winnow/config/loader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/fakes.h"
#include "winnow/config/setting_table.h"

namespace winnow::test {
namespace {

using testing::HasSubstr;

class Loader : public testing::Test {
 protected:
  // The failure's message, or "".
  std::string load(const std::string& text) {
    files.contents["/w.conf"] = text;
    const Status status = SettingsLoader(settings, files).load_file("/w.conf");
    return status ? "" : status.message();
  }

  FakeFiles files;
  Settings settings;
};

TEST_F(Loader, ReadsAFileAsPeopleSaveIt) {
  ASSERT_EQ(load("\xef\xbb\xbfMaxMemory 110MB\r\n\t# note\r\n\r\n  maxmemory-policy\tALLKEYS-lfu  # why\r\n"
                 "requirepass \"a b#\\x21\"\rhz 9000"),
            "");
  EXPECT_EQ(settings.eviction.maxmemory, 110 * kMiB);
  EXPECT_EQ(settings.eviction.policy.name, "allkeys-lfu");
  EXPECT_EQ(settings.access.password, "a b#!");
  EXPECT_EQ(settings.keyspace.hz, 500);
}

TEST_F(Loader, UnitsWithoutBArePowersOfAThousand) {
  ASSERT_EQ(load("maxmemory 2g"), "");
  EXPECT_EQ(settings.eviction.maxmemory, 2'000'000'000);
}

TEST_F(Loader, AFailureNamesFileLineAndCause) {
  EXPECT_EQ(load("port 1\nmaxmemroy 1gb"), "/w.conf, line 2: unknown setting maxmemroy");
  EXPECT_THAT(load("maxmemory lots"), HasSubstr("line 1: maxmemory lots: argument must be a memory value"));
  EXPECT_THAT(load("maxmemory 99999999999gb"), HasSubstr("memory value"));
  EXPECT_THAT(load("cluster-enabled yes"), HasSubstr("no cluster mode"));
  EXPECT_THAT(load("maxmemory=1gb"), HasSubstr("only a space"));
  EXPECT_THAT(load("requirepass \u201csecret\u201d"), HasSubstr("curly"));
  EXPECT_THAT(load("user"), HasSubstr("needs a value"));
  EXPECT_THAT(load("dir \"/tmp"), HasSubstr("quote is left open"));
  EXPECT_THAT(load(std::string("p\0o\0r\0t\0", 8)), HasSubstr("UTF-16"));
}

TEST_F(Loader, APasswordIsNeverCutOrShown) {
  const std::string message = load("requirepass secret #1");
  EXPECT_THAT(message, HasSubstr("takes one value"));
  EXPECT_THAT(message, testing::Not(HasSubstr("secret")));
}

TEST_F(Loader, IncludesApplyInPlace) {
  files.contents["/d/1.conf"] = "hz 20\nport 1";
  files.contents["/d/2.conf"] = "hz 30";
  ASSERT_EQ(load("include /d/*.conf\nport 2"), "");
  EXPECT_EQ(settings.keyspace.hz, 30);
  EXPECT_EQ(settings.listen.port, 2);
  EXPECT_THAT(load("include /w.conf"), HasSubstr("includes itself"));
  EXPECT_THAT(load("include /missing"), HasSubstr("No such file"));
}

TEST_F(Loader, ASettingThatOnlyTunesRedisIsAcceptedAndRemembered) {
  ASSERT_EQ(load("activerehashing no\nsave \"\"\nslave-read-only yes"), "");
  EXPECT_EQ(settings.inert.at("activerehashing"), "no");
  EXPECT_THAT(load("activerehashing perhaps"), HasSubstr("'yes' or 'no'"));
}

TEST_F(Loader, FlagsTakeSeveralValues) {
  const std::vector<std::string> flags = {"--bind", "127.0.0.1", "::1", "--maxmemory 1mb", "--requirepass", "--x"};
  ASSERT_TRUE(SettingsLoader(settings, files).load_flags(flags));
  EXPECT_THAT(settings.listen.addresses, testing::ElementsAre("127.0.0.1", "::1"));
  EXPECT_EQ(settings.eviction.maxmemory, kMiB);
  EXPECT_EQ(settings.access.password, "--x");
}

TEST_F(Loader, EverySettingReadsWhatItPrints) {
  for (const Setting& setting : all_settings()) {
    const std::string printed = setting.print(settings);
    EXPECT_TRUE(setting.parse(printed, settings)) << setting.name;
    EXPECT_EQ(setting.print(settings), printed) << setting.name;
  }
}

}  // namespace
}  // namespace winnow::test
