#include "winnow/commands/blocking.h"
#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/client_report.h"
#include "winnow/engine/engine.h"
#include "winnow/engine/identity.h"

namespace winnow {
namespace {

constexpr Flag kOwnClient = Flag::NoScript | kAnyTime;
constexpr Flag kOtherClients = Flag::Admin | kOwnClient;

// Which clients CLIENT LIST and CLIENT KILL mean.
struct ClientFilter {
  std::optional<std::int64_t> id;
  std::optional<std::string_view> address;
  std::optional<std::string_view> local_address;
  std::optional<std::string> type;
  std::optional<std::int64_t> least_age;
  const User* user = nullptr;
  const Client* spared = nullptr;

  void take_type(Args& args) {
    constexpr std::string_view kTypes[] = {"normal", "master", "replica", "slave", "pubsub"};
    const std::string_view word = args.text();
    type = lowercase(word);
    if (std::ranges::count(kTypes, *type) == 0) args.fail(fail("ERR Unknown client type '{}'", word));
  }

  std::vector<Client*> select(const Call& call) const {
    std::vector<Client*> selected;
    const Clients::ById& all = call.engine().clients.all();
    const auto [first, last] = id ? all.equal_range(*id) : std::pair(all.begin(), all.end());
    for (auto at = first; at != last; ++at) {
      if (matches(*at->second, call.time().steady())) selected.push_back(at->second.get());
    }
    return selected;
  }

  bool is_of_type(const Client& client) const {
    if (client.kind == Client::Kind::Primary) return type == "master";
    if (client.kind == Client::Kind::Replica) return type == "replica" || type == "slave";
    return type == (client.subscriptions == nullptr ? "normal" : "pubsub");
  }

  bool matches(const Client& client, Nanos now) const {
    return &client != spared && client.state != Client::State::Killed && (!type || is_of_type(client)) &&
           (user == nullptr || (user == client.user && client.kind != Client::Kind::Primary)) &&
           (!address || address == client.peer.address) &&
           (!local_address || local_address == client.peer.local_address) &&
           (now - client.created) / kSecond >= least_age.value_or(0);
  }
};

Status client_list(Call& call) {
  Args args = call.args_from(2);
  std::vector<ClientFilter> filters;
  if (args.accept("ID", 1)) {
    while (!args.done()) filters.push_back({.id = args.integer({"ERR Invalid client ID"})});
  } else {
    filters.emplace_back();
    if (args.remaining() == 2 && args.accept("TYPE")) filters[0].take_type(args);
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  std::string lines;
  for (const ClientFilter& filter : filters) {
    for (const Client* client : filter.select(call)) lines += describe_client(*client, call.time().steady());
  }
  return call.reply().verbatim(lines);
}

constexpr Command kClientList{
    .name = "client|list",
    .arity = at_least(2),
    .flags = kOtherClients,
    .acl = Acl::Connection,
    .run = client_list,
    .syntax = "[TYPE (NORMAL|MASTER|REPLICA|PUBSUB)|ID client-id...]",
    .summary = "Describes the connected clients.",
};

Status client_info(Call& call) { return call.reply().verbatim(describe_client(call.client(), call.time().steady())); }

constexpr Command kClientInfo{
    .name = "client|info",
    .arity = exactly(2),
    .flags = kOwnClient,
    .acl = Acl::Connection,
    .run = client_info,
    .summary = "Describes this connection.",
};

Result<ClientFilter> parse_kill_filter(Args args, const Client& caller, const Users& users) {
  ClientFilter filter{.spared = &caller};
  while (!args.done()) {
    if (args.accept("ID", 1)) {
      filter.id = args.integer_at_least(1, {"ERR client-id should be greater than 0"});
    } else if (args.accept("MAXAGE", 1)) {
      filter.least_age = args.integer({"ERR maxage is not an integer or out of range"});
      args.require(filter.least_age > 0, {"ERR maxage should be greater than 0"});
    } else if (args.accept("TYPE", 1)) {
      filter.take_type(args);
    } else if (args.accept("ADDR", 1)) {
      filter.address = args.text();
    } else if (args.accept("LADDR", 1)) {
      filter.local_address = args.text();
    } else if (args.accept("USER", 1)) {
      const std::string_view name = args.text();
      filter.user = users.find(name);
      if (filter.user == nullptr) args.fail(fail("ERR No such user '{}'", name));
    } else if (args.accept("SKIPME", 1)) {
      filter.spared = args.either("YES", "NO") ? &caller : nullptr;
    } else {
      args.fail(errors::kSyntax);
    }
  }
  return args.finish(filter);
}

Status client_kill(Call& call) {
  const bool by_address_alone = call.arg_count() == 3;
  Result<ClientFilter> filter = by_address_alone
                                    ? ClientFilter{.address = call.arg(2)}
                                    : parse_kill_filter(call.args_from(2), call.client(), call.engine().users);
  if (!filter) return filter.error();

  const std::vector<Client*> doomed = filter->select(call);
  for (Client* client : doomed) call.engine().clients.dismiss(*client, &call.client());
  if (!by_address_alone) return call.reply().integer(doomed.size());
  if (doomed.empty()) return ErrorText{"ERR No such client"};
  return call.reply().ok();
}

constexpr Command kClientKill{
    .name = "client|kill",
    .arity = at_least(3),
    .flags = kOtherClients,
    .acl = Acl::Connection,
    .run = client_kill,
    .syntax =
        "(ip:port|(ID client-id|TYPE type|USER username|ADDR ip:port|LADDR ip:port|SKIPME (YES|NO)|"
        "MAXAGE seconds)...)",
    .summary = "Closes the connections that match.",
};

Status client_id(Call& call) { return call.reply().integer(call.client().id); }

constexpr Command kClientId{
    .name = "client|id",
    .arity = exactly(2),
    .flags = kOwnClient,
    .acl = Acl::Connection,
    .run = client_id,
    .summary = "Returns this connection's id.",
};

Status client_getname(Call& call) {
  const std::string& name = call.client().name;
  return name.empty() ? call.reply().null() : call.reply().bulk(name);
}

constexpr Command kClientGetName{
    .name = "client|getname",
    .arity = exactly(2),
    .flags = kOwnClient,
    .acl = Acl::Connection,
    .run = client_getname,
    .summary = "Returns this connection's name.",
};

Status client_setname(Call& call) {
  if (!is_plain_label(call.arg(2))) return kBadClientName;
  call.client().name = call.arg(2);
  return call.reply().ok();
}

constexpr Command kClientSetName{
    .name = "client|setname",
    .arity = exactly(3),
    .flags = kOwnClient,
    .acl = Acl::Connection,
    .run = client_setname,
    .syntax = "name",
    .summary = "Names this connection.",
};

Status client_setinfo(Call& call) {
  const bool is_name = equals_ignoring_case(call.arg(2), "LIB-NAME");
  if (!is_name && !equals_ignoring_case(call.arg(2), "LIB-VER"))
    return fail("ERR Unrecognized option '{}'", call.arg(2));
  if (!is_plain_label(call.arg(3))) {
    return fail("ERR {} cannot contain spaces, newlines or special characters.", call.arg(2));
  }
  (is_name ? call.client().library_name : call.client().library_version) = call.arg(3);
  return call.reply().ok();
}

constexpr Command kClientSetInfo{
    .name = "client|setinfo",
    .arity = exactly(4),
    .flags = kOwnClient,
    .acl = Acl::Connection,
    .run = client_setinfo,
    .syntax = "(LIB-NAME libname|LIB-VER libver)",
    .summary = "Records which library this connection uses.",
};

Status client_reply(Call& call) {
  Client::Replies& replies = call.client().replies;
  Args args = call.args_from(2);
  if (args.accept("ON")) replies = Client::Replies::On;
  else if (args.accept("OFF")) replies = Client::Replies::Off;
  else if (!args.accept("SKIP")) return errors::kSyntax;
  else if (replies != Client::Replies::Off) replies = Client::Replies::SkipNext;
  return call.reply().ok();
}

constexpr Command kClientReply{
    .name = "client|reply",
    .arity = exactly(3),
    .flags = kOwnClient,
    .acl = Acl::Connection,
    .run = client_reply,
    .syntax = "(ON|OFF|SKIP)",
    .summary = "Turns this connection's replies on or off, or skips the next.",
};

Status client_pause(Call& call) {
  Pause::Scope scope = Pause::Scope::Everything;
  Args mode = call.args_from(3);
  if (mode.remaining() > 1) return errors::bad_subcommand(call.words());
  if (mode.accept("WRITE")) scope = Pause::Scope::Writes;
  else if (!mode.done() && !mode.accept("ALL")) return ErrorText{"ERR CLIENT PAUSE mode must be WRITE or ALL"};

  Args timeout(call.words().subspan(2, 1));
  const Nanos deadline = take_wait_deadline(call, timeout);
  if (Status parsed = timeout.finish(); !parsed) return parsed;
  if (call.arg(2) != "0") call.engine().pause.begin(scope, deadline);
  return call.reply().ok();
}

constexpr Command kClientPause{
    .name = "client|pause",
    .arity = at_least(3),
    .flags = kOtherClients,
    .acl = Acl::Connection,
    .run = client_pause,
    .syntax = "milliseconds [WRITE|ALL]",
    .summary = "Holds back all commands, or all writes, and with them expiry and eviction.",
};

Status client_unpause(Call& call) {
  call.engine().pause.end();
  return call.reply().ok();
}

constexpr Command kClientUnpause{
    .name = "client|unpause",
    .arity = exactly(2),
    .flags = kOtherClients,
    .acl = Acl::Connection,
    .run = client_unpause,
    .summary = "Ends a pause.",
};

Status client_unblock(Call& call) {
  Args reason = call.args_from(3);
  if (reason.remaining() > 1) return errors::bad_subcommand(call.words());
  const bool with_error = reason.accept("ERROR");
  if (!reason.done() && !reason.accept("TIMEOUT"))
    return ErrorText{"ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR"};
  const std::optional<std::int64_t> id = parse_integer(call.arg(2));
  if (!id) return errors::kNotInteger;

  Engine& engine = call.engine();
  Client* client = engine.clients.find(*id);
  if (client == nullptr || client->wait == nullptr || client->wait->reason == Wait::For::Work)
    return call.reply().integer(0);
  if (with_error) {
    constexpr std::string_view kUnblocked = "UNBLOCKED client unblocked via CLIENT UNBLOCK";
    engine.stats.count_error(kUnblocked);
    ++client->last_command->stats.failed;
    client->wait->reply = [=](Reply reply) { return reply.error(kUnblocked); };
  }
  engine.waits.finish(*client);
  return call.reply().integer(1);
}

constexpr Command kClientUnblock{
    .name = "client|unblock",
    .arity = at_least(3),
    .flags = kOtherClients,
    .acl = Acl::Connection,
    .run = client_unblock,
    .syntax = "client-id [TIMEOUT|ERROR]",
    .summary = "Ends a client's blocking command, as if it had timed out or with an error.",
};

template <bool Client::* Switch>
Status client_switch(Call& call) {
  Args args = call.args_from(2);
  const bool on = args.either("ON", "OFF");
  if (Status parsed = args.finish(); !parsed) return parsed;
  call.client().*Switch = on;
  return call.reply().ok();
}

constexpr Command kClientNoEvict{
    .name = "client|no-evict",
    .arity = exactly(3),
    .flags = kOtherClients,
    .acl = Acl::Connection,
    .run = client_switch<&Client::no_evict>,
    .syntax = "(ON|OFF)",
    .summary = "Exempts this connection from maxmemory-clients.",
};

constexpr Command kClientNoTouch{
    .name = "client|no-touch",
    .arity = exactly(3),
    .flags = kOwnClient,
    .acl = Acl::Connection,
    .run = client_switch<&Client::no_touch>,
    .syntax = "(ON|OFF)",
    .summary = "Keeps this connection's commands from counting as uses of keys.",
};

}  // namespace

Family client_commands() {
  return {"connection",
          {parent_command("client", "Inspects and manages connections."), kClientId, kClientInfo, kClientList,
           kClientKill, kClientGetName, kClientSetName, kClientSetInfo, kClientReply, kClientNoEvict, kClientNoTouch,
           kClientPause, kClientUnpause, kClientUnblock, help_command("client|help", Acl::Connection)}};
}

}  // namespace winnow
