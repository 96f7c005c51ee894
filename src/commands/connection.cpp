// Commands that set up or test a connection.

#include "winnow/commands/database_index.h"
#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"
#include "winnow/engine/identity.h"

namespace winnow {
namespace {

constexpr Flag kHandshake = Flag::NoScript | kAnyTime | Flag::Fast | Flag::NoAuth | Flag::AllowBusy;

Status ping(Call& call) {
  if (call.arg_count() > 2) return errors::wrong_arity(call.command().name);
  if (call.client().subscriptions != nullptr && call.client().protocol == Protocol::Resp2) {
    return call.reply().bulks(std::array{std::string_view("pong"), call.arg_count() == 1 ? "" : call.arg(1)});
  }
  return call.arg_count() == 1 ? call.reply().simple("PONG") : call.reply().bulk(call.arg(1));
}

constexpr Command kPing{
    .name = "ping",
    .arity = at_least(1),
    .flags = Flag::Fast | Flag::WhileSubscribed,
    .acl = Acl::Connection,
    .run = ping,
    .syntax = "[message]",
    .summary = "Replies PONG, or with the message.",
};

Status echo(Call& call) { return call.reply().bulk(call.arg(1)); }

constexpr Command kEcho{
    .name = "echo",
    .arity = exactly(2),
    .flags = kAnyTime | Flag::Fast,
    .acl = Acl::Connection,
    .run = echo,
    .syntax = "message",
    .summary = "Replies with the message.",
};

Status select_database(Call& call) {
  Args args = call.args_from(1);
  const int index = take_database_index(call, args);
  if (Status parsed = args.finish(); !parsed) return parsed;
  call.client().database = index;
  return call.reply().ok();
}

constexpr Command kSelect{
    .name = "select",
    .arity = exactly(2),
    .flags = kAnyTime | Flag::Fast,
    .acl = Acl::Connection,
    .run = select_database,
    .syntax = "index",
    .summary = "Chooses this connection's database.",
};

Status auth(Call& call) {
  const bool names_user = call.arg_count() > 2;
  const std::string_view user = names_user ? call.arg(1) : kDefaultUser;
  const std::string_view password = call.words().back();
  call.redact_from(1);

  if (call.arg_count() > 3) return errors::kSyntax;
  if (!names_user && call.engine().users.default_user().needs_no_password) {
    return ErrorText{
        "ERR AUTH <password> called without any password configured for the default user. "
        "Are you sure your configuration is correct?"};
  }
  if (Status accepted = call.engine().users.log_in(call.client(), user, password); !accepted) return accepted;
  return call.reply().ok();
}

constexpr Command kAuth{
    .name = "auth",
    .arity = at_least(2),
    .flags = kHandshake,
    .acl = Acl::Connection,
    .run = auth,
    .syntax = "[username] password",
    .summary = "Logs in.",
};

struct HelloOptions {
  std::optional<Protocol> protocol;
  std::optional<std::pair<std::string_view, std::string_view>> credentials;
  std::optional<std::string_view> name;
};

Result<HelloOptions> parse_hello_options(Call& call) {
  HelloOptions options;
  Args args = call.args_from(1);
  if (!args.done()) {
    const std::int64_t version = args.integer({"ERR Protocol version is not an integer or out of range"});
    args.require(version == 2 || version == 3, {"NOPROTO unsupported protocol version"});
    options.protocol = version == 3 ? Protocol::Resp3 : Protocol::Resp2;
  }
  while (!args.done()) {
    if (args.accept("AUTH", 2)) {
      const std::size_t at = call.arg_count() - args.remaining();
      options.credentials = {args.text(), args.text()};
      call.redact(at);
      call.redact(at + 1);
    } else if (args.accept("SETNAME", 1)) {
      options.name = args.text();
      args.require(is_plain_label(*options.name), kBadClientName);
    } else {
      args.fail(fail("ERR Syntax error in HELLO option '{}'", args.text()));
    }
  }
  return args.finish(options);
}

Status hello(Call& call) {
  Result<HelloOptions> options = parse_hello_options(call);
  if (!options) {
    call.redact_from(2);  // A password may lie beyond the mistake.
    return options.error();
  }
  if (const auto& credentials = options->credentials) {
    if (Status accepted = call.engine().users.log_in(call.client(), credentials->first, credentials->second); !accepted)
      return accepted;
  }
  Client& client = call.client();
  if (!call.engine().is_authenticated(client)) {
    return ErrorText{
        "NOAUTH HELLO must be called with the client already authenticated, otherwise the "
        "HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and "
        "select the RESP protocol version at the same time"};
  }
  if (options->name) client.name = *options->name;
  client.protocol = options->protocol.value_or(client.protocol);

  Reply reply = call.reply();
  reply.map(7);
  reply.field("server").bulk("redis");
  reply.field("version").bulk(kRedisVersion);
  reply.field("proto").integer(static_cast<int>(client.protocol));
  reply.field("id").integer(client.id);
  reply.field("mode").bulk("standalone");
  reply.field("role").bulk(call.engine().standing.is_replica ? "replica" : "master");
  return reply.field("modules").array(0);
}

constexpr Command kHello{
    .name = "hello",
    .arity = at_least(1),
    .flags = kHandshake,
    .acl = Acl::Connection,
    .run = hello,
    .syntax = "[protover [AUTH username password] [SETNAME clientname]]",
    .summary = "Chooses RESP2 or RESP3, and describes the server.",
};

Status reset(Call& call) {
  Client& client = call.client();
  call.engine().leave_modes(client);
  client.database = 0;
  client.protocol = Protocol::Resp2;
  client.replies = Client::Replies::On;
  client.no_touch = client.no_evict = false;
  client.name.clear();
  client.user = &call.engine().users.default_user();
  client.authenticated = call.engine().users.is_open();
  return call.reply().simple("RESET");
}

constexpr Command kReset{
    .name = "reset",
    .arity = exactly(1),
    .flags = kHandshake | Flag::WhileSubscribed | Flag::NotQueued,
    .acl = Acl::Connection,
    .run = reset,
    .summary = "Returns the connection to the state of a new one.",
};

Status quit(Call& call) {
  call.client().state = Client::State::Leaving;
  return call.reply().ok();
}

constexpr Command kQuit{
    .name = "quit",
    .arity = at_least(1),
    .flags = kHandshake | Flag::WhileSubscribed | Flag::NotQueued,
    .acl = Acl::Connection,
    .run = quit,
    .summary = "Closes the connection once its replies are sent.",
};

}  // namespace

Family connection_commands() { return {"connection", {kPing, kEcho, kSelect, kAuth, kHello, kReset, kQuit}}; }

}  // namespace winnow
