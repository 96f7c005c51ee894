// Sends the same seeded requests to Winnow and to the Redis 8.8 that WINNOW_REDIS names, and compares the replies
// and the keyspace events. WINNOW_SEED picks other requests.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "harness/connection.h"
#include "harness/process.h"
#include "support/command_generator.h"
#include "support/contents.h"
#include "winnow/base/numbers.h"
#include "winnow/base/text.h"

namespace winnow::test {
namespace {

using harness::Resp;

// Those that are random, that depend on the clock, or that Redis 8.8 lacks.
constexpr std::string_view kIncomparable =
    "spop srandmember hrandfield zrandmember randomkey scan hscan sscan zscan ttl pttl expiretime pexpiretime httl "
    "hpttl "
    "hexpiretime hpexpiretime object|freq object|idletime object|refcount object|encoding xinfo|consumers delifeq "
    "dump restore zrangebylex zrevrangebylex zremrangebylex";

bool is_one_of(std::string_view name, std::string_view names) {
  return std::ranges::count(split(names, ' '), name) > 0;
}

bool has_word(const Request& request, std::string_view word) { return std::ranges::count(request, word) > 0; }

// Whether the outcome depends on something that Redis leaves open.
bool is_unspecified(const Request& request) {
  const std::string& name = request[0];
  // Redis 8.8 answers these twice if the digest is malformed.
  if (name == "set") return has_word(request, "GET") && (has_word(request, "IFDEQ") || has_word(request, "IFDNE"));
  // With a TTL, Redis announces the deadline before the key.
  if (name == "msetex")
    return std::ranges::any_of(request, [](const std::string& word) { return is_one_of(word, "EX PX EXAT PXAT"); });
  if (name.starts_with("sort")) return has_word(request, "BY");
  if (name.starts_with("geo"))
    return has_word(request, "ANY") || (has_word(request, "COUNT") && has_word(request, "DESC"));
  return (name == "xadd" && has_word(request, "*")) || has_word(request, "~") || has_word(request, "BYLEX") ||
         name == "zlexcount" || (name == "xinfo" && has_word(request, "FULL"));
}

void sort_in_groups(Resp& reply, std::size_t group) {
  std::multiset<std::string> texts;
  for (std::size_t at = 0; at < reply.items.size(); at += group)
    texts.insert(reply.items[at].text() + reply.items[at + group - 1].text());
  reply.items.clear();
  for (const std::string& text : texts) reply.items.push_back({.marker = '+', .bytes = text});
}

// Redis sometimes prints a 17th digit that is not needed, and keeps a zero's sign in only one of its encodings.
void respell_numbers(Resp& reply) {
  const std::optional<double> number =
      reply.bytes.size() > 16 || reply.bytes == "-0" ? parse_double(reply.bytes) : std::nullopt;
  if (number && reply.marker != ':') reply.bytes = DoubleText(*number + 0.0).view();
  for (Resp& item : reply.items) respell_numbers(item);
}

void drop_what_may_differ(const Request& request, Resp& reply) {
  if (request[0].starts_with("geo") || request[0].starts_with('z') || request[0].starts_with("bz"))
    respell_numbers(reply);
  if (is_one_of(request[0], "smembers sinter sunion sdiff hkeys hvals keys")) sort_in_groups(reply, 1);
  const bool is_search = request[0].starts_with("geosearch") || request[0].starts_with("georadius");
  if (is_search && !has_word(request, "ASC") && !has_word(request, "DESC")) sort_in_groups(reply, 1);
  if (request[0] == "hgetall") sort_in_groups(reply, 2);
  if (request[0] == "xpending" && request.size() > 3) {
    for (Resp& entry : reply.items) entry.items[2] = {};
  }
  if (request[0] == "xinfo" && request[1] == "stream") {
    for (std::size_t at = reply.items.size(); at > 0; at -= 2) {
      const std::string& field = reply.items[at - 2].bytes;
      if (field.starts_with("radix") || field.starts_with("idmp") || field.find("ids-") == 1) {
        reply.items.erase(reply.items.begin() + static_cast<std::ptrdiff_t>(at - 2),
                          reply.items.begin() + static_cast<std::ptrdiff_t>(at));
      }
    }
  }
}

class Subject {
 public:
  Subject(const std::string& program, int protocol)
      : server_(program, {"--notify-keyspace-events", "KAn"}), client_(server_.port()), listener_(server_.port()) {
    listener_.queue({"PSUBSCRIBE", "*"});
    listener_.read_exactly();
    client_.queue({"HELLO", std::to_string(protocol)});
    client_.read_exactly();
  }

  // Inside a transaction, a blocking command does not block.
  std::string outcome_of(const Request& request) {
    const bool may_block = request[0].starts_with("bl") || request[0].starts_with("br") ||
                           request[0].starts_with("bz") || has_word(request, "BLOCK");
    if (may_block) client_.queue({"MULTI"});
    client_.queue(request);
    if (may_block) client_.queue({"EXEC"});
    client_.queue({"PUBLISH", "end", ""});
    for (int i = 0; i < (may_block ? 2 : 0); ++i) client_.read_exactly();
    Resp reply = client_.read_exactly();
    client_.read_exactly();
    drop_what_may_differ(request, reply);

    std::string outcome = reply.text();
    for (Resp event = listener_.read_exactly(); event.items[2].bytes != "end"; event = listener_.read_exactly()) {
      outcome += fmt::format(" <{} {}>", event.items[3].bytes,
                             event.items[2].bytes.substr(event.items[2].bytes.find(':') + 1));
    }
    return outcome;
  }

 private:
  harness::ServerProcess server_;
  harness::Connection client_;
  harness::Connection listener_;
};

class Differential : public testing::TestWithParam<std::tuple<const char*, int>> {};

TEST_P(Differential, WinnowAnswersAsRedisDoes) {
  const char* redis_program = std::getenv("WINNOW_REDIS");
  if (redis_program == nullptr) GTEST_SKIP() << "WINNOW_REDIS is not set";
  const auto [group, protocol] = GetParam();
  CommandGenerator generator(chosen_seed() * 2 + static_cast<unsigned>(protocol), group, kIncomparable);
  Subject winnow(harness::winnow_program(), protocol);
  Subject redis(redis_program, protocol);

  std::set<std::string> failed;
  for (int i = 0; i < 4000; ++i) {
    const Request request = generator.next();
    if (is_unspecified(request)) continue;
    const std::string ours = winnow.outcome_of(request);
    const std::string theirs = redis.outcome_of(request);
    if (ours == theirs) continue;
    // One report for each command, and a fresh start so that one difference causes no other.
    if (failed.insert(request[0]).second)
      ADD_FAILURE() << join(request, " ") << "\nWinnow: " << ours << "\nRedis:  " << theirs;
    for (Subject* subject : {&winnow, &redis}) subject->outcome_of({"FLUSHALL"});
  }
}

INSTANTIATE_TEST_SUITE_P(, Differential,
                         testing::Combine(testing::Values("string", "list", "hash", "set", "sorted-set", "stream",
                                                          "bitmap", "hyperloglog", "geo", "generic"),
                                          testing::Values(2, 3)),
                         [](const auto& given) {
                           std::string name =
                               fmt::format("{}Resp{}", std::get<0>(given.param), std::get<1>(given.param));
                           std::erase(name, '-');
                           return name;
                         });

}  // namespace
}  // namespace winnow::test
