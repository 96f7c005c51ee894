#include "support/mixed_commands.h"

#include <algorithm>

namespace winnow::test {

MixedCommands::MixedCommands(std::uint64_t seed, std::string_view excluded_names) : random_(seed) {
  for (const char* group :
       {"string", "list", "hash", "set", "sorted-set", "stream", "stream", "bitmap", "hyperloglog", "geo"})
    generators_.emplace_back(random_.next(), group, excluded_names);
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

std::vector<Request> MixedCommands::next() {
  const std::size_t family = random_.below(generators_.size());
  std::vector<Request> requests = {{"SELECT", std::to_string(family)}};
  Request request = random_.one_in(50) ? rarity() : generators_[family].next();
  const bool may_block = request[0].starts_with("bl") || request[0].starts_with("br") || request[0].starts_with("bz") ||
                         std::ranges::count(request, "BLOCK") > 0;

  if (random_.one_in(8)) {
    request.insert(request.begin(), {"EVAL", "return redis.pcall(unpack(ARGV))", "0"});
    requests.push_back(request);
  } else if (may_block || random_.one_in(8)) {
    requests.insert(requests.end(), {{"MULTI"}, request, generators_[family].next(), {"EXEC"}});
  } else {
    requests.push_back(request);
  }
  return requests;
}

}  // namespace winnow::test
