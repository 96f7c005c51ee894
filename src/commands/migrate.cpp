#include "winnow/commands/collections.h"
#include "winnow/commands/effects.h"
#include "winnow/commands/families.h"
#include "winnow/persistence/payload.h"

namespace winnow {
namespace {

struct MigrateOptions {
  bool copies = false;
  bool replaces = false;
  std::vector<std::string> login;  // The words after AUTH.
  Words keys;
  std::int64_t database = 0;
  Millis timeout = 0;
  int port = 0;
};

Result<MigrateOptions> parse_migrate_options(Call& call) {
  MigrateOptions options{.keys = call.words().subspan(3, 1)};
  Args args = call.args_from(6);
  const auto take_login = [&](std::size_t count) {
    const std::size_t first = call.arg_count() - args.remaining();
    const Words words = args.take(count);
    options.login.assign(words.begin(), words.end());
    for (std::size_t at = first; at < first + count; ++at) call.redact(at);
  };
  while (!args.done()) {
    if (args.accept("COPY")) {
      options.copies = true;
    } else if (args.accept("REPLACE")) {
      options.replaces = true;
    } else if (args.accept("AUTH", 1)) {
      take_login(1);
    } else if (args.accept("AUTH2", 2)) {
      take_login(2);
    } else {
      args.require(args.accept("KEYS"), errors::kSyntax);
      args.require(call.arg(3).empty(),
                   {"ERR When using MIGRATE KEYS option, the key argument must be set to the empty string"});
      options.keys = args.take(args.remaining());
    }
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  const std::array numbers = {call.arg(5), call.arg(4), call.arg(2)};
  Args rest(numbers);
  const Millis timeout = rest.integer();
  options.timeout = timeout > 0 ? timeout : 1000;
  options.database = rest.integer();
  options.port = static_cast<int>(rest.integer_between(0, 65535, {"ERR Invalid port"}));
  return rest.finish(options);
}

// Returns the keys that exist.
std::vector<std::string_view> write_restores(Call& call, const MigrateOptions& options, Reply out) {
  std::vector<std::string_view> found;
  for (const std::string_view name : options.keys) {
    const Entry* entry = call.read(call.key(name));
    if (entry == nullptr) continue;
    found.push_back(name);
    out.array(options.replaces ? 5 : 4);
    out.field("RESTORE").bulk(name);
    out.bulk(
        IntegerText(entry->has_deadline() ? std::max<Millis>(entry->deadline() - call.time().now(), 1) : 0).view());
    out.bulk(dump_value(entry->value(), call.engine().settings.snapshots, call.time()));
    if (options.replaces) out.bulk("REPLACE");
  }
  return found;
}

Status check_reply(std::string_view reply) {
  if (reply == "+OK") return {};
  return fail("ERR Target instance replied with error: {}", reply.substr(reply.starts_with('-') ? 1 : 0));
}

Status migrate(Call& call) {
  Result<MigrateOptions> options = parse_migrate_options(call);
  if (!options) return options.error();
  ByteBuffer restores;
  const std::vector<std::string_view> keys = write_restores(call, *options, Reply(restores, Protocol::Resp2));
  if (keys.empty()) return call.reply().simple("NOKEY");

  const auto send = [&](const ByteBuffer& requests, std::size_t count, std::vector<std::string>& replies) {
    const Destination destination{{std::string(call.arg(1)), options->port}, call.engine().settings.tls.for_migration};
    return call.engine().courier.run(
        {destination, quote_words(options->login), requests.view(), count, options->timeout}, replies);
  };

  // The keys wait for these replies, or they could land in the wrong database.
  ByteBuffer opening;
  std::vector<std::string> login = options->login;
  login.insert(login.begin(), "AUTH");
  if (login.size() > 1) Reply(opening, Protocol::Resp2).bulks(login);
  Reply(opening, Protocol::Resp2).bulks(std::array<std::string, 2>{"SELECT", std::to_string(options->database)});
  std::vector<std::string> replies;
  if (Status sent = send(opening, login.size() > 1 ? 2 : 1, replies); !sent) return sent;
  for (const std::string& reply : std::exchange(replies, {})) {
    if (Status accepted = check_reply(reply); !accepted) return accepted;
  }

  Status outcome = send(restores, keys.size(), replies);
  for (std::size_t i = 0; i < std::min(replies.size(), keys.size()); ++i) {
    if (Status accepted = check_reply(replies[i]); !accepted) {
      if (outcome) outcome = std::move(accepted);
    } else if (WriteKey key = call.write(call.key(keys[i])); !options->copies && key.exists()) {
      key.erase(events::kDel);
      restate_deadline(call, key);
    }
  }
  return outcome ? call.reply().ok() : std::move(outcome);
}

constexpr Command kMigrate{
    .name = "migrate",
    .arity = at_least(6),
    .flags = Flag::Write,
    .acl = Acl::Keyspace | Acl::Dangerous,
    .keys = {key_at(3, Access::Take),
             KeySpec{.access = Access::Take, .last = -1, .keyword = "KEYS", .search_from = 6, .replaces_others = true}},
    .run = migrate,
    .syntax = "host port key db milliseconds [COPY] [REPLACE] [AUTH password|AUTH2 (username password)] [KEYS key...]",
    .summary = "Moves keys to another server. This one serves nobody until that has answered.",
};

}  // namespace

Family migrate_commands() { return {"generic", {kMigrate}}; }

}  // namespace winnow
