#pragma once

#include <algorithm>

#include "support/engine_test.h"

namespace winnow::test {

// Uses the server as an application uses a cache.
class CacheTest : public EngineTest {
 protected:
  void configure(std::string_view settings) { ASSERT_EQ(run(fmt::format("CONFIG SET {}", settings)), "OK"); }
  void use_policy(std::string_view policy) { configure(fmt::format("maxmemory-policy {}", policy)); }
  void set_limit(std::size_t bytes) { configure(fmt::format("maxmemory {}", bytes)); }
  void limit_to_what_is_used() { set_limit(used()); }
  std::size_t used() const { return engine->cache.heap.used(); }

  void read_all(std::string_view prefix, int count) {
    std::string requests;
    for (int i = 0; i < count; ++i) requests += fmt::format("GET {}{}\r\n", prefix, i);
    client.send_bytes(requests);
    client.take_bytes();
  }

  // Reads the keys that `draw` numbers, stores those that are missing, and returns their share.
  double miss_ratio_of(int requests, const std::function<std::uint64_t()>& draw) {
    constexpr std::size_t kBatch = 25;
    double misses = 0;
    for (int sent = 0; sent < requests; sent += kBatch) {
      std::vector<std::string> read = {"MGET"};
      while (read.size() <= kBatch) read.push_back(fmt::format("k:{}", draw()));
      const Resp values = ask(read);
      std::vector<std::string> write = {"MSET"};
      for (std::size_t i = 0; i < kBatch; ++i) {
        if (!values.items[i].bytes.empty()) continue;
        write.insert(write.end(), {read[i + 1], std::string(100, 'v')});
        ++misses;
      }
      if (write.size() > 1) ask(write);
      wait(4);
    }
    return misses / requests;
  }
};

// A member of a reply that is a map, or an array that stands for one.
inline Resp member(const Resp& map, std::string_view name) {
  const auto at = static_cast<std::size_t>(std::ranges::find(map.items, name, &Resp::bytes) - map.items.begin());
  return map.items.at(at + 1);
}

}  // namespace winnow::test
