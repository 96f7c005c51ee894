// The readers of stored data, and whole sequences of commands.

#include "fuzz/targets.h"
#include "winnow/persistence/payload.h"

namespace winnow::test {
namespace {

// Small limits keep each run quick, and make values change their form early.
const std::string kSmallLimits =
    "proto-max-bulk-len 1mb\nscript-memory-limit 8mb\nbusy-reply-threshold 2\nsave ''\nhash-max-listpack-entries 4\n"
    "zset-max-listpack-entries 4\nset-max-listpack-entries 4\nset-max-intset-entries 6\nlist-max-listpack-size 4\n";
const std::string kJournaled = kSmallLimits + "appendonly yes\n";
const std::string kIncrement = "appendonlydir/appendonly.aof.1.incr.aof";

bool mentions_any(std::string_view input, std::initializer_list<std::string_view> words) {
  const std::string text = lowercase(input);
  return std::ranges::any_of(words, [&](std::string_view word) { return text.contains(word); });
}

class DataTarget : public FuzzTarget {
 protected:
  void expect_no_leak() {
    client = connect();
    run("FLUSHALL");
    EXPECT_EQ(data_bytes(), 0);
  }

  // Runs each sample on an empty server, and takes something from the outcome.
  std::vector<std::string> after_each_sample(const std::function<std::string()>& take) {
    std::vector<std::string> taken;
    for (const std::string& script : sample_scripts()) {
      restart_on({}, kJournaled);
      run_lines(script);
      taken.push_back(take());
    }
    return taken;
  }
};

// The first byte is a version. A value that RESTORE accepts can be read, edited and dumped.
class RestoreTarget final : public DataTarget {
 public:
  RestoreTarget() { restart_from(kSmallLimits); }

 private:
  void check(std::string_view input) override {
    if (input.empty()) return;
    const std::string payload = seal_payload(std::string(input.substr(1)), static_cast<std::uint8_t>(input[0]));
    if (ask({"RESTORE", "k", "0", payload}).marker == '-') return;
    const Contents restored = contents(ConsumerTimes::Included);
    if (const Resp dump = ask({"DUMP", "k"}); !dump.is_null) {
      EXPECT_EQ(ask({"RESTORE", "k", "0", dump.bytes, "REPLACE"}).text(), "OK");
      EXPECT_EQ(first_difference(contents(ConsumerTimes::Included), restored), "");
    }
    run_lines(
        "XADD k * f v\nXAUTOCLAIM k x y 0 0\nXREADGROUP GROUP x x STREAMS k >\nXTRIM k MAXLEN 1\nZPOPMIN k\n"
        "SPOP k\nLPOP k\nHSET k m1 v\nPFCOUNT k\nPFADD k a\nDEL k");
    EXPECT_EQ(data_bytes(), 0);
  }

  std::vector<std::string> seeds() override {
    std::vector<std::string> bodies = after_each_sample([&] {
      const std::string payload = ask({"DUMP", "a"}).bytes;
      return '\x0c' + payload.substr(0, payload.size() - 10);
    });
    restart_on({}, kSmallLimits);
    return bodies;
  }
};

// A snapshot that loads gives the same data after SAVE and another start.
class RdbTarget final : public DataTarget {
  void check(std::string_view input) override {
    // A checksum of zero stands for none.
    restart_on({{"dump.rdb", std::string(input) + std::string(8, 0)}}, kSmallLimits);
    settle();
    if (!start_failure.empty() || !host.load_failure.empty()) return;
    const Contents loaded = contents();
    EXPECT_EQ(run("SAVE"), "OK");
    restart_on(files.contents, kSmallLimits);
    settle();
    EXPECT_EQ(first_difference(contents(), loaded), "");
  }

  std::vector<std::string> seeds() override {
    return after_each_sample([&] {
      run("SAVE");
      return files.contents["dump.rdb"].substr(0, files.contents["dump.rdb"].size() - 8);
    });
  }
};

// An append-only file that is refused stays as it is.
class AofTarget final : public DataTarget {
  void check(std::string_view input) override {
    // As in Redis, a script in the file runs to its end, however long that takes.
    if (mentions_any(input, {"eval", "function"})) return;
    restart_on({{"appendonlydir/appendonly.aof.manifest", "file appendonly.aof.1.incr.aof seq 1 type i\n"},
                {kIncrement, std::string(input)}},
               kJournaled);
    settle();
    if (start_failure.empty() && host.load_failure.empty()) expect_no_leak();
    else EXPECT_EQ(files.contents[kIncrement], input);
  }

  std::vector<std::string> seeds() override {
    return after_each_sample([&] { return files.contents[kIncrement]; });
  }
};

// Whatever an ordinary user does, with time passing and a rewrite under way, a restart finds the same data.
class CommandsTarget final : public DataTarget {
  void check(std::string_view input) override {
    restart_on({}, kJournaled +
                       "maxmemory 4mb\nmaxmemory-policy allkeys-adaptive\n"
                       "user default on nopass ~* &* +@all -@admin -@scripting +bgrewriteaof +function|list\n");
    for (const std::string_view line : split(input, '\n')) {
      run_lines(line);
      wait(line.size() % 8 == 0 ? 3 : 0);
    }
    client = connect();
    const Contents live = contents();
    const FakeFiles::Contents left = files.contents;
    expect_no_leak();
    restart_on(left, kJournaled);
    settle();
    EXPECT_EQ(first_difference(contents(), live), "");
  }

  std::vector<std::string> seeds() override {
    std::vector<std::string> scripts = sample_scripts();
    scripts.insert(
        scripts.end(),
        {"WATCH a\nMULTI\nSET a 1 PX 2\nSELECT 1\nHSETEX b PX 4 FIELDS 1 f v\nEXEC\nBGREWRITEAOF\nSWAPDB 0 1\n",
         "BLMOVE a b LEFT RIGHT 0\nBZPOPMIN c 0\nRPUSH a 1 2\nZADD c 1 m\nMOVE b 2\nFLUSHDB ASYNC\n"});
    return scripts;
  }
};

// An administrator may do anything, and gets whole replies.
class AdministrationTarget final : public DataTarget {
  void check(std::string_view input) override {
    if (mentions_any(input, {"proto-max", "script-memory", "busy-reply", "lua-time", "loglevel"})) return;
    restart_on({}, kSmallLimits);
    limit_scripts();
    run_lines(input);
    if (!host.was_shut_down) wait(150);
  }

  std::vector<std::string> seeds() override {
    std::vector<std::string> scripts = {
        "EVAL \"for i = 1, 9 do redis.call('RPUSH', KEYS[1], i) end return {redis.pcall(unpack(ARGV))}\" 1 a LPOP a\n",
        "FUNCTION LOAD \"#!lua name=l\\nredis.register_function('f', function(k) return k end)\"\nFCALL f 1 a\n",
        "HELLO 3\nCLIENT TRACKING ON BCAST\nPSUBSCRIBE *\nCONFIG SET notify-keyspace-events KEA\nSET a 1 PX "
        "1\nMONITOR\n",
        "SET a 1\nPSYNC ? -1\nBGSAVE\nCONFIG SET appendonly yes maxmemory 1 maxmemory-policy allkeys-lfu\nWAIT 1 5\n"
        "FAILOVER\nREPLICAOF host 1\nREPLICAOF NO ONE\n"};
    for (const char* group : {"connection", "server", "pubsub", "transactions", "scripting"}) {
      CommandGenerator generator(1, group, "shutdown");
      for (int line = 0; line < 400; ++line) {
        if (line % 10 == 0) scripts.emplace_back();
        scripts.back() += quote_words(generator.next()) + '\n';
      }
    }
    return scripts;
  }
};

}  // namespace

std::vector<NamedTarget> data_targets() {
  return {named<RestoreTarget>("restore"), named<RdbTarget>("rdb"), named<AofTarget>("aof"),
          named<CommandsTarget>("commands"), named<AdministrationTarget>("administration")};
}

}  // namespace winnow::test
