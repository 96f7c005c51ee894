// Finding the places in a circle or a box.

#include "winnow/commands/collections.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/commands/geo.h"
#include "winnow/values/sorted_set.h"

namespace winnow {
namespace {

// The older commands give the centre and radius by position, and the newer ones by options.
enum class SearchForm : std::uint8_t { AroundPoint, AroundMember, Search, SearchAndStore };

class GeoQuery {
 public:
  GeoQuery(Call& call, const SortedSetView& set, SearchForm form) : call_(call), set_(set), form_(form) {}

  Status parse() {
    Args args = call_.args_from(form_ == SearchForm::SearchAndStore ? 3 : 2);
    if (form_ == SearchForm::SearchAndStore) destination_ = call_.arg(1);
    if (!has_named_options()) {
      take_centre(args, form_ == SearchForm::AroundMember);
      // Redis looks no further at a search around a member of nothing.
      const bool is_moot = form_ == SearchForm::AroundMember && set_.size() == 0;
      is_moot ? void(args.take(2)) : take_shape(args, false);
    }
    while (!args.done()) args.require(accept_output_option(args) || accept_place_option(args), errors::kSyntax);

    if (destination_ && with_distance_ + with_hash_ + with_point_ > 0) {
      args.fail(fail("ERR {} is not compatible with WITHDIST, WITHHASH and WITHCOORD options",
                     has_named_options() ? "GEOSEARCHSTORE" : "STORE option in GEORADIUS"));
    }
    if (!from_member_)
      args.fail(fail("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for {}", call_.arg(0)));
    if (unit_ == 0 && has_named_options())
      args.fail(fail("ERR exactly one of BYRADIUS and BYBOX can be specified for {}", call_.arg(0)));
    args.require(!takes_any_ || count_, {"ERR the ANY argument requires COUNT argument"});
    if (count_ && !takes_any_ && !order_) order_ = Direction::Forwards;
    return args.finish();
  }

  Status answer() {
    const std::vector<Match> matches = find();
    if (destination_) return store(matches);
    Reply reply = call_.reply();
    const int extras = with_distance_ + with_hash_ + with_point_;
    reply.array(matches.size());
    for (const auto& [place, distance, arrival] : matches) {
      if (extras > 0) reply.array(static_cast<std::size_t>(extras) + 1);
      reply.bulk(place.member);
      if (with_distance_) write_distance(reply, distance);
      if (with_hash_) reply.integer(static_cast<std::int64_t>(place.score));
      if (with_point_) write_point(reply, geo::Point::of_score(place.score));
    }
    return {};
  }

 private:
  struct Match {
    Scored place;
    double distance;
    std::size_t arrival;
  };

  bool has_named_options() const { return form_ >= SearchForm::Search; }

  void take_centre(Args& args, bool from_member) {
    from_member_ = from_member;
    if (!from_member) {
      area_.centre = take_point(args);
      return;
    }
    const std::optional<double> score = set_.score_of(args.text());
    args.require(score || set_.size() == 0, {"ERR could not decode requested zset member"});
    area_.centre = geo::Point::of_score(score.value_or(0));
  }

  void take_shape(Args& args, bool is_box) {
    const double width = args.real({is_box ? "ERR need numeric width" : "ERR need numeric radius"});
    const double height = is_box ? args.real({"ERR need numeric height"}) : width;
    args.require(width >= 0 && height >= 0,
                 {is_box ? "ERR height or width cannot be negative" : "ERR radius cannot be negative"});
    unit_ = take_unit(args);
    area_ = {area_.centre, is_box, width * unit_ / (is_box ? 2 : 1), height * unit_ / (is_box ? 2 : 1)};
  }

  bool accept_output_option(Args& args) {
    const bool names_destination = !has_named_options() && has(call_.command().flags, Flag::Write);
    if (args.accept("WITHDIST")) {
      with_distance_ = true;
    } else if (args.accept("WITHHASH")) {
      with_hash_ = true;
    } else if (args.accept("WITHCOORD")) {
      with_point_ = true;
    } else if (args.accept("ANY")) {
      takes_any_ = true;
    } else if (const bool ascends = args.accept("ASC"); ascends || args.accept("DESC")) {
      order_ = ascends ? Direction::Forwards : Direction::Backwards;
    } else if (args.accept("COUNT", 1)) {
      const std::int64_t count = args.integer();
      args.require(count > 0, {"ERR COUNT must be > 0"});
      count_ = count;
    } else if (form_ == SearchForm::SearchAndStore && args.accept("STOREDIST")) {
      stores_distance_ = true;
    } else if (const bool plain = names_destination && args.accept("STORE", 1);
               plain || (names_destination && args.accept("STOREDIST", 1))) {
      destination_ = args.text();
      stores_distance_ = !plain;
    } else {
      return false;
    }
    return true;
  }

  bool accept_place_option(Args& args) {
    if (!has_named_options()) return false;
    if (from_member_.value_or(true) && args.accept("FROMMEMBER", 1)) take_centre(args, true);
    else if (!from_member_.value_or(false) && args.accept("FROMLONLAT", 2)) take_centre(args, false);
    else if (!area_.is_box && args.accept("BYRADIUS", 2)) take_shape(args, false);
    else if ((unit_ == 0 || area_.is_box) && args.accept("BYBOX", 3)) take_shape(args, true);
    else return false;
    return true;
  }

  std::vector<Match> find() const {
    std::vector<Match> matches;
    const auto wants_more = [&] { return !takes_any_ || matches.size() < *count_; };
    for (const auto [first, past] : area_.cover()) {
      if (!wants_more()) break;
      const std::size_t rank = set_.count_below(first, false);
      set_.visit_while({rank, set_.size() - rank}, Direction::Forwards, [&, end = past](const Scored& place) {
        if (place.score >= end) return false;
        const geo::Point point = geo::Point::of_score(place.score);
        if (area_.contains(point))
          matches.push_back({place, geo::distance(area_.centre, point) / unit_, matches.size()});
        return wants_more();
      });
    }
    const std::size_t kept = std::min(matches.size(), count_.value_or(matches.size()));
    const auto standing = [sign = order_ == Direction::Backwards ? -1 : 1](const Match& match) {
      return std::pair(sign * match.distance, match.arrival);
    };
    if (order_) std::ranges::nth_element(matches, matches.begin() + static_cast<std::ptrdiff_t>(kept), {}, standing);
    matches.resize(kept);
    if (order_) std::ranges::sort(matches, {}, standing);
    return matches;
  }

  Status store(const std::vector<Match>& matches) {
    DetachedValue result(call_.keyspace().context());
    SortedSet set = result.edit<SortedSet>();
    std::vector<std::string> pairs;
    // Which members ANY finds differs between servers.
    const bool is_restated = takes_any_ && is_journaled(call_);
    for (const Match& match : matches) {
      const Scored item{match.place.member, stores_distance_ ? match.distance : match.place.score};
      set.insert(item);
      if (is_restated)
        pairs.insert(pairs.end(), {std::string(DoubleText(item.score).view()), std::string(item.member)});
    }
    Status stored = store_result(call_, *destination_, result, matches.size(),
                                 {has_named_options() ? "geosearchstore" : "georadiusstore", 'z'});
    if (is_restated) {
      restate(call_, {"DEL", *destination_});
      restate_for_each(call_, {"ZADD", *destination_}, pairs);
    }
    return stored;
  }

  Call& call_;
  const SortedSetView& set_;
  SearchForm form_;

  geo::Area area_;
  std::optional<bool> from_member_;  // Nothing until there is a centre.
  double unit_ = 0;                  // 0 until there is a shape.
  std::optional<Direction> order_;
  std::optional<std::size_t> count_;
  bool takes_any_ = false;
  bool with_distance_ = false;
  bool with_hash_ = false;
  bool with_point_ = false;
  std::optional<std::string_view> destination_;
  bool stores_distance_ = false;
};

template <SearchForm Form>
Status search_places(Call& call) {
  Result<SortedSetView> set = call.view<SortedSet>(call.arg(Form == SearchForm::SearchAndStore ? 2 : 1));
  if (!set) return set.error();
  GeoQuery query(call, *set, Form);
  if (Status parsed = query.parse(); !parsed) return parsed;
  return query.answer();
}

constexpr Command kGeoSearch{
    .name = "geosearch",
    .arity = at_least(7),
    .flags = Flag::ReadOnly,
    .acl = Acl::Geo,
    .keys = key_at(1, Access::Read),
    .run = search_places<SearchForm::Search>,
    .syntax =
        "key (FROMMEMBER member|FROMLONLAT (longitude latitude)) (BYRADIUS (radius unit)|BYBOX (width height unit)) "
        "[ASC|DESC] [COUNT count [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]",
    .summary = "Returns the places in a circle or a box. The unit is M, KM, FT or MI.",
};

constexpr Command kGeoSearchStore{
    .name = "geosearchstore",
    .arity = at_least(8),
    .flags = kGrowingWrite,
    .acl = Acl::Geo,
    .keys = {key_at(1, Access::Overwrite), key_at(2, Access::Read)},
    .run = search_places<SearchForm::SearchAndStore>,
    .syntax =
        "destination source (FROMMEMBER member|FROMLONLAT (longitude latitude)) "
        "(BYRADIUS (radius unit)|BYBOX (width height unit)) [ASC|DESC] [COUNT count [ANY]] [STOREDIST]",
    .summary = "Stores the result of GEOSEARCH.",
};

template <SearchForm Form>
constexpr Command radius_command(std::string_view name, bool may_store, std::string_view syntax) {
  constexpr int kWords = Form == SearchForm::AroundPoint ? 6 : 5;
  const KeySpec source = key_at(1, Access::Read);
  return {
      .name = name,
      .arity = at_least(kWords),
      .flags = may_store ? kGrowingWrite : Flag::ReadOnly,
      .acl = Acl::Geo,
      .keys = may_store ? KeySpecs(source, key_after("STORE", kWords, Access::Overwrite),
                                   key_after("STOREDIST", kWords, Access::Overwrite))
                        : source,
      .run = search_places<Form>,
      .syntax = may_store ? syntax : syntax.substr(0, syntax.rfind(" [")),
      .summary = "An older form of GEOSEARCH with BYRADIUS.",
  };
}

constexpr std::string_view kAroundPointSyntax =
    "key longitude latitude radius unit [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC] [STORE "
    "key|STOREDIST key]";
constexpr std::string_view kAroundMemberSyntax =
    "key member radius unit [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC] [STORE key|STOREDIST key]";

}  // namespace

Family geo_search_commands() {
  return {"geo",
          {
              kGeoSearch,
              kGeoSearchStore,
              radius_command<SearchForm::AroundPoint>("georadius", true, kAroundPointSyntax),
              radius_command<SearchForm::AroundPoint>("georadius_ro", false, kAroundPointSyntax),
              radius_command<SearchForm::AroundMember>("georadiusbymember", true, kAroundMemberSyntax),
              radius_command<SearchForm::AroundMember>("georadiusbymember_ro", false, kAroundMemberSyntax),
          }};
}

}  // namespace winnow
