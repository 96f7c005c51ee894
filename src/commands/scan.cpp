// Listing keys, and going through collections a part at a time.

#include "winnow/base/glob.h"
#include "winnow/commands/families.h"
#include "winnow/engine/call.h"

#include "winnow/values/hash.h"
#include "winnow/values/set.h"
#include "winnow/values/sorted_set.h"

namespace winnow {
namespace {

struct ScanOptions {
  std::uint64_t cursor = 0;
  std::string_view pattern = "*";
  std::size_t count = 10;
  std::optional<std::string_view> type;
  bool with_values = true;
};

Result<std::uint64_t> parse_cursor(std::string_view text) {
  const std::optional<std::uint64_t> cursor = parse_digits<std::uint64_t>(text);
  return cursor ? Result<std::uint64_t>(*cursor) : ErrorText{"ERR invalid cursor"};
}

// `scanned` is nothing for keys.
Result<ScanOptions> parse_scan_options(Args args, std::optional<Type> scanned) {
  Result<std::uint64_t> cursor = parse_cursor(args.text());
  if (!cursor) return cursor.error();
  ScanOptions options{.cursor = *cursor};

  while (!args.done()) {
    if (args.accept("MATCH")) {
      options.pattern = args.text();
    } else if (args.accept("COUNT")) {
      const std::int64_t count = args.integer();
      args.require(count > 0, errors::kSyntax);
      options.count = static_cast<std::size_t>(count);
    } else if (!scanned && args.accept("TYPE")) {
      options.type = args.text();
    } else if (args.accept("NOVALUES")) {
      args.require(scanned == Type::Hash, {"ERR NOVALUES option can only be used in HSCAN"});
      options.with_values = false;
    } else {
      args.fail(errors::kSyntax);
    }
  }
  return args.finish(options);
}

// Looks at about `options.count` keys, and returns the next cursor.
std::uint64_t collect_keys(const Call& call, const ScanOptions& options, std::vector<std::string_view>& names) {
  std::vector<void*> entries;
  std::uint64_t cursor = options.cursor;
  std::size_t seen = 0;
  do {
    entries.clear();
    cursor = call.database().keys().scan(cursor, options.count - seen, entries);
    seen += entries.size();
    for (const void* item : entries) {
      const Entry& entry = *static_cast<const Entry*>(item);
      if (!entry.is_due(call.time().now()) && glob_matches(options.pattern, entry.key()) &&
          (!options.type || equals_ignoring_case(*options.type, type_name(entry.type())))) {
        names.push_back(entry.key());
      }
    }
  } while (cursor != 0 && seen < options.count);
  return cursor;
}

Status scan(Call& call) {
  Result<ScanOptions> options = parse_scan_options(call.args_from(1), std::nullopt);
  if (!options) return options.error();
  std::vector<std::string_view> names;
  const std::uint64_t cursor = collect_keys(call, *options, names);

  Reply reply = call.reply();
  reply.array(2);
  reply.bulk(std::to_string(cursor));
  return reply.bulks(names);
}

constexpr Command kScan{
    .name = "scan",
    .arity = at_least(2),
    .flags = Flag::ReadOnly,
    .acl = Acl::Keyspace,
    .run = scan,
    .syntax = "cursor [MATCH pattern] [COUNT count] [TYPE type]",
    .summary = "Returns some keys and a cursor for the next. Start with 0, and stop when 0 comes back.",
};

Record as_record(const Record& field) { return field; }
Record as_record(std::string_view member) { return {member}; }
Record as_record(const Scored& item) { return {item.member}; }

template <typename T>
Status scan_collection(Call& call) {
  if (Result<std::uint64_t> cursor = parse_cursor(call.arg(2)); !cursor) return cursor.error();
  Result<typename T::View> view = call.view<T>(call.arg(1));
  if (!view) return view.error();
  Result<ScanOptions> options = view->size() == 0 ? ScanOptions() : parse_scan_options(call.args_from(2), T::kType);
  if (!options) return options.error();

  // The cursor comes first in the reply but is known last.
  ByteBuffer elements;
  Reply found(elements, call.client().protocol);
  std::size_t count = 0;
  const std::uint64_t cursor =
      view->scan(options->cursor, options->count, [&]<typename Element>(const Element& element) {
        const Record record = as_record(element);
        if (!glob_matches(options->pattern, record.first)) return;
        ++count;
        found.bulk(record.first);
        if constexpr (std::is_same_v<Element, Scored>) found.bulk(DoubleText(element.score).view());
        else if (T::kType == Type::Hash && options->with_values) found.bulk(record.second);
      });
  Reply reply = call.reply();
  reply.array(2);
  reply.field(std::to_string(cursor)).array(T::kType != Type::Set && options->with_values ? 2 * count : count);
  call.client().output.append(elements.view());
  return {};
}

template <typename T>
constexpr Command collection_scan(std::string_view name, Acl acl, std::string_view syntax, std::string_view summary) {
  return {
      .name = name,
      .arity = at_least(3),
      .flags = Flag::ReadOnly,
      .acl = acl,
      .keys = key_at(1, Access::Read),
      .run = scan_collection<T>,
      .syntax = syntax,
      .summary = summary,
  };
}

constexpr std::string_view kCollectionScanSyntax = "key cursor [MATCH pattern] [COUNT count]";
constexpr Command kHScan = collection_scan<Hash>(
    "hscan", Acl::Hash, "key cursor [MATCH pattern] [COUNT count] [NOVALUES]", "SCAN for the fields of a hash.");
constexpr Command kSScan =
    collection_scan<Set>("sscan", Acl::Set, kCollectionScanSyntax, "SCAN for the members of a set.");
constexpr Command kZScan =
    collection_scan<SortedSet>("zscan", Acl::SortedSet, kCollectionScanSyntax, "SCAN for the members of a sorted set.");

Status list_keys(Call& call) {
  const std::string_view pattern = call.arg(1);
  std::vector<std::string_view> names;
  if (is_glob(pattern)) collect_keys(call, {.pattern = pattern, .count = call.database().keys().size() + 1}, names);
  else if (call.find(call.key(pattern)) != nullptr) names.push_back(pattern);
  return call.reply().bulks(names);
}

constexpr Command kKeys{
    .name = "keys",
    .arity = exactly(2),
    .flags = Flag::ReadOnly,
    .acl = Acl::Keyspace | Acl::Dangerous,
    .run = list_keys,
    .syntax = "pattern",
    .summary = "Returns all keys that match. Other clients wait meanwhile, so prefer SCAN.",
};

}  // namespace

Family scan_commands() { return {"generic", {kScan, kHScan, kSScan, kZScan, kKeys}}; }

}  // namespace winnow
