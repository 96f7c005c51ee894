// Speed and memory of the types other than strings.

#include "bench/shape.h"

namespace winnow::bench {
namespace {

std::vector<Race> races_on(const Shape& shape) {
  const std::vector<std::string> hset = {"HSET", "KEY", "ELEMENT", kText};
  const std::vector<std::string> sadd = {"SADD", "KEY", "ELEMENT"};
  const std::vector<std::string> zadd = {"ZADD", "KEY", "SCORE", "ELEMENT"};
  const std::vector<std::string> rpush = {"RPUSH", "KEY", kText};
  const std::vector<std::string> xadd = {"XADD", "KEY", "MAXLEN", std::to_string(shape.elements), "*", "field", kText};
  const bool is_big = shape.keys == 1;
  return {
      shape.race("HGET", hset, {{"HGET", "KEY", "ELEMENT"}}),
      shape.race("HSET", hset, {hset}),
      is_big ? shape.race("HMGET, 4 fields", hset, {{"HMGET", "KEY", "ELEMENT", "ELEMENT", "ELEMENT", "ELEMENT"}})
             : shape.race("HGETALL", hset, {{"HGETALL", "KEY"}}),
      shape.race("SISMEMBER", sadd, {{"SISMEMBER", "KEY", "ELEMENT"}}),
      shape.race("SADD and SREM", sadd, {sadd, {"SREM", "KEY", "ELEMENT"}}),
      shape.race("ZSCORE", zadd, {{"ZSCORE", "KEY", "ELEMENT"}}),
      shape.race("ZADD", zadd, {zadd}),
      shape.race("ZINCRBY", zadd, {{"ZINCRBY", "KEY", "25", "ELEMENT"}}),
      shape.race("ZRANK", zadd, {{"ZRANK", "KEY", "ELEMENT"}}),
      shape.race("Top 100 with scores", zadd, {{"ZREVRANGE", "KEY", "0", "99", "WITHSCORES"}}),
      shape.race("RPUSH and LPOP", rpush, {rpush, {"LPOP", "KEY"}}),
      shape.race("LRANGE of the first 10", rpush, {{"LRANGE", "KEY", "0", "9"}}),
      shape.race("LINDEX", rpush, {{"LINDEX", "KEY", "INDEX"}}),
      shape.race("XADD with MAXLEN", xadd, {xadd}),
      shape.race("XREVRANGE of the last 10", xadd, {{"XREVRANGE", "KEY", "+", "-", "COUNT", "10"}}),
      shape.race("MULTI, HSET, EXPIRE, EXEC", hset, {{"MULTI"}, hset, {"EXPIRE", "KEY", "3600"}, {"EXEC"}}),
  };
}

struct Footprint {
  std::string_view name;
  Workload workload;
  std::size_t data_bytes;
};

}  // namespace

void measure_type_speed(const Options& options) {
  run_races(options, "100,000 collections of 10", races_on(kManySmall));
  run_races(options, "One collection of 1M", races_on(kOneBig));
  const std::string key(kKeyPattern);
  const auto fill_places = [](Contender& server) {
    store_all(server,
              {{{"GEOADD", "places", "1#.####", "4#.####", kElement}}, {{10}, {10'000}, {10}, {10'000}, in_order()}},
              kElements);
  };
  run_races(options, "Other types",
            {
                {"SETBIT", 16, {{{"SETBIT", "bits", "########", "1"}}, {{90'000'000, 10'000'000}}}},
                {"PFADD", 16, {{{"PFADD", key, kElement}}, {{100}, {1000 * kElements}}}},
                {"GEOSEARCH within 5 km",
                 16,
                 {{{"GEOSEARCH", "places", "FROMLONLAT", "1#.##", "4#.##", "BYRADIUS", "5", "km", "ASC"}},
                  {{10}, {100}, {10}, {100}}},
                 fill_places},
            });
}

void measure_type_overhead(const Options& options) {
  const std::string value(16, 'v');
  const std::size_t element = kElement.size();
  const std::vector<Footprint> footprints = {
      {"Hash of 3 fields",
       {{{"HSET", std::string(kKeyPattern), "name", value, "mail", value, "city", value}}, {in_order()}},
       kKeyPattern.size() + 3 * (4 + value.size())},
      {"Field of a big hash", {{{"HSET", "big", kElement, value}}, {in_order()}}, element + value.size()},
      {"Member of a big set", {{{"SADD", "big", kElement}}, {in_order()}}, element},
      {"Member of a big sorted set",
       {{{"ZADD", "big", "#######.###", kElement}}, {{10'000'000}, {1000}, in_order()}},
       element + sizeof(double)},
  };
  print_heading("Bytes an item", {"Winnow", "Redis", "Valkey", "Ratio", "Worst ratio"});
  std::vector<double> ratios;
  for (const Footprint& footprint : footprints)
    compare_overheads(options, std::string(footprint.name), footprint.workload, footprint.data_bytes, ratios);
  print_overhead_summary(ratios);
}

}  // namespace winnow::bench
