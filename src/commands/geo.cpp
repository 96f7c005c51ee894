// Storing places in sorted sets and reading them back.

#include "winnow/commands/geo.h"

#include "winnow/commands/families.h"
#include "winnow/commands/scores.h"

namespace winnow {
namespace {

Status geoadd(Call& call) {
  AddOptions options;
  Args args = call.args_from(2);
  while (true) {
    if (args.accept("NX")) options.only_new = true;
    else if (args.accept("XX")) options.only_existing = true;
    else if (args.accept("CH")) options.counts_changed = true;
    else break;
  }
  const Words triples = args.rest();
  args.require(!triples.empty() && triples.size() % 3 == 0 && !(options.only_new && options.only_existing),
               errors::kSyntax);
  std::vector<double> scores;
  for (; !args.done(); args.text()) {
    const geo::Point point = take_point(args);
    if (!args.failed()) scores.push_back(point.score());
  }
  if (Status parsed = args.finish(); !parsed) return parsed;
  return add_scored(call, options, triples.subspan(2), 3, scores);
}

constexpr Command kGeoAdd{
    .name = "geoadd",
    .arity = at_least(5),
    .flags = kGrowingWrite | Flag::Brief,
    .acl = Acl::Geo,
    .keys = key_at(1, Access::Update),
    .element = -1,
    .run = geoadd,
    .syntax = "key [NX|XX] [CH] (longitude latitude member)...",
    .summary = "Adds places to a sorted set.",
};

template <typename Write>
Status describe_places(Call& call, Done (Reply::*write_missing)(), Write write) {
  Result<SortedSetView> set = call.view<SortedSet>(call.arg(1));
  if (!set) return set.error();
  Reply reply = call.reply();
  reply.array(call.arg_count() - 2);
  for (const std::string_view member : call.args_from(2)) {
    const std::optional<double> score = set->score_of(member);
    score ? write(reply, geo::Point::of_score(*score)) : (reply.*write_missing)();
  }
  return {};
}

Status geopos(Call& call) { return describe_places(call, &Reply::null_array, write_point); }

Status geohash(Call& call) {
  return describe_places(call, &Reply::null, [](Reply reply, geo::Point point) { return reply.bulk(point.geohash()); });
}

constexpr Command kGeoPos{
    .name = "geopos",
    .arity = at_least(2),
    .flags = Flag::ReadOnly | Flag::Brief,
    .acl = Acl::Geo,
    .keys = key_at(1, Access::Read),
    .element = 2,
    .run = geopos,
    .syntax = "key [member...]",
    .summary = "Returns the longitude and latitude of places.",
};
constexpr Command kGeoHash = kGeoPos.sibling("geohash", geohash, "Returns the geohashes of places.");

Status geodist(Call& call) {
  Args args = call.args_from(4);
  const double unit = args.remaining() == 1 ? take_unit(args) : 1;
  if (Status parsed = args.finish(); !parsed) return parsed;
  Result<SortedSetView> set = call.view<SortedSet>(call.arg(1));
  if (!set) return set.error();
  const std::optional<double> from = set->score_of(call.arg(2));
  const std::optional<double> to = set->score_of(call.arg(3));
  if (!from || !to) return call.reply().null();
  return write_distance(call.reply(), geo::distance(geo::Point::of_score(*from), geo::Point::of_score(*to)) / unit);
}

constexpr Command kGeoDist{
    .name = "geodist",
    .arity = at_least(4),
    .flags = Flag::ReadOnly | Flag::Brief,
    .acl = Acl::Geo,
    .keys = key_at(1, Access::Read),
    .element = 2,
    .run = geodist,
    .syntax = "key member1 member2 [M|KM|FT|MI]",
    .summary = "Returns the distance between two places.",
};

}  // namespace

Family geo_commands() { return {"geo", {kGeoAdd, kGeoPos, kGeoHash, kGeoDist}}; }

}  // namespace winnow
