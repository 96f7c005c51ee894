#pragma once

#include "bench/bench.h"

namespace winnow::bench {

inline constexpr std::uint64_t kElements = 1'000'000;

inline const std::string kElement = "mem:############";
inline const std::string kText(32, 'v');

inline void store_all(const Contender& server, Workload workload, std::uint64_t count) {
  Load(server.port(), 4, 32).run(workload, count);
}

// Collections of one size.
struct Shape {
  std::uint64_t keys;
  std::uint64_t elements;

  // In a command, "KEY", "ELEMENT", "SCORE" and "INDEX" stand for random ones.
  Workload workload(Workload::Commands commands, bool fills = false) const {
    std::vector<Numbers> numbers;
    for (auto& words : commands) {
      for (std::string& word : words) {
        if (word == "KEY") numbers.push_back(fills ? in_order(0, elements) : Numbers{keys});
        else if (word == "ELEMENT") numbers.push_back({elements, 0, fills ? 1U : 0U});
        else if (word == "SCORE") numbers.push_back({900'000, 100'000});
        else if (word == "INDEX") numbers.push_back(keys == 1 ? Numbers{900'000, 100'000} : Numbers{elements});
        else continue;
        word = word == "KEY"                 ? std::string(kKeyPattern)
               : word == "ELEMENT"           ? kElement
               : word == "INDEX" && keys > 1 ? "#"
                                             : "######";
      }
    }
    return {commands, numbers};
  }

  Race race(const std::string& name, const std::vector<std::string>& filler, const Workload::Commands& commands) const {
    return {name, 16, workload(commands),
            [filling = workload({filler}, true), count = keys * elements](Contender& server) {
              store_all(server, filling, count);
            }};
  }
};

inline constexpr Shape kManySmall{kElements / 10, 10};
inline constexpr Shape kOneBig{1, kElements};

}  // namespace winnow::bench
