// Compares with Redis 8.8 the commands that act on a connection or the server, whose effect shows over several
// requests.

#include <set>

#include "support/remote.h"
#include "winnow/base/text.h"

namespace winnow::test {
namespace {

// In a request, "a/b" is either word and "a?" may be left out.
struct Repertoire {
  std::string name;
  std::vector<std::string_view> requests;
};

void PrintTo(const Repertoire& repertoire, std::ostream* out) { *out << repertoire.name; }  // NOLINT

const std::vector<Repertoire> kRepertoires = {
    {"Transactions",
     {"MULTI", "MULTI", "EXEC", "EXEC junk?", "DISCARD", "WATCH a/b b?", "UNWATCH", "SET a/b 1/x", "INCR a/b",
      "DEL a/b", "GET a? junk?", "RPUSH b x", "ZADD c 1.5 m", "ZRANGE c 0 -1 WITHSCORES", "FLUSHDB", "SELECT 0/1",
      "junk", "SWAPDB 0 1"}},
    {"PubSub",
     {"SUBSCRIBE a/b b?", "UNSUBSCRIBE a/b", "PSUBSCRIBE a*", "PUNSUBSCRIBE a*?", "SSUBSCRIBE a", "SUNSUBSCRIBE a?",
      "PUBLISH a/b/ab m", "SPUBLISH a/b m", "PUBSUB NUMSUB/SHARDNUMSUB a? b?", "PUBSUB NUMPAT/junk",
      "PUBSUB CHANNELS/SHARDCHANNELS a*", "PING x?", "GET a"}},
    {"Connection",
     {"PING x? y?", "ECHO x?", "SELECT 0/15/16/-1/x", "CLIENT SETNAME x/y", "CLIENT GETNAME/GETREDIR/TRACKINGINFO/junk",
      "CLIENT SETINFO LIB-NAME/LIB-VER/junk x", "CLIENT NO-EVICT/NO-TOUCH ON/OFF/junk", "CLIENT CACHING YES/NO",
      "CLIENT TRACKING ON/ON/OFF BCAST/OPTIN/OPTOUT? NOLOOP?", "CLIENT TRACKING ON BCAST? PREFIX a/ab",
      "CLIENT TRACKING ON REDIRECT 999999", "CLIENT UNBLOCK 999999/x", "CLIENT KILL ID/TYPE/USER 999999/0",
      "CLIENT PAUSE x/-1", "CLIENT UNPAUSE", "AUTH default? x", "HELLO 4/x", "GET a", "CLIENT REPLY ON/junk"}},
    {"Server",
     {"DBSIZE",
      "SET a 1",
      "FLUSHDB/FLUSHALL ASYNC/SYNC/junk?",
      "SWAPDB 0/1/x 1/99",
      "CONFIG GET maxmemory-samples/junk",
      "CONFIG SET maxmemory-samples/junk 5/7/0/x",
      "CONFIG SET notify-keyspace-events Egx/Kl",
      "CONFIG GET notify-keyspace-events",
      "CONFIG REWRITE/RESETSTAT/junk",
      "SLOWLOG GET -2/0",
      "LATENCY LATEST/RESET",
      "LATENCY HISTORY x",
      "MEMORY USAGE none",
      "COMMAND GETKEYS GET/MSET/PING/junk a? b?",
      "ACL WHOAMI/USERS/LIST/LOAD",
      "ACL SETUSER u on/off/reset? ~a*/%R~b/&c/>p/nopass? +get/-@all/+@list/+config|get/+junk?",
      "ACL GETUSER/DELUSER u",
      "ACL DRYRUN u GET/LLEN a/b",
      "ACL CAT junk",
      "WAIT 0 0/-1",
      "CLUSTER INFO/SLOTS/junk",
      "READONLY",
      "FAILOVER ABORT?",
      "REPLICAOF NO ONE"}},
    {"Scripting",
     {"EVAL return(redis.pcall(unpack(ARGV))) 0 GET/INCR/HGETALL/SMEMBERS/SUBSCRIBE/junk a/h/s?", "SET a 1/x",
      "HSET h f v", "SADD s m",
      "EVAL/EVAL_RO redis.setresp(3)return(redis.call(unpack(ARGV))) 0 GET/HGETALL/SMEMBERS h/s/none",
      "EVAL return{KEYS,ARGV} 0/1/3/-1/x a? b?", "EVAL return(1.5)/return(true)/return(false) 0",
      "EVAL return{ok='x'}/return{err='x'}/return{double=1.5}/return{map={a=1}} 0",
      "EVAL_RO return(redis.pcall('SET','a',1)) 0", "SCRIPT LOAD return(1)", "SCRIPT FLUSH/KILL/junk",
      "SCRIPT EXISTS 930269f31393d0be681588b6ab08dccee7d6bb67", "EVALSHA 930269f31393d0be681588b6ab08dccee7d6bb67/x 0",
      "FUNCTION LOAD REPLACE? LIBRARY/junk", "FCALL/FCALL_RO f/junk 0/1 a?", "FUNCTION LIST WITHCODE?",
      "FUNCTION DELETE l", "FUNCTION FLUSH/KILL/STATS"}},
};

Request draw_request(const Repertoire& repertoire, Random& random) {
  Request request;
  for (std::string_view word : split(repertoire.requests[random.below(repertoire.requests.size())], ' ')) {
    if (word.ends_with('?') && random.one_in(2)) continue;
    const std::vector<std::string_view> choices = split(word.substr(0, word.find('?')), '/');
    const std::string_view chosen = choices[random.below(choices.size())];
    request.emplace_back(chosen == "LIBRARY" ? "#!lua name=l\nredis.register_function('f', function(k) return k end)"
                                             : chosen);
  }
  return request;
}

// All that the server says, from a fresh connection's state and back.
std::string transcript_of(Remote& server, const std::vector<Request>& requests, int protocol) {
  server.ask({"HELLO", std::to_string(protocol)});
  for (const Request& request : requests) server.client.queue(request);
  server.client.queue({"RESET"});
  std::string transcript;
  for (std::string reply; reply != "RESET"; transcript += reply + '\n') reply = server.read().text();
  return transcript;
}

class DifferentialModes : public testing::TestWithParam<std::tuple<Repertoire, int>> {};

TEST_P(DifferentialModes, WinnowAnswersAsRedisDoes) {
  if (program_named_by("WINNOW_REDIS").empty()) GTEST_SKIP() << "WINNOW_REDIS is not set";
  const auto& [repertoire, protocol] = GetParam();
  Remote winnow(harness::winnow_program());
  Remote redis(program_named_by("WINNOW_REDIS"));
  Random random(chosen_seed() * 2 + static_cast<unsigned>(protocol));
  for (int episode = 0; episode < 300; ++episode) {
    std::vector<Request> requests;
    std::string shown;
    while (requests.size() < 8) shown += quote_words(requests.emplace_back(draw_request(repertoire, random))) + '\n';
    ASSERT_EQ(transcript_of(winnow, requests, protocol), transcript_of(redis, requests, protocol)) << shown;
  }
}

INSTANTIATE_TEST_SUITE_P(, DifferentialModes, testing::Combine(testing::ValuesIn(kRepertoires), testing::Values(2, 3)),
                         [](const auto& given) {
                           return fmt::format("{}Resp{}", std::get<0>(given.param).name, std::get<1>(given.param));
                         });

}  // namespace
}  // namespace winnow::test
