// Moves seeded values by DUMP and RESTORE between Winnow and the Redis 8.8 that WINNOW_REDIS names.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "harness/connection.h"
#include "harness/process.h"
#include "support/command_generator.h"
#include "winnow/base/text.h"

namespace winnow::test {
namespace {

class Holder {
 public:
  explicit Holder(const std::string& program) : server_(program), client_(server_.port()) {}

  harness::Resp ask(const std::vector<std::string>& words) {
    client_.queue(words);
    return client_.read_exactly();
  }

  std::string contents(const std::string& key) {
    const std::string type = ask({"TYPE", key}).bytes;
    if (type == "list") return ask({"LRANGE", key, "0", "-1"}).text();
    if (type == "zset") return ask({"ZRANGE", key, "0", "-1", "WITHSCORES"}).text();
    if (type == "set") return join(sorted({"SMEMBERS", key}), " ");
    std::string parts;
    if (type == "hash") {
      for (const std::string& field : sorted({"HKEYS", key}))
        parts += field + ask({"HGET", key, field}).text() + ask({"HPEXPIRETIME", key, "FIELDS", "1", field}).text();
    } else if (type == "stream") {
      const harness::Resp full = ask({"XINFO", "STREAM", key, "FULL", "COUNT", "0"});
      for (const char* name : {"entries", "last-generated-id", "max-deleted-entry-id", "entries-added"})
        parts += full.field(name).text();
      for (const harness::Resp& group : full.field("groups").items) {
        for (const char* name : {"name", "last-delivered-id", "entries-read", "pending", "consumers"})
          parts += group.field(name).text();
      }
    } else {
      parts = ask({"GET", key}).text();
    }
    return parts;
  }

  void expect_to_move(const std::string& key, Holder& target) {
    const harness::Resp payload = ask({"DUMP", key});
    if (payload.is_null) return;
    ASSERT_EQ(target.ask({"RESTORE", key, "0", payload.bytes, "REPLACE"}).text(), "OK") << contents(key);
    ASSERT_EQ(target.contents(key), contents(key));
  }

 private:
  std::vector<std::string> sorted(const std::vector<std::string>& words) {
    std::vector<std::string> items = ask(words).strings();
    std::ranges::sort(items);
    return items;
  }

  harness::ServerProcess server_;
  harness::Connection client_;
};

// The parameter says whether Winnow is the source.
class DumpExchange : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    const char* redis = std::getenv("WINNOW_REDIS");
    if (redis == nullptr) GTEST_SKIP() << "WINNOW_REDIS is not set";
    source = std::make_unique<Holder>(GetParam() ? WINNOW_SERVER : redis);
    target = std::make_unique<Holder>(GetParam() ? redis : WINNOW_SERVER);
    for (Holder* holder : {source.get(), target.get()}) holder->ask({"CONFIG", "SET", "sanitize-dump-payload", "yes"});
  }

  std::unique_ptr<Holder> source;
  std::unique_ptr<Holder> target;
};

TEST_P(DumpExchange, RandomValuesArriveWhole) {
  for (const char* group : {"string", "list", "hash", "set", "sorted-set", "stream", "hyperloglog"}) {
    CommandGenerator generator(21, group, "");
    for (int i = 1; i <= 1500 && !HasFailure(); ++i) {
      // Inside a script, a blocking command does not block.
      std::vector<std::string> request = {"EVAL", "redis.pcall(unpack(ARGV))", "0"};
      std::ranges::move(generator.next(), std::back_inserter(request));
      source->ask(request);
      if (i % 10 == 0) source->expect_to_move("a", *target);
    }
    source->ask({"FLUSHALL"});
  }
}

TEST_P(DumpExchange, LargeValuesArriveWhole) {
  source->ask({"EVAL", R"(
    for i = 1, 700 do
      local number = string.format('%d', (-3) ^ (i % 39))
      local text = i % 7 == 0 and number or i .. string.rep('x', i % 50 == 0 and 20000 or i % 90)
      redis.call('RPUSH', 'list', text)
      redis.call('SADD', 'set', text)
      redis.call('SADD', 'integers', number)
      redis.call('ZADD', 'zset', i / 7, text)
      redis.call('HSETEX', 'hash', 'EX', 100000 + i, 'FIELDS', 1, text, i)
      redis.call('XADD', 'stream', (i ^ 4) .. '-' .. (700 - i), i % 9 == 0 and text or 'name', text)
    end
    for size = 16374, 16382 do redis.call('XADD', 'stream', '*', 'name', string.rep('y', size)) end)",
               "0"});
  ASSERT_EQ(source->ask({"XLEN", "stream"}).text(), "709");
  for (const char* key : {"list", "set", "integers", "zset", "hash", "stream"}) source->expect_to_move(key, *target);
}

INSTANTIATE_TEST_SUITE_P(, DumpExchange, testing::Bool(),
                         [](const auto& given) { return given.param ? "ToRedis" : "FromRedis"; });

}  // namespace
}  // namespace winnow::test
