// What the comparison with a real Redis cannot check: randomness, time, order, encodings and memory.

#include <set>

#include "support/command_generator.h"
#include "support/engine_test.h"

namespace winnow::test {
namespace {

class Collections : public EngineTest {
 protected:
  // Runs `format` with each number below `count` for {0}.
  void repeat(std::string_view format, int count) {
    std::string requests;
    for (int i = 0; i < count; ++i) requests += fmt::format(fmt::runtime(format), i) + "\r\n";
    client.send_bytes(requests);
    client.take_bytes();
  }

  void fill_one_of_each(int count) {
    for (const char* format : {"RPUSH list item{0}", "HSET hash field{0} {0}", "SADD set member{0}",
                               "ZADD zset {0} member{0}", "XADD stream 1-1{0} n {0}"})
      repeat(format, count);
  }
};

TEST_F(Collections, EncodingsFollowTheSettings) {
  expect(R"(
    CONFIG SET hash-max-ziplist-entries 2 set-max-intset-entries 2 zset-max-listpack-value 3 list-max-listpack-size 2 -> OK
    HSET h b 1 a 2 -> 2
    HKEYS h -> ["b" "a"]
    OBJECT ENCODING h -> "listpack"
    HEXPIRE h 100 FIELDS 1 a -> [1]
    OBJECT ENCODING h -> "listpackex"
    HSET h c 3 -> 1
    OBJECT ENCODING h -> "hashtable"
    HTTL h FIELDS 2 a b -> [100 -1]
    SADD s 5000000000 -7 -> 2
    SMEMBERS s -> ["-7" "5000000000"]
    OBJECT ENCODING s -> "intset"
    SUNIONSTORE t s -> 2
    SADD s x -> 1
    OBJECT ENCODING s -> "listpack"
    SADD t 1 -> 1
    OBJECT ENCODING t -> "hashtable"
    ZADD z 1 four -> 1
    OBJECT ENCODING z -> "skiplist"
    RPUSH l a b c -> 3
    OBJECT ENCODING l -> "quicklist"
    LPOP l 2 -> ["a" "b"]
    OBJECT ENCODING l -> "listpack"
  )");
}

TEST_F(Collections, AHashTooLargeForItsEntryKeepsTheNameThatTheSettingsGiveIt) {
  repeat("HSET h field{0} " + std::string(60, 'v'), 500);
  expect(R"(
    HLEN h -> 500
    OBJECT ENCODING h -> "listpack"
  )");
}

TEST_F(Collections, ScoresAreWrittenAsRedisWritesThem) {
  expect(R"(
    ZADD z 1.1 a 3.0 b 1e17 c 1e-7 d 1e22 e -inf f 0.000125 g -> 7
    ZMSCORE z a b c d e f g -> ["1.1" "3" "100000000000000000" "1e-7" "1e+22" "-inf" "0.000125"]
    ZINCRBY z inf f -> -ERR resulting score is not a number (NaN)
    HINCRBYFLOAT h f inf -> -ERR value is NaN or Infinity
    EXISTS h -> 0
    HELLO 3 -> %...
    ZRANGE z 1 1 WITHSCORES -> [["d" ,1e-7]]
    MULTI -> OK
    ZRANGE z 1 1 WITHSCORES -> QUEUED
    INCRBYFLOAT n 1.5 -> QUEUED
    EXEC -> [[["d" ,1e-7]] "1.5"]
    ZPOPMIN z -> ["f" ,-inf]
    ZPOPMIN z 1 -> [["d" ,1e-7]]
  )");
}

TEST_F(Collections, RangesByNameWorkAtAnySize) {
  repeat("ZADD z 0 a-prefix-longer-than-sixteen-{0:04}", 3000);
  expect(R"(
    ZLEXCOUNT z [a-prefix-longer-than-sixteen-1000 (a-prefix-longer-than-sixteen-2000 -> 1000
    ZREVRANGEBYLEX z (b - LIMIT 1 1 -> ["a-prefix-longer-than-sixteen-2998"]
    ZREMRANGEBYLEX z (a-prefix-longer-than-sixteen-0000 + -> 2999
    ZRANGE z - + BYLEX -> ["a-prefix-longer-than-sixteen-0000"]
    ZRANGEBYLEX z a b -> -ERR min or max not valid string range item
  )");
}

TEST_F(Collections, RandomPicksAreDistinctUnlessTheCountIsNegative) {
  fill_one_of_each(1000);
  for (const auto& [command, key] :
       {std::pair("HRANDFIELD", "hash"), {"SRANDMEMBER", "set"}, {"ZRANDMEMBER", "zset"}}) {
    for (const int count : {5, 100, 900, 5000, -5000}) {
      const std::vector<std::string> picks = ask({command, key, std::to_string(count)}).strings();
      const std::set distinct(picks.begin(), picks.end());
      EXPECT_EQ(picks.size(), count < 0 ? -count : std::min(count, 1000)) << command;
      EXPECT_GE(distinct.size(), count < 0 ? 970 : picks.size()) << command;
    }
    EXPECT_EQ(ask({command, key, "-9223372036854775807"}).text(), "-ERR value is out of range");
  }
  const std::vector<std::string> popped = ask({"SPOP", "set", "2000"}).strings();
  EXPECT_EQ(std::set(popped.begin(), popped.end()).size(), 1000);
  EXPECT_EQ(run("EXISTS set"), "0");
}

TEST_F(Collections, ScansCoverBigOnesInPartsAndSmallOnesWhole) {
  fill_one_of_each(2000);
  for (const auto& [command, key] : {std::pair("HSCAN", "hash"), {"SSCAN", "set"}, {"ZSCAN", "zset"}}) {
    std::set<std::string> seen;
    int calls = 0;
    for (std::string cursor; cursor != "0"; ++calls) {
      const Resp page = ask({command, key, cursor.empty() ? "0" : cursor, "MATCH", "*7"});
      cursor = page.items[0].bytes;
      for (const std::string& text : page.items[1].strings()) {
        if (text[0] > '9') seen.insert(text);
      }
    }
    EXPECT_EQ(seen.size(), 200) << command;
    EXPECT_GT(calls, 50) << command;
  }
  expect(R"(
    HSCAN nokey 1000 -> ["0" []]
    HSET h a 1 b 2 c 3 -> 3
    HSCAN h 0 COUNT 1 NOVALUES -> ["0" ["a" "b" "c"]]
  )");
}

TEST_F(Collections, AlgebraOnSetsOfLikeSize) {
  run(R"x(EVAL "for i = 1, 300 do
                  redis.call('SADD', 'even', 'm' .. 2 * i) redis.call('SADD', 'third', 'm' .. 3 * i)
                  redis.call('ZADD', 'ranked', i, 'm' .. i) end" 0)x");
  expect(R"(
    SINTERCARD 2 even third -> 100
    SDIFFSTORE rest even third -> 200
    ZINTERSTORE all 3 even third ranked -> 50
    ZSCORE all m12 -> "14"
    ZDIFFSTORE rest 4 ranked even all third -> 100
    ZUNIONSTORE any 3 even third ranked -> 600
    ZSCORE any m12 -> "14"
  )");
}

TEST_F(Collections, AlgebraOnSetsThatAreLookedIntoInBatches) {
  run(R"x(EVAL "for i = 1, 6000 do local long = ('x'):rep(200) .. i
                  redis.call('SADD', 'big', long, i) redis.call('ZADD', 'ranked', i, long, i, i) end" 0)x");
  repeat("SADD few {0}", 70);
  expect(R"(
    SINTERCARD 2 big few -> 69
    SINTERCARD 2 big few LIMIT 40 -> 40
    SDIFF few big -> ["0"]
    ZDIFF 2 few ranked -> ["0"]
    ZINTERSTORE both 2 big ranked -> 12000
    ZSCORE both 6000 -> "6001"
    ZRANK both 6000 -> 11998
  )");
}

TEST_F(Collections, SortFollowsPatterns) {
  expect(R"(
    SADD ids 1 2 3 -> 3
    MSET w1 30 w2 10 w3 20 -> OK
    HSET user2 name Ann -> 1
    SORT ids BY w* GET # GET user*->name LIMIT 0 2 -> ["2" "Ann" "3" nil]
    SORT ids BY w* DESC STORE ids -> 3
    SORT_RO ids BY nosort DESC -> ["2" "3" "1"]
    SORT ids LIMIT 9223372036854775807 9223372036854775807 -> []
  )");
}

TEST_F(Collections, StreamIdsFollowTheClockAndRoughTrimsDropWholeNodes) {
  expect(R"(
    XADD s * a 1 -> "1800000000000-0"
    XADD s * a 2 -> "1800000000000-1"
    XGROUP CREATE s g 0 -> OK
    XREADGROUP GROUP g ann COUNT 1 STREAMS s > -> [["s" [["1800000000000-0" ["a" "1"]]]]]
    wait 40
    XADD s * b 3 -> "1800000000040-0"
    XPENDING s g IDLE 40 - + 5 -> [["1800000000000-0" "ann" 40 1]]
    XCLAIM s g bob 41 1800000000000-0 -> []
    XINFO CONSUMERS s g -> [["name" "ann" "pending" 1 "idle" 40 "inactive" 40] ["name" "bob" "pending" 0 "idle" 0 "inactive" -1]]
    XTRIM s MAXLEN 2 -> 1
    XREADGROUP GROUP g ann STREAMS s 0 -> [["s" [["1800000000000-0" *nil]]]]
    XAUTOCLAIM s g bob 0 0 -> ["0-0" [] ["1800000000000-0"]]
  )");
  EXPECT_EQ(ask({"XINFO", "STREAM", "s", "FULL"}).field("groups").items[0].field("lag").text(), "2");
  repeat("XADD s * n {0}", 348);
  EXPECT_EQ(run("XTRIM s MAXLEN ~ 120"), "200");
}

TEST_F(Collections, AHyperLogLogStaysCloseAsItTurnsDense) {
  repeat("PFADD h {0}", 500);
  EXPECT_LT(number("STRLEN h"), 3000);
  EXPECT_NEAR(static_cast<double>(number("PFCOUNT h")), 500, 10);
  repeat("PFADD h {0}", 50'000);
  EXPECT_EQ(run("STRLEN h"), "12304");
  EXPECT_NEAR(static_cast<double>(number("PFCOUNT h")), 50'000, 1000);
}

TEST_F(Collections, ADamagedHyperLogLogGetsAnAnswerOrItsError) {
  repeat("PFADD good {0}", 30);
  const std::string good = ask({"GET", "good"}).bytes;
  Random random(13);
  int refusals = 0;
  for (int round = 0; round < 500; ++round) {
    std::string damaged = good.substr(0, good.size() - random.below(3));
    damaged[4 + random.below(damaged.size() - 4)] = static_cast<char>(random.next());
    ask({"SET", "h", damaged});
    for (const char* command : {"PFADD h x y z", "PFCOUNT h good", "PFMERGE h good"}) {
      const std::string reply = run(command);
      ASSERT_THAT(reply, testing::MatchesRegex("[0-9]+|OK|-INVALIDOBJ.*|-WRONGTYPE Key is not.*"));
      refusals += reply[0] == '-' ? 1 : 0;
    }
  }
  EXPECT_GT(refusals, 500);
}

TEST_F(Collections, BigValuesAreCountedCopiedAndFreedInSlices) {
  fill_one_of_each(20'000);
  run("XGROUP CREATE stream g 0");
  run("XREADGROUP GROUP g c COUNT 5000 STREAMS stream >");
  run("HEXPIRE hash 100 FIELDS 1 field7");
  std::int64_t usage = 0;
  for (const std::string key : {"list", "hash", "set", "zset", "stream"})
    usage += std::stoll(ask({"MEMORY", "USAGE", key}).bytes);
  EXPECT_NEAR(static_cast<double>(usage), static_cast<double>(data_bytes()), 500);
  for (const std::string key : {"list", "hash", "set", "zset", "stream"}) ask({"COPY", key, key + "2"});

  runs_jobs = false;
  const std::size_t before = data_bytes();
  EXPECT_EQ(run("DEL list hash set zset stream"), "5");
  EXPECT_GT(data_bytes(), before - 1000);
  while (engine->cache.keyspace.lazy_free().pending()) {
    const std::size_t bytes = data_bytes();
    engine->cache.keyspace.lazy_free().step();
    ASSERT_LT(bytes - data_bytes(), 32 * kKiB);
  }

  runs_jobs = true;
  expect(R"(
    LINDEX list2 12345 -> "item12345"
    HTTL hash2 FIELDS 2 field7 field8 -> [100 -1]
    SISMEMBER set2 member19999 -> 1
    ZRANK zset2 member777 -> 777
    XPENDING stream2 g -> [5000 "1-10" "1-14999" [["c" "5000"]]]
    FLUSHALL -> OK
  )");
  EXPECT_EQ(data_bytes(), 0);
}

TEST_F(Collections, EvictingABigValueMakesRoomWithoutEvictingMore) {
  repeat("SADD big member{0}", 50'000);
  wait(100);
  fill("small", 20, 10);
  ASSERT_EQ(run(fmt::format("CONFIG SET maxmemory-policy allkeys-lru maxmemory-samples 64 maxmemory {}",
                            engine->cache.heap.used())),
            "OK");
  runs_jobs = false;
  EXPECT_EQ(fill("new", 2000, 100), 2000);
  EXPECT_EQ(info("evicted_keys"), "1");
}

TEST_F(Collections, CompactionClosesTheHolesThatBigValuesLeave) {
  for (int round = 0; round < 300; ++round)
    repeat(fmt::format("HSET h{{0}} field{} {}", round, std::string(100, 'v')), 200);
  repeat("DEL h{0}1 h{0}2 h{0}3 h{0}4 h{0}5 h{0}6 h{0}7 h{0}8", 20);
  run("MEMORY PURGE");
  EXPECT_LT(info_number("allocator_active"), engine->cache.heap.used() + 2 * kMiB);
  EXPECT_GT(info_number("compacted_spans"), 0);
  EXPECT_EQ(ask({"HVALS", "h190"}).strings(), std::vector(300, std::string(100, 'v')));
}

TEST_F(Collections, CompactionMovesTheListOfHashesWithTtlsToo) {
  const std::string name(30, 'h');
  ask({"HSETEX", name, "PX", "5000", "FIELDS", "1", "f", "v"});
  // Blocks of every small size come to lie beside that list's, and most of them go again.
  run(R"x(EVAL "for i = 1, 6000 do redis.call('XADD', i, '1-1', 'f', ('x'):rep(i % 40)) end" 0)x");
  run(R"x(EVAL "for i = 1, 6000 do if i < 4000 or i % 3 > 0 then redis.call('DEL', i) end end" 0)x");
  run("MEMORY PURGE");
  EXPECT_GT(info_number("compacted_spans"), 0);
  wait(6000);
  EXPECT_EQ(count_keys("h*"), 0);
}

TEST_F(Collections, ExtremeArgumentsLeaveOneReplyEachAndLeakNothing) {
  ASSERT_EQ(run("CONFIG SET maxmemory 8mb proto-max-bulk-len 1mb"), "OK");
  for (const char* group : {"string", "list", "hash", "set", "sorted-set", "stream", "bitmap", "hyperloglog", "geo"}) {
    CommandGenerator generator(14, group, "");
    generator.is_extreme = true;
    for (int i = 0; i < 2500; ++i) {
      const std::vector<std::string> request = generator.next();
      client.send_bytes("MULTI\r\n" + encode_request(request) + "EXEC\r\n");
      ASSERT_EQ(client.take_replies().size(), 3) << join(request, " ");
      ASSERT_EQ(client.take_bytes(), "") << join(request, " ");
    }
    run("DEL a b c");
    run("FLUSHALL");
    ASSERT_EQ(data_bytes(), 0) << group;
  }
}

TEST_F(Collections, FieldsExpireUnreadAndTakeTheirHashWithThem) {
  for (const char* limit : {"512", "0"}) {
    ask({"CONFIG", "SET", "hash-max-listpack-entries", limit});
    expect(R"(
      HSETEX h PX 1000 FIELDS 3 a 1 b 2 c 3 -> 1
      HPEXPIRE h 50 LT FIELDS 2 a x -> [1 -2]
      HINCRBY h a 1 -> 2
      HSET h c 4 -> 0
      HPTTL h FIELDS 3 a b c -> [50 1000 -1]
      RENAME h g -> OK
      wait 51
      HGET g a -> nil
      HGETEX g PX 10 FIELDS 1 c -> ["4"]
      wait 1100
      DBSIZE -> 0
    )");
    EXPECT_EQ(data_bytes(), 0);
  }
  EXPECT_EQ(info("expired_subkeys"), "6");
}

TEST_F(Collections, ManyFieldsDueAtOnceHoldUpNoOtherClient) {
  repeat("HSETEX h PX 10 FIELDS 1 field{0} v", 20'000);
  run("HSET h lasting v");
  clock.advance(20 * kMillisecond);
  clock.cost_of_a_look = 100 * kMicrosecond;
  client.wire().to_server = "HLEN h\r\n";
  Client* reader = engine->clients.find(client.id());
  engine->exchange.serve({&reader, 1});
  EXPECT_LT(engine->cache.keyspace.stats().expired_fields, 2000);
  settle();
  EXPECT_EQ(client.take(), "1");
}

}  // namespace
}  // namespace winnow::test
