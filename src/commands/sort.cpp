#include "winnow/commands/collections.h"
#include "winnow/commands/families.h"
#include "winnow/values/hash.h"
#include "winnow/values/list.h"
#include "winnow/values/set.h"
#include "winnow/values/sorted_set.h"

namespace winnow {
namespace {

struct SortOptions {
  Direction direction = Direction::Forwards;
  bool by_text = false;
  bool sorts = true;
  std::optional<std::string_view> by;
  std::int64_t offset = 0;
  std::int64_t count = -1;
  std::vector<std::string_view> gets;
  std::optional<std::string_view> destination;

  IndexRange limit(std::size_t size, Direction from = Direction::Forwards) const {
    return part_of({0, size}, from, static_cast<std::size_t>(std::max<std::int64_t>(offset, 0)),
                   static_cast<std::size_t>(count));
  }
};

Result<SortOptions> parse_sort_options(Args args, bool may_store) {
  SortOptions options;
  while (!args.done()) {
    if (args.accept("ASC")) {
      options.direction = Direction::Forwards;
    } else if (args.accept("DESC")) {
      options.direction = Direction::Backwards;
    } else if (args.accept("ALPHA")) {
      options.by_text = true;
    } else if (args.accept("LIMIT", 2)) {
      options.offset = args.integer();
      options.count = args.integer();
    } else if (may_store && args.accept("STORE", 1)) {
      options.destination = args.text();
    } else if (args.accept("BY", 1)) {
      options.by = args.text();
      options.sorts &= options.by->contains('*');
    } else {
      args.require(args.accept("GET", 1), errors::kSyntax);
      options.gets.push_back(args.text());
    }
  }
  if (options.gets.empty()) options.gets.emplace_back("#");
  return args.finish(std::move(options));
}

// "#" is the element. Otherwise it replaces the first "*" to name a string, or with "->field" after that, a hash.
std::optional<std::string_view> follow_pattern(const Call& call, std::string_view pattern, std::string_view element) {
  if (pattern == "#") return element;
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return std::nullopt;
  const std::string_view suffix = pattern.substr(star + 1);
  const std::size_t arrow = suffix.find("->");
  const bool has_field = arrow != std::string_view::npos && arrow + 2 < suffix.size();

  const std::string name =
      fmt::format("{}{}{}", pattern.substr(0, star), element, has_field ? suffix.substr(0, arrow) : suffix);
  const Entry* entry = call.read(call.key(name));
  if (entry == nullptr || entry->type() != (has_field ? Type::Hash : Type::String)) return std::nullopt;
  return has_field ? call.view_of<Hash>(*entry).find(suffix.substr(arrow + 2)) : String::view(entry->value());
}

// If they are not to be sorted, only those within the limit.
std::vector<std::string> elements_to_sort(Value value, const SortOptions& options) {
  std::vector<std::string> elements;
  const auto range_in = [&](std::size_t size) {
    return options.sorts ? IndexRange{0, size} : options.limit(size, options.direction);
  };
  if (type_of(value.encoding) == Type::List) {
    const ListView list = List::view(value);
    list.for_each(range_in(list.size()), options.direction,
                  [&](std::string_view item) { elements.emplace_back(item); });
  } else if (type_of(value.encoding) == Type::SortedSet) {
    const SortedSetView set = SortedSet::view(value);
    set.for_each(range_in(set.size()), options.direction,
                 [&](const Scored& item) { elements.emplace_back(item.member); });
  } else {
    const IndexRange range =
        options.sorts ? IndexRange{0, Set::view(value).size()} : options.limit(Set::view(value).size());
    std::size_t index = 0;
    Set::view(value).visit_while([&](std::string_view member) {
      if (index >= range.first && index < range.end()) elements.emplace_back(member);
      return ++index < range.end();
    });
  }
  return elements;
}

Status sort_elements(const Call& call, const SortOptions& options, std::vector<std::string>& elements) {
  struct Weighed {
    double number;
    std::optional<std::string_view> text;
    std::string_view element;

    bool operator<(const Weighed& other) const {
      return std::tie(number, text, element) < std::tie(other.number, other.text, other.element);
    }
  };

  std::vector<Weighed> order;
  order.reserve(elements.size());
  for (const std::string& element : elements) {
    const std::optional<std::string_view> weight = follow_pattern(call, options.by.value_or("#"), element);
    const std::optional<double> number = options.by_text || !weight ? 0 : parse_double(*weight);
    if (!number) return ErrorText{"ERR One or more scores can't be converted into double"};
    order.push_back({*number, options.by_text ? weight : std::nullopt, element});
  }

  const IndexRange range = options.limit(order.size());
  const auto goes_first = [&](const Weighed& a, const Weighed& b) {
    return options.direction == Direction::Forwards ? a < b : b < a;
  };
  const auto end = order.begin() + static_cast<std::ptrdiff_t>(range.end());
  std::ranges::nth_element(order, end, goes_first);
  std::sort(order.begin(), end, goes_first);

  std::vector<std::string> sorted;
  for (const Weighed& item : std::span(order).subspan(range.first, range.count)) sorted.emplace_back(item.element);
  elements = std::move(sorted);
  return {};
}

// A pattern can name any key.
Status check_pattern_access(const Call& call, const SortOptions& options) {
  const User& user = *call.client().user;
  const auto allows = [&](const Selector& selector) {
    return selector.reads_all_keys() &&
           !selector.check(*call.engine().commands.find_by_full_name(call.command().name), call.words());
  };
  const bool follows_by = options.by && options.sorts;
  const bool follows_get = std::ranges::any_of(options.gets, [](std::string_view pattern) { return pattern != "#"; });
  if (user.is_unrestricted || !(follows_by || follows_get) || std::ranges::any_of(user.selectors, allows)) return {};
  return fail("ERR {} option of SORT denied due to insufficient ACL permissions.", follows_by ? "BY" : "GET");
}

Status sort_key(Call& call) {
  Result<SortOptions> options = parse_sort_options(call.args_from(2), has(call.command().flags, Flag::Write));
  if (!options) return options.error();
  if (Status allowed = check_pattern_access(call, *options); !allowed) return allowed;
  std::vector<std::string> elements;
  if (const Entry* entry = call.read(call.key(call.arg(1)))) {
    if (entry->type() != Type::List && entry->type() != Type::Set && entry->type() != Type::SortedSet)
      return errors::kWrongType;
    // What is stored, or what a script sees, must not depend on a set's hidden order.
    if (!options->sorts && entry->type() == Type::Set && (options->destination || call.client().caller != nullptr)) {
      options->sorts = options->by_text = true;
      options->by.reset();
    }
    elements = elements_to_sort(entry->value(), *options);
  }
  if (Status sorted = options->sorts ? sort_elements(call, *options, elements) : Status(); !sorted) return sorted;

  DetachedValue result(call.keyspace().context());
  List list = result.edit<List>();
  if (!options->destination) call.reply().array(elements.size() * options->gets.size());
  for (const std::string& element : elements) {
    for (const std::string_view pattern : options->gets) {
      const std::optional<std::string_view> text = follow_pattern(call, pattern, element);
      if (options->destination) list.insert(list.size(), text.value_or(""));
      else call.reply().bulk_or_null(text);
    }
  }
  if (!options->destination) return {};

  // Redis leaves the order of equal weights open.
  const bool is_restated = is_journaled(call) && options->by && options->by_text;
  std::vector<std::string> stored;
  if (is_restated)
    list.view().for_each({0, list.size()}, Direction::Forwards,
                         [&](std::string_view item) { stored.emplace_back(item); });
  Status outcome = store_result(call, *options->destination, result, list.size(), {"sortstore", 'l'});
  if (is_restated) {
    restate(call, {"DEL", *options->destination});
    restate_for_each(call, {"RPUSH", *options->destination}, stored);
  }
  return outcome;
}

constexpr Command kSort{
    .name = "sort",
    .arity = at_least(2),
    .flags = kGrowingWrite | Flag::FollowsPatterns,
    .acl = Acl::Set | Acl::SortedSet | Acl::List | Acl::Dangerous,
    .keys = {key_at(1, Access::Read), key_after("STORE", 2, Access::Overwrite)},
    .run = sort_key,
    .syntax = "key [BY pattern] [LIMIT (offset count)] [GET pattern]... [ASC|DESC] [ALPHA] [STORE destination]",
    .summary = "Sorts a list, set or sorted set, optionally by other keys.",
};

constexpr Command kSortRo{
    .name = "sort_ro",
    .arity = at_least(2),
    .flags = Flag::ReadOnly | Flag::FollowsPatterns,
    .acl = kSort.acl,
    .keys = key_at(1, Access::Read),
    .run = sort_key,
    .syntax = kSort.syntax.substr(0, kSort.syntax.rfind(" [")),
    .summary = "SORT without STORE.",
};

}  // namespace

Family sort_commands() { return {"generic", {kSort, kSortRo}}; }

}  // namespace winnow
