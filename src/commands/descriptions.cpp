#include "winnow/commands/descriptions.h"

#include "winnow/commands/syntax.h"

namespace winnow {
namespace {

template <typename Flags>
std::vector<std::string_view> names_in(Flags set, std::span<const std::string_view> names) {
  std::vector<std::string_view> present;
  for (std::size_t bit = 0; bit < names.size(); ++bit) {
    if (has(set, static_cast<Flags>(1U << bit))) present.push_back(names[bit]);
  }
  return present;
}

// The keys as one range with a step, which is all that clients older than key specifications understand.
struct LegacyRange {
  int first = 0;
  int last = 0;
  int step = 0;
  bool is_complete = true;
};

LegacyRange legacy_range(const KeySpecs& specs) {
  LegacyRange range;
  for (const KeySpec& spec : specs.all()) {
    if (spec.counted || !spec.keyword.empty()) {
      range.is_complete = false;
      continue;
    }
    if (range.first == 0) range.first = spec.first;
    range.last = spec.last < 0 ? spec.last : spec.first + spec.last;
    range.step = spec.step;
  }
  return range;
}

void write_search(Reply reply, std::string_view type, std::initializer_list<std::pair<std::string_view, int>> numbers) {
  reply.map(2);
  reply.field("type").bulk(type);
  reply.field("spec").map(numbers.size());
  for (const auto& [name, number] : numbers) reply.field(name).integer(number);
}

void write_key_spec(Reply reply, const KeySpec& spec) {
  reply.map(3);
  reply.field("flags").name_set(flag_names(spec.access));
  if (spec.keyword.empty()) {
    write_search(reply.field("begin_search"), "index", {{"index", spec.first}});
  } else {
    reply.field("begin_search").map(2);
    reply.field("type").bulk("keyword");
    reply.field("spec").map(2);
    reply.field("keyword").bulk(spec.keyword);
    reply.field("startfrom").integer(spec.search_from);
  }
  reply.field("find_keys");
  if (spec.counted) write_search(reply, "keynum", {{"keynumidx", 0}, {"firstkey", 1}, {"keystep", spec.step}});
  else
    write_search(reply, "range", {{"lastkey", spec.last}, {"keystep", spec.step}, {"limit", spec.takes_half ? 2 : 0}});
}

// Key arguments take the command's key specifications in order; the last serves for any more.
class ArgumentWriter {
 public:
  ArgumentWriter(Reply reply, const Command& command) : reply_(reply), spec_count_(command.keys.all().size()) {}

  void write(const std::vector<Argument>& arguments) {
    reply_.array(arguments.size());
    for (const Argument& argument : arguments) write(argument);
  }

 private:
  void write(const Argument& argument) {
    std::vector<std::string_view> flags;
    if (argument.optional) flags.emplace_back("optional");
    if (argument.multiple) flags.emplace_back("multiple");
    if (argument.repeats_token) flags.emplace_back("multiple_token");
    const bool is_key = argument.type == "key" && spec_count_ > 0;

    reply_.map(3U + (is_key ? 1 : 0) + (argument.token.empty() ? 0 : 1) + (flags.empty() ? 0 : 1));
    reply_.field("name").bulk(argument.name);
    reply_.field("type").bulk(argument.type);
    if (argument.parts.empty()) reply_.field("display_text").bulk(argument.name);
    if (is_key) reply_.field("key_spec_index").integer(std::min(keys_written_++, spec_count_ - 1));
    if (!argument.token.empty()) reply_.field("token").bulk(argument.token);
    if (!flags.empty()) reply_.field("flags").name_set(flags);
    if (!argument.parts.empty()) {
      reply_.field("arguments");
      write(argument.parts);
    }
  }

  Reply reply_;
  std::size_t spec_count_;
  std::size_t keys_written_ = 0;
};

}  // namespace

std::vector<std::string_view> category_names(const Command& command) {
  return names_in(command.categories(), kAclNames);
}

void write_command_info(Reply reply, const KnownCommand& command) {
  const LegacyRange range = legacy_range(command.keys);
  std::vector<std::string_view> flags = names_in(command.flags, kFlagNames);
  if (!range.is_complete || has(command.flags, Flag::FollowsPatterns)) flags.emplace_back("movablekeys");

  reply.array(10);
  reply.bulk(command.name);
  reply.integer(command.arity.words);
  reply.name_set(flags);
  reply.integer(range.first);
  reply.integer(range.last);
  reply.integer(range.step);
  reply.name_set(category_names(command));
  reply.set(0);  // Tips, which say how to route a command in a cluster.
  reply.set(command.keys.all().size());
  for (const KeySpec& spec : command.keys.all()) write_key_spec(reply, spec);
  if (command.subcommands.empty()) reply.set(0);
  else reply.array(command.subcommands.size());
  for (const KnownCommand* child : command.subcommands) write_command_info(reply, *child);
}

void write_command_docs(Reply reply, const KnownCommand& command) {
  reply.map(2U + (command.syntax.empty() ? 0 : 1) + (command.subcommands.empty() ? 0 : 1));
  reply.field("summary").bulk(command.summary);
  reply.field("group").bulk(command.group);
  if (!command.syntax.empty()) ArgumentWriter(reply.field("arguments"), command).write(parse_syntax(command.syntax));
  if (command.subcommands.empty()) return;
  reply.field("subcommands").map(command.subcommands.size());
  for (const KnownCommand* child : command.subcommands) write_command_docs(reply.field(child->name), *child);
}

}  // namespace winnow
