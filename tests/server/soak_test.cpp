// Everything at once, under a memory limit. WINNOW_SOAK_MINUTES makes it long, with 10,000 connections.

#include <gmock/gmock.h>

#include <csignal>
#include <deque>

#include "support/remote.h"
#include "winnow/base/bytes.h"
#include "winnow/base/text.h"

namespace winnow::test {
namespace {

class Soak : public testing::Test {
 protected:
  void gather_crowd() {
    std::signal(SIGPIPE, SIG_IGN);
    harness::allow_many_files();
    while (crowd_.size() < (minutes > 0 ? 10'000 : 100)) crowd_.push_back(connect());
  }

  void run_round() {
    primary.run_some(commands_, 100);
    write_cache_traffic();
    for (int i = 0; i < 20; ++i) ASSERT_EQ(crowd_[random_.below(crowd_.size())].run({"PING"}).text, "PONG");
    misbehave();
    if (++rounds % 5 == 0) primary.ask({rounds % 10 == 0 ? "BGSAVE" : "BGREWRITEAOF"});
    if (rounds % 13 == 0) primary.ask({"CLIENT", "KILL", "TYPE", "replica"});
  }

  void dismiss_clients() {
    crowd_.clear();
    stalled_.clear();
    primary.await("connected_clients", "2");
  }

  static int minutes_wanted() {
    const char* text = std::getenv("WINNOW_SOAK_MINUTES");
    return text == nullptr ? 0 : std::stoi(text);
  }

  const int minutes = minutes_wanted();
  const std::size_t limit = (minutes > 0 ? 64 : 2) * kMiB;
  int rounds = 0;
  Remote primary{harness::winnow_program(),
                 {"--maxmemory", std::to_string(limit), "--maxmemory-policy", "allkeys-adaptive", "--appendonly", "yes",
                  "--maxclients", "11000", "--maxmemory-clients", "32mb"}};
  Remote replica{harness::winnow_program(), {"--replicaof", "127.0.0.1", primary.port()}};

 private:
  harness::Connection connect() const { return harness::Connection(primary.process.port()); }

  // The sizes drift, and a key with a TTL is gone within a second.
  void write_cache_traffic() {
    constexpr int kRequests = 600;
    const std::uint64_t longest = std::uint64_t{100} << (rounds / (minutes > 0 ? 200 : 4) % 7);
    writer_.queue({"SELECT", "13"});
    for (int i = 0; i < kRequests; ++i) {
      const std::string key = std::to_string(random_.below(1 + random_.below(limit / 100)));
      const std::string value(random_.below(longest), 'v');
      const std::string part = std::to_string(random_.below(50'000));
      const std::string big = std::to_string(random_.below(3));
      const std::array<Request, 10> choices = {{{"SET", key, value},
                                                {"SET", key, value},
                                                {"SET", key, value, "PX", std::to_string(1 + random_.below(1000))},
                                                {"GET", key},
                                                {"HSETEX", "h" + key, "PX", "900", "FIELDS", "1", part, value},
                                                {"HSET", "hash" + big, part, key},
                                                {"RPUSH", "l" + key, value},
                                                {"ZADD", "zset" + big, key, part},
                                                {"SADD", "set" + big, part},
                                                {"XADD", "stream" + big, "MAXLEN", "~", "500", "*", key, value}}};
      writer_.queue(choices[random_.below(choices.size())]);
    }
    for (int i = 0; i <= kRequests; ++i) {
      const harness::Answer reply = writer_.read();
      ASSERT_THAT(reply.kind, testing::Not(testing::AnyOf(harness::Answer::Kind::Error, harness::Answer::Kind::Closed)))
          << reply.text << primary.process.output();
    }
  }

  void misbehave() {
    std::string garbage;
    while (garbage.size() < 200)
      garbage +=
          random_.one_in(4) ? std::string("\r\n*$").substr(random_.below(4)) : std::string(bytes_of(random_.next()));
    std::string unread = "SELECT 13\r\n";
    for (int i = 0; i < 50; ++i) unread += "XRANGE stream0 - +\r\n";
    const std::array<std::string, 7> openings = {garbage,
                                                 unread,
                                                 "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$100000\r\nhalf",
                                                 "WATCH a\r\nMULTI\r\nSET a never\r\n",
                                                 "BLPOP nothing 0\r\n",
                                                 "HELLO 3\r\nCLIENT TRACKING ON BCAST\r\nPSUBSCRIBE *\r\n",
                                                 "MONITOR\r\n"};
    for (const bool stalls : {false, true}) {
      harness::Connection client = connect();
      client.queue_bytes(openings[random_.below(openings.size())]);
      client.flush();
      if (stalls) stalled_.push_back(std::move(client));
    }
    if (stalled_.size() > 20) stalled_.pop_front();
  }

  Random random_{chosen_seed()};
  MixedCommands commands_{chosen_seed()};
  harness::Connection writer_ = connect();
  std::vector<harness::Connection> crowd_;
  std::deque<harness::Connection> stalled_;
};

TEST_F(Soak, EndsWithAnEqualReplicaAndNothingLeftOver) {
  replica.await("master_link_status", "up");
  const std::string used_at_start = primary.info("used_memory");
  const std::string clients_at_start = primary.info("mem_clients_normal");
  gather_crowd();
  // On a slow machine, expiry frees more in each round, and memory fills later.
  while (rounds < 20 || (rounds < 100 && primary.info("evicted_keys") == "0")) ASSERT_NO_FATAL_FAILURE(run_round());

  // The least of each minute leaves out the buffers of stalled clients, which come and go.
  std::vector<std::size_t> resident;
  for (const SystemClock clock; std::ssize(resident) < minutes;) {
    std::size_t& least = resident.emplace_back(~std::size_t{0});
    for (const Nanos end = clock.steady() + 60 * kSecond; clock.steady() < end;) {
      ASSERT_NO_FATAL_FAILURE(run_round());
      least = std::min(least, primary.process.resident_bytes());
    }
    fmt::print("Minute {}: {} rounds, at least {} MB resident\n", resident.size(), rounds, least / kMiB);
    std::fflush(stdout);
  }
  if (minutes >= 6) {
    const auto third = std::ssize(resident) / 3;
    EXPECT_LE(*std::max_element(resident.end() - third, resident.end()),
              *std::max_element(resident.begin() + third, resident.end() - third) + limit / 10);
  }
  for (const char* count : {"evicted_keys", "expired_keys", "rdb_saves", "aof_rewrites"})
    EXPECT_GT(std::stoll(primary.info(count)), 0) << count;

  dismiss_clients();
  harness::sleep_for(1200 * kMillisecond);
  primary.ask({"SET", "last", "write"});
  ASSERT_EQ(primary.ask({"WAIT", "1", "0"}).text(), "1");
  EXPECT_EQ(first_difference(replica.contents(), primary.contents()), "");

  primary.ask({"FLUSHALL"});
  primary.await("used_memory", used_at_start);
  primary.await("mem_clients_normal", clients_at_start);
}

}  // namespace
}  // namespace winnow::test
