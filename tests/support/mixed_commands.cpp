#include "support/mixed_commands.h"

#include <algorithm>

namespace winnow::test {

namespace {

bool has_exact_word(const Request& request, std::string_view word) { return std::ranges::count(request, word) > 0; }

bool is_left_open_by_peers(const Request& request) {
  const std::string& name = request[0];
  // They pass on no second delivery of an entry.
  if (name == "xreadgroup") {
    const auto words = std::ranges::distance(std::ranges::find(request, "STREAMS"), request.end()) - 1;
    return std::ranges::count(request, ">") * 2 != words;
  }
  // Valkey takes any word for FIELDS and any count of entries read. Redis answers twice to a bad digest with GET.
  return (name == "hgetdel" && !has_exact_word(request, "FIELDS")) || has_exact_word(request, "ENTRIESREAD") ||
         (name == "set" && has_exact_word(request, "GET") &&
          (has_exact_word(request, "IFDEQ") || has_exact_word(request, "IFDNE"))) ||
         name.ends_with("bylex") || has_exact_word(request, "BYLEX") ||
         (name == "sort" && has_exact_word(request, "BY")) ||
         (name.starts_with("geo") && has_exact_word(request, "COUNT"));
}

}  // namespace

MixedCommands::MixedCommands(std::uint64_t seed, Company company) : random_(seed), company_(company) {
  for (const char* group :
       {"string", "list", "hash", "set", "sorted-set", "stream", "stream", "bitmap", "hyperloglog", "geo"})
    generators_.emplace_back(random_.next(), group, "");
}

Request MixedCommands::rarity() {
  const std::string database = std::to_string(10 + random_.below(3));
  const std::string library = fmt::format("lib{}", random_.below(3));
  const std::vector<Request> choices = {
      {"SWAPDB", "10", database},
      {"MOVE", "b", database},
      {"COPY", "a", "a", "DB", database, "REPLACE"},
      {"FLUSHDB", "ASYNC"},
      {"XADD", "c", "MAXLEN", "~", "3", "*", "field", "value"},
      {"EVAL", "local v = redis.call('DUMP', 'a') return v and redis.call('RESTORE', 'c', 7000000, v, 'REPLACE')", "0"},
      {"FUNCTION", "LOAD", "REPLACE",
       fmt::format("#!lua name={0}\nredis.register_function('{0}', function() return {1} end)", library,
                   random_.below(9))},
      {"FUNCTION", "DELETE", library},
  };
  return choices[random_.below(choices.size())];
}

Request MixedCommands::draw(std::size_t family, std::vector<Request>& before) {
  Request request = random_.one_in(50) ? rarity() : generators_[family].next();
  if (company_ == Company::OnlyWinnow) return request;
  while (is_left_open_by_peers(request)) request = generators_[family].next();
  // A claim or a read that takes nothing makes a consumer, and the peers do not pass that on.
  if ((request[0].ends_with("claim") || request[0] == "xreadgroup") && request.size() > 3) {
    for (const char* key : {"a", "b", "c"}) before.push_back({"XGROUP", "CREATECONSUMER", key, request[2], request[3]});
  }
  return request;
}

std::vector<Request> MixedCommands::next() {
  const std::size_t family = random_.below(generators_.size());
  std::vector<Request> requests = {{"SELECT", std::to_string(family)}};
  Request request = draw(family, requests);
  const bool may_block = request[0].starts_with("bl") || request[0].starts_with("br") || request[0].starts_with("bz") ||
                         has_exact_word(request, "BLOCK");

  if (random_.one_in(8)) {
    request.insert(request.begin(), {"EVAL", "return redis.pcall(unpack(ARGV))", "0"});
    requests.push_back(request);
  } else if (may_block || random_.one_in(8)) {
    requests.insert(requests.end(), {{"MULTI"}, request});
    request = draw(family, requests);
    requests.insert(requests.end(), {request, {"EXEC"}});
  } else {
    requests.push_back(request);
  }
  return requests;
}

}  // namespace winnow::test
