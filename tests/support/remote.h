#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>

#include "harness/connection.h"
#include "harness/process.h"
#include "support/mixed_commands.h"

namespace winnow::test {

// A server in its own process, and a connection to it. It has loaded its data once constructed.
class Remote {
 public:
  explicit Remote(const std::string& program, const std::vector<std::string>& arguments = {})
      : process(program, arguments), client(process.port()) {
    await([&] { return info("loading") != "1"; }, "end of loading");
  }

  harness::Resp ask(const Request& words) {
    client.queue(words);
    return read();
  }
  harness::Resp read() try { return client.read_exactly(); } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}:\n{}", error.what(), process.output()));
  }
  Asker asker() {
    return [this](const Request& words) { return ask(words); };
  }
  std::string info(std::string_view field) { return harness::info_field(ask({"INFO"}).bytes, field); }
  Contents contents(ConsumerTimes times = ConsumerTimes::Ignored) { return describe_contents(asker(), times); }
  std::string port() const { return std::to_string(process.port()); }

  void run_some(MixedCommands& commands, int count) {
    while (count-- > 0) {
      const std::vector<Request> requests = commands.next();
      for (const Request& request : requests) client.queue(request);
      for (std::size_t i = 0; i < requests.size(); ++i) read();
    }
  }

  void await(const std::function<bool()>& is_so, std::string_view what) {
    const SystemClock clock;
    for (const Nanos give_up = clock.steady() + 40 * kSecond; !is_so(); harness::sleep_for(2 * kMillisecond)) {
      if (clock.steady() > give_up) throw std::runtime_error(fmt::format("no {}:\n{}", what, process.output()));
    }
  }
  void await(std::string_view field, std::string_view value) {
    await([&] { return info(field) == value; }, fmt::format("{}:{}", field, value));
  }

  harness::ServerProcess process;
  harness::Connection client;
};

// The program that an environment variable names, such as WINNOW_REDIS, or Winnow for "". Empty if it is not set.
inline std::string program_named_by(const std::string& variable) {
  if (variable.empty()) return harness::winnow_program();
  const char* program = std::getenv(variable.c_str());
  return program == nullptr ? "" : program;
}

// One that tests/run has unpacked.
inline std::string unpacked_program(std::string_view path) {
  return fmt::format("{}/build/tools/{}", WINNOW_SOURCE_DIR, path);
}

// Data goes from one kind of server to another.
struct Crossing {
  std::string name;
  std::string source_variable;
  std::string target_variable;
};

inline void PrintTo(const Crossing& crossing, std::ostream* out) { *out << crossing.name; }  // NOLINT

class CrossingTest : public testing::TestWithParam<Crossing> {
 protected:
  void SetUp() override {
    if (source_program.empty() || target_program.empty()) GTEST_SKIP() << "WINNOW_REDIS or WINNOW_VALKEY is not set";
  }

  // Winnow's flag for being understood by Valkey, where that is needed.
  std::vector<std::string> source_flags(std::vector<std::string> flags) const {
    if (GetParam().name == "ToValkey") flags.insert(flags.end(), {"--rdb-dialect", "valkey"});
    return flags;
  }

  const std::string source_program = program_named_by(GetParam().source_variable);
  const std::string target_program = program_named_by(GetParam().target_variable);
};

inline auto crossings_with_peers() {
  return testing::Values(Crossing{"ToRedis", "", "WINNOW_REDIS"}, Crossing{"FromRedis", "WINNOW_REDIS", ""},
                         Crossing{"ToValkey", "", "WINNOW_VALKEY"}, Crossing{"FromValkey", "WINNOW_VALKEY", ""});
}

// Makes a big value of each type, with elements of every size and form.
inline const Request kMakeBigValues = {"EVAL", R"(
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
  for size = 16374, 16382 do redis.call('XADD', 'stream', '*', 'name', string.rep('y', size)) end
  redis.call('XGROUP', 'CREATE', 'stream', 'group', 0)
  redis.call('XREADGROUP', 'GROUP', 'group', 'consumer', 'COUNT', 300, 'STREAMS', 'stream', '>')
  redis.call('SET', 'text', string.rep('0123456789', 70000))
  return 'made')",
                                       "0"};

}  // namespace winnow::test
