// Commands of every family that the other suites leave out.

#include "bench/shape.h"
#include "winnow/base/text.h"

namespace winnow::bench {
namespace {

// Words are separated by spaces, and commands by semicolons. TEXT is a value.
Workload::Commands commands_in(std::string_view text) {
  Workload::Commands commands;
  for (const std::string_view command : split(text, ';')) {
    commands.emplace_back();
    for (const std::string_view word : split(command, ' ')) commands.back().emplace_back(word == "TEXT" ? kText : word);
  }
  return commands;
}

class Races {
 public:
  // The data for those that are added next.
  void use(const Shape& shape, std::string_view filler) {
    shape_ = shape;
    filler_ = commands_in(filler).at(0);
  }
  void add(const std::string& name, std::string_view commands, std::string_view preparation = "") {
    Race& race = all.emplace_back(shape_.race(name, filler_, commands_in(commands)));
    race.prepare_load = [first = commands_in(preparation)](Contender& server, Load& /*load*/) {
      for (const std::vector<std::string>& command : first) server.control.must(command);
    };
  }

  std::vector<Race> all;

 private:
  Shape shape_{};
  std::vector<std::string> filler_;
};

void add_strings_and_keys(Races& races) {
  races.use({300'000, 1}, "SET KEY TEXT");
  races.add("EXISTS, TTL and TYPE", "EXISTS KEY; TTL KEY; TYPE KEY");
  races.add("GETEX", "GETEX KEY EX 1000");
  races.add("SET NX GET", "SET KEY TEXT NX GET");
  races.add("GETRANGE and SETRANGE", "GETRANGE KEY 4 20; SETRANGE KEY 8 patch");
  races.add("APPEND and GETDEL", "APPEND KEY TEXT; APPEND KEY TEXT; GETDEL KEY");
  races.add("COPY and RENAME", "COPY KEY spare REPLACE; RENAME spare KEY");
  races.add("DUMP", "DUMP KEY");
  races.add("RANDOMKEY", "RANDOMKEY");
  races.add("SCAN of 100", "SCAN SCORE COUNT 100");
  races.add("MEMORY USAGE and OBJECT ENCODING", "MEMORY USAGE KEY; OBJECT ENCODING KEY");
  races.add("BITFIELD", "BITFIELD KEY INCRBY u8 16 1 GET i16 40");
  races.add("LCS", "LCS KEY KEY LEN");
  races.add("PING", "PING");
  races.add("CLIENT SETNAME and SELECT", "CLIENT SETNAME worker; SELECT 0");
  races.add("INFO", "INFO");
  races.add("CONFIG GET", "CONFIG GET maxmemory-policy");
  races.use({300'000, 1}, "SET KEY 10");
  races.add("INCRBYFLOAT", "INCRBYFLOAT KEY 0.25");
  races.use({1000, 500}, "SETBIT KEY SCORE 1");
  races.add("BITCOUNT of 125 KB", "BITCOUNT KEY");
  races.add("BITPOS in 125 KB", "BITPOS KEY 1");
  races.add("BITOP of 125 KB", "BITOP AND result KEY KEY");
  races.use({100, 3000}, "PFADD KEY SCORE");
  races.add("PFCOUNT of two", "PFCOUNT KEY KEY");
  races.add("PFMERGE", "PFMERGE result KEY KEY");
  races.use({10'000, 30}, "PFADD KEY ELEMENT");
  races.add("PFADD and PFCOUNT, sparse", "PFADD KEY ELEMENT; PFCOUNT KEY");
}

void add_collections(Races& races) {
  constexpr Shape kMedium{3000, 100};
  constexpr Shape kLarge{100, 3000};
  races.use(kMedium, "HSET KEY ELEMENT 10");
  races.add("HINCRBY among 100", "HINCRBY KEY ELEMENT 3");
  races.add("HEXPIRE among 100", "HEXPIRE KEY SCORE FIELDS 1 ELEMENT");
  races.add("HGETALL of 100", "HGETALL KEY");
  races.add("HRANDFIELD of 5", "HRANDFIELD KEY 5");
  races.add("DUMP of a hash of 100", "DUMP KEY");
  races.add("COPY of a hash of 100", "COPY KEY spare REPLACE");
  races.use(kLarge, "HSET KEY ELEMENT 10");
  races.add("HSCAN of 100", "HSCAN KEY 0 COUNT 100");
  races.use(kMedium, "SADD KEY ELEMENT");
  races.add("SMEMBERS of 100", "SMEMBERS KEY");
  races.add("SINTER of 100", "SINTER KEY KEY");
  races.add("SUNIONSTORE of 100", "SUNIONSTORE result KEY KEY");
  races.add("SPOP and SADD among 100", "SPOP KEY; SADD KEY ELEMENT");
  races.use(kMedium, "SADD KEY SCORE");
  races.add("SISMEMBER among 100 integers", "SISMEMBER KEY SCORE");
  races.add("SORT of 100", "SORT KEY LIMIT 0 10");
  races.use(kLarge, "SADD KEY ELEMENT");
  races.add("SINTERCARD of 3,000", "SINTERCARD 2 KEY KEY");
  races.add("SDIFF of 3,000", "SDIFF KEY KEY");
  races.add("SRANDMEMBER among 3,000", "SRANDMEMBER KEY");
  races.use({20, 100'000}, "SADD KEY ELEMENT");
  races.add("SINTERCARD of 100,000, up to 1,000", "SINTERCARD 2 KEY KEY LIMIT 1000");
  races.use(kMedium, "ZADD KEY SCORE ELEMENT");
  races.add("ZRANGEBYSCORE among 100", "ZRANGEBYSCORE KEY SCORE +inf LIMIT 0 10");
  races.add("ZPOPMIN and ZADD among 100", "ZPOPMIN KEY; ZADD KEY SCORE ELEMENT");
  races.add("ZUNIONSTORE of 100", "ZUNIONSTORE result 2 KEY KEY");
  races.use(kLarge, "ZADD KEY SCORE ELEMENT");
  races.add("ZCOUNT among 3,000", "ZCOUNT KEY 0 SCORE");
  races.add("ZINTERSTORE of 3,000", "ZINTERSTORE result 2 KEY KEY");
  races.add("ZREMRANGEBYSCORE and ZADD", "ZREMRANGEBYSCORE KEY 0 101000; ZADD KEY SCORE ELEMENT");
  races.use(kLarge, "RPUSH KEY ELEMENT");
  races.add("LPUSH and LTRIM at 3,000", "LPUSH KEY ELEMENT; LTRIM KEY 0 2999");
  races.add("LMOVE", "LMOVE KEY KEY LEFT RIGHT");
  races.add("LPOS among 3,000", "LPOS KEY ELEMENT");
  races.add("LREM and LINSERT among 3,000", "LREM KEY 1 ELEMENT; LINSERT KEY BEFORE ELEMENT ELEMENT");
  races.use({1, 1000}, "XADD events * field TEXT");
  races.add("XADD and XREADGROUP",
            "XADD events MAXLEN ~ 1000 * field TEXT; XREADGROUP GROUP g c NOACK STREAMS events >",
            "XGROUP CREATE events g $");
  races.add("XREAD of 10", "XREAD COUNT 10 STREAMS events 0");
  races.add("XPENDING and XAUTOCLAIM of 10", "XPENDING events g - + 10; XAUTOCLAIM events g d 0 0 COUNT 10",
            "XGROUP CREATE events g 0; XREADGROUP GROUP g c STREAMS events >");
  races.use(kLarge, "GEOADD KEY 13.36 38.11 ELEMENT");
  races.add("GEOADD and GEOPOS", "GEOADD KEY 15.08 37.50 ELEMENT; GEOPOS KEY ELEMENT");
  races.add("GEODIST", "GEODIST KEY ELEMENT ELEMENT");
}

}  // namespace

void measure_families(const Options& options) {
  for (const auto& [title, add] :
       {std::pair("Strings, keys and the server", &add_strings_and_keys), {"More on collections", &add_collections}}) {
    Races races;
    add(races);
    run_races(options, title, races.all);
  }
}

}  // namespace winnow::bench
