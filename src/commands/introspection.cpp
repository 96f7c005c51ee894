// COMMAND and its subcommands.

#include "winnow/base/glob.h"
#include "winnow/commands/descriptions.h"
#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

// The commands that the call names, with a null for each unknown one; all of them if it names none.
std::vector<const KnownCommand*> named_commands(const Call& call) {
  const CommandTable& table = call.engine().commands;
  if (call.arg_count() <= 2) return {table.top_level().begin(), table.top_level().end()};
  std::vector<const KnownCommand*> commands;
  for (const std::string_view name : call.args_from(2)) commands.push_back(table.find_by_full_name(name));
  return commands;
}

Status command_info(Call& call) {
  const std::vector<const KnownCommand*> commands = named_commands(call);
  call.reply().array(commands.size());
  for (const KnownCommand* command : commands) {
    if (command == nullptr) call.reply().null();
    else write_command_info(call.reply(), *command);
  }
  return {};
}

constexpr Command kCommand{
    .name = "command",
    .arity = at_least(1),
    .flags = kAnyTime,
    .acl = Acl::Connection,
    .run = command_info,
    .summary = "Describes all commands.",
};

constexpr Command kCommandInfo{
    .name = "command|info",
    .arity = at_least(2),
    .flags = kAnyTime,
    .acl = Acl::Connection,
    .run = command_info,
    .syntax = "[name...]",
    .summary = "Returns commands' arity, flags and key positions.",
};

Status command_docs(Call& call) {
  std::vector<const KnownCommand*> commands = named_commands(call);
  std::erase(commands, nullptr);
  call.reply().map(commands.size());
  for (const KnownCommand* command : commands) write_command_docs(call.reply().field(command->name), *command);
  return {};
}

constexpr Command kCommandDocs{
    .name = "command|docs",
    .arity = at_least(2),
    .flags = kAnyTime,
    .acl = Acl::Connection,
    .run = command_docs,
    .syntax = "[name...]",
    .summary = "Returns commands' summaries and arguments.",
};

Status command_count(Call& call) { return call.reply().integer(call.engine().commands.top_level().size()); }

constexpr Command kCommandCount{
    .name = "command|count",
    .arity = exactly(2),
    .flags = kAnyTime,
    .acl = Acl::Connection,
    .run = command_count,
    .summary = "Counts the commands.",
};

Status command_list(Call& call) {
  std::string pattern = "*";
  std::optional<std::string> category;
  std::optional<std::string_view> module;
  Args args = call.args_from(2);
  while (args.accept("FILTERBY", 2)) {
    if (args.accept("PATTERN")) pattern = lowercase(args.text());
    else if (args.accept("ACLCAT")) category = '@' + lowercase(args.text());
    else if (args.accept("MODULE")) module = args.text();
    else args.fail(errors::kSyntax);
  }
  if (Status parsed = args.finish(); !parsed) return parsed;

  std::vector<std::string_view> names;
  for (const KnownCommand& command : call.engine().commands.all()) {
    if (!module && glob_matches(pattern, command.name) &&
        (!category || std::ranges::count(category_names(command), *category) > 0)) {
      names.push_back(command.name);
    }
  }
  return call.reply().bulks(names);
}

constexpr Command kCommandList{
    .name = "command|list",
    .arity = at_least(2),
    .flags = kAnyTime,
    .acl = Acl::Connection,
    .run = command_list,
    .syntax = "[FILTERBY (MODULE name|ACLCAT category|PATTERN pattern)]",
    .summary = "Returns commands' names.",
};

template <bool WithFlags>
Status command_getkeys(Call& call) {
  const Words words = call.words().subspan(2);
  const KnownCommand* command = call.engine().commands.resolve(words);
  if (command == nullptr) return ErrorText{"ERR Invalid command specified"};
  if (command->keys.all().empty()) return ErrorText{"ERR The command has no key arguments"};
  if (!command->arity.accepts(words.size())) return ErrorText{"ERR Invalid number of arguments specified for command"};
  const std::optional<std::vector<KeyUse>> keys = find_keys(command->keys, words);
  if (!keys) return ErrorText{"ERR Invalid arguments specified for command"};

  Reply reply = call.reply();
  reply.array(keys->size());
  for (const KeyUse& key : *keys) {
    if (WithFlags) reply.array(2);
    reply.bulk(words[key.index]);
    if (WithFlags) reply.name_set(flag_names(key.access));
  }
  return {};
}

constexpr Command kCommandGetKeys{
    .name = "command|getkeys",
    .arity = at_least(3),
    .flags = kAnyTime,
    .acl = Acl::Connection,
    .run = command_getkeys<false>,
    .syntax = "command [arg...]",
    .summary = "Picks out the keys of a command.",
};

constexpr Command kCommandGetKeysAndFlags{
    .name = "command|getkeysandflags",
    .arity = at_least(3),
    .flags = kAnyTime,
    .acl = Acl::Connection,
    .run = command_getkeys<true>,
    .syntax = "command [arg...]",
    .summary = "Picks out the keys of a command, with what it may do to each.",
};

}  // namespace

Family introspection_commands() {
  return {"server",
          {kCommand, kCommandInfo, kCommandDocs, kCommandCount, kCommandList, kCommandGetKeys, kCommandGetKeysAndFlags,
           help_command("command|help", Acl::Connection)}};
}

}  // namespace winnow
