// Listing keys.

#include "winnow/base/glob.h"
#include "winnow/commands/families.h"
#include "winnow/engine/call.h"

namespace winnow {
namespace {

struct ScanOptions {
  std::uint64_t cursor = 0;
  std::string_view pattern = "*";
  std::size_t count = 10;
  std::optional<std::string_view> type;
};

Result<ScanOptions> parse_scan_options(Args args) {
  ScanOptions options;
  const std::optional<std::uint64_t> cursor = parse_digits<std::uint64_t>(args.text());
  if (!cursor) return ErrorText{"ERR invalid cursor"};
  options.cursor = *cursor;

  while (!args.done()) {
    if (args.accept("MATCH")) {
      options.pattern = args.text();
    } else if (args.accept("COUNT")) {
      const std::int64_t count = args.integer();
      args.require(count > 0, errors::kSyntax);
      options.count = static_cast<std::size_t>(count);
    } else if (args.accept("TYPE")) {
      options.type = args.text();
    } else if (args.accept("NOVALUES")) {
      args.fail(ErrorText{"ERR NOVALUES option can only be used in HSCAN"});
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
  Result<ScanOptions> options = parse_scan_options(call.args_from(1));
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

Family scan_commands() { return {"generic", {kScan, kKeys}}; }

}  // namespace winnow
