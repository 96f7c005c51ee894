#include "support/contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "winnow/base/text.h"

namespace winnow::test {
namespace {

std::string describe_hash(const Asker& ask, const std::string& key) {
  const std::vector<std::string> pairs = ask({"HGETALL", key}).strings();
  Request deadlines = {"HPEXPIRETIME", key, "FIELDS", std::to_string(pairs.size() / 2)};
  for (std::size_t at = 0; at < pairs.size(); at += 2) deadlines.push_back(pairs[at]);
  // A server before Redis 7.4 answers with an error.
  std::vector<std::string> times = ask(deadlines).strings();
  times.resize(pairs.size() / 2, "-1");

  std::set<std::string> fields;
  for (std::size_t at = 0; at < pairs.size(); at += 2)
    fields.insert(quote_words(std::array{pairs[at], pairs[at + 1], times[at / 2]}));
  return join(fields, ", ");
}

std::string describe_stream(const Asker& ask, const std::string& key, ConsumerTimes times) {
  const harness::Resp full = ask({"XINFO", "STREAM", key, "FULL", "COUNT", "0"});
  std::vector<std::string> parts;
  const auto add = [&](const harness::Resp& owner, std::initializer_list<const char*> names) {
    for (const char* name : names) parts.push_back(fmt::format("{}={}", name, owner.field(name).text()));
  };
  add(full, {"entries", "last-generated-id", "max-deleted-entry-id", "entries-added"});
  for (const harness::Resp& group : full.field("groups").items) {
    add(group, {"name", "last-delivered-id", "entries-read", "pending"});
    for (const harness::Resp& consumer : group.field("consumers").items) {
      add(consumer, {"name", "pending"});
      if (times == ConsumerTimes::Included) add(consumer, {"seen-time", "active-time"});
    }
  }
  return join(parts, " ");
}

}  // namespace

std::string describe_value(const Asker& ask, const std::string& key, ConsumerTimes times) {
  const std::string type = ask({"TYPE", key}).bytes;
  if (type == "list") return "list " + ask({"LRANGE", key, "0", "-1"}).text();
  if (type == "zset") return "zset " + ask({"ZRANGE", key, "0", "-1", "WITHSCORES"}).text();
  if (type == "hash") return "hash " + describe_hash(ask, key);
  if (type == "stream") return "stream " + describe_stream(ask, key, times);
  if (type == "set") {
    std::vector<std::string> members = ask({"SMEMBERS", key}).strings();
    std::ranges::sort(members);
    return "set " + quote_words(members);
  }
  return type == "none" ? "" : "string " + quote_word(ask({"GET", key}).bytes);
}

Contents describe_contents(const Asker& ask, ConsumerTimes times) {
  constexpr int kDatabases = 16;
  Contents contents;
  for (int database = kDatabases - 1; database >= 0; --database) {
    ask({"SELECT", std::to_string(database)});
    for (const std::string& key : ask({"KEYS", "*"}).strings()) {
      // A hash may have nothing but overdue fields.
      if (const std::string value = describe_value(ask, key, times); !value.empty())
        contents[fmt::format("{} {}", database, quote_word(key))] = ask({"PEXPIRETIME", key}).text() + " " + value;
    }
  }
  std::set<std::string> sources;
  for (const harness::Resp& library : ask({"FUNCTION", "LIST", "WITHCODE"}).items)
    sources.insert(library.field("library_code").bytes);
  if (!sources.empty()) contents["functions"] = quote_words(sources);
  return contents;
}

std::string first_difference(const Contents& actual, const Contents& wanted) {
  const auto [ours, theirs] = std::ranges::mismatch(actual, wanted);
  if (ours == actual.end() && theirs == wanted.end()) return "";
  if (theirs == wanted.end() || (ours != actual.end() && ours->first < theirs->first)) return "extra: " + ours->first;
  if (ours == actual.end() || ours->first != theirs->first) return "missing: " + theirs->first;

  constexpr std::ptrdiff_t kContext = 120;
  const std::ptrdiff_t same = std::ranges::mismatch(ours->second, theirs->second).in1 - ours->second.begin();
  const auto from = static_cast<std::size_t>(std::max<std::ptrdiff_t>(same - kContext, 0));
  return fmt::format("{}\n    is {}\nwanted {}", ours->first, ours->second.substr(from, 2 * kContext),
                     theirs->second.substr(from, 2 * kContext));
}

}  // namespace winnow::test
