#include "winnow/base/digests.h"
#include "winnow/base/log.h"
#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

Status ok_or_error(Call& call, const Status& status) {
  return status ? Status(call.reply().ok()) : fail("ERR {}", status.message());
}

Status acl_setuser(Call& call) {
  const Status applied = call.engine().users.set(call.arg(2), call.words().subspan(3));
  call.redact_from(2);
  return ok_or_error(call, applied);
}

Status acl_deluser(Call& call) {
  const Words names = call.words().subspan(2);
  if (std::ranges::count(names, kDefaultUser) > 0) return ErrorText{"ERR The 'default' user cannot be removed"};
  return call.reply().integer(
      std::ranges::count_if(names, [&](std::string_view name) { return call.engine().users.remove(name); }));
}

// Three pairs of a map.
void write_selector(Reply reply, const Selector& selector) {
  reply.field("commands").bulk(selector.describe_commands());
  reply.field("keys").bulk(selector.describe_keys());
  reply.field("channels").bulk(selector.describe_channels());
}

Status acl_getuser(Call& call) {
  const User* user = call.engine().users.find(call.arg(2));
  Reply reply = call.reply();
  if (user == nullptr) return reply.null();
  reply.map(6);
  reply.field("flags").set(user->needs_no_password ? 3 : 2);
  reply.bulk(user->is_enabled ? "on" : "off");
  if (user->needs_no_password) reply.bulk("nopass");
  reply.bulk(user->payload_flag);
  reply.field("passwords").bulks(user->password_hashes);
  write_selector(reply, user->selectors[0]);
  reply.field("selectors").array(user->selectors.size() - 1);
  for (const Selector& selector : std::span(user->selectors).subspan(1)) {
    reply.map(3);
    write_selector(reply, selector);
  }
  return {};
}

template <bool InFull>
Status acl_list(Call& call) {
  call.reply().array(call.engine().users.all().size());
  for (const auto& [name, user] : call.engine().users.all()) call.reply().bulk(InFull ? user.describe() : name);
  return {};
}

Status acl_whoami(Call& call) { return call.reply().bulk(call.client().user->name); }

template <bool Loads>
Status acl_use_file(Call& call) {
  if (call.engine().settings.access.acl_file.empty()) {
    return ErrorText{
        "ERR This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL "
        "SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order "
        "to store users in the Redis configuration."};
  }
  return ok_or_error(call, Loads ? call.engine().users.load() : call.engine().users.save());
}

Status acl_cat(Call& call) {
  if (call.arg_count() > 3) return errors::bad_subcommand(call.words());
  std::vector<std::string_view> names;
  if (call.arg_count() == 2) {
    for (const std::string_view name : kAclNames) names.push_back(name.substr(1));
    return call.reply().bulks(names);
  }
  const std::optional<Acl> category = find_category("@" + lowercase(call.arg(2)));
  if (!category) return fail("ERR Unknown category '{}'", call.arg(2).substr(0, 128));
  for (const KnownCommand& command : call.engine().commands.all()) {
    if (has(command.categories(), *category)) names.push_back(command.name);
  }
  return call.reply().bulks(names);
}

Status acl_genpass(Call& call) {
  if (call.arg_count() > 3) return errors::bad_subcommand(call.words());
  const std::optional<std::int64_t> bits = call.arg_count() == 2 ? 256 : parse_integer(call.arg(2));
  if (!bits) return errors::kNotInteger;
  if (*bits <= 0 || *bits > 4096) {
    return ErrorText{
        "ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to 4096"};
  }
  return call.reply().bulk(secret_hex_digits(divide_up(static_cast<std::size_t>(*bits), 4)));
}

Status acl_log(Call& call) {
  if (call.arg_count() > 3) return errors::bad_subcommand(call.words());
  const std::deque<AclLog::Refusal>& refusals = call.engine().users.log.refusals();
  Args args = call.args_from(2);
  if (args.accept("RESET")) {
    call.engine().users.log.clear();
    return call.reply().ok();
  }
  const std::int64_t wanted = args.done() ? 10 : args.integer();
  if (Status parsed = args.finish(); !parsed) return parsed;

  constexpr std::string_view kReasons[] = {"command", "key", "auth", "channel"};
  const auto count = static_cast<std::size_t>(std::clamp<std::int64_t>(wanted, 0, std::ssize(refusals)));
  Reply reply = call.reply();
  reply.array(count);
  for (std::size_t i = 0; i < count; ++i) {
    const AclLog::Refusal& refusal = refusals[i];
    reply.map(10);
    reply.field("count").integer(refusal.count);
    reply.field("reason").bulk(kReasons[static_cast<std::size_t>(refusal.kind)]);
    reply.field("context").bulk(refusal.context);
    reply.field("object").bulk(refusal.object);
    reply.field("username").bulk(refusal.user);
    reply.field("age-seconds")
        .real(static_cast<double>(call.time().to_unix(call.time().now()) - refusal.latest) / 1000);
    reply.field("client-info").bulk(refusal.client);
    reply.field("entry-id").integer(refusal.id);
    reply.field("timestamp-created").integer(refusal.first);
    reply.field("timestamp-last-updated").integer(refusal.latest);
  }
  return {};
}

Status try_as_user(const Call& call) {
  const User* user = call.engine().users.find(call.arg(2));
  if (user == nullptr) return fail("ERR User '{}' not found", call.arg(2));
  const Words words = call.words().subspan(3);
  const KnownCommand* command = call.engine().commands.resolve(words);
  if (command == nullptr) return fail("ERR Command '{}' not found", words[0]);
  if (!command->arity.accepts(words.size())) return errors::wrong_arity(command->name);
  const std::optional<Denial> denial = user->check(*command, words);
  return denial ? call.reply().bulk(Users::explain(*user, *denial, *command, words[denial->word])) : call.reply().ok();
}

Status acl_dryrun(Call& call) {
  Status outcome = try_as_user(call);
  call.redact_from(4);
  return outcome;
}

constexpr Command acl_command(std::string_view name, Arity arity, Status (*run)(Call&), std::string_view syntax,
                              std::string_view summary, Flag flags = Flag::Admin) {
  return {
      .name = name,
      .arity = arity,
      .flags = flags | Flag::NoScript | kAnyTime,
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

}  // namespace

Family acl_commands() {
  return {"server",
          {
              parent_command("acl", "Manages users and what they may do."),
              acl_command("acl|setuser", at_least(3), acl_setuser, "username [rule...]",
                          "Creates a user, or applies rules to one."),
              acl_command("acl|deluser", at_least(3), acl_deluser, "username...",
                          "Deletes users and closes their connections."),
              acl_command("acl|getuser", exactly(3), acl_getuser, "username", "Describes a user."),
              acl_command("acl|list", exactly(2), acl_list<true>, "", "Returns each user as a line of rules."),
              acl_command("acl|users", exactly(2), acl_list<false>, "", "Names the users."),
              acl_command("acl|load", exactly(2), acl_use_file<true>, "",
                          "Replaces all users with those of the aclfile, unless it has an error."),
              acl_command("acl|save", exactly(2), acl_use_file<false>, "", "Writes the users to the aclfile."),
              acl_command("acl|log", at_least(2), acl_log, "[count|RESET]", "Returns or clears the latest refusals."),
              acl_command("acl|dryrun", at_least(4), acl_dryrun, "username command [argument...]",
                          "Says whether a user could run a command."),
              acl_command("acl|whoami", exactly(2), acl_whoami, "", "Names this connection's user.", Flag::None),
              acl_command("acl|cat", at_least(2), acl_cat, "[category]",
                          "Lists the categories, or the commands of one.", Flag::None),
              acl_command("acl|genpass", at_least(2), acl_genpass, "[bits]", "Returns a random password.", Flag::None),
              help_command("acl|help"),
          }};
}

}  // namespace winnow
