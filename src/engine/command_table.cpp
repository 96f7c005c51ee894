#include "winnow/engine/command_table.h"

#include <algorithm>
#include <stdexcept>

namespace winnow {

KnownCommand* KnownCommand::subcommand(std::string_view word) const {
  for (KnownCommand* child : subcommands) {
    if (equals_ignoring_case(word, child->own_name())) return child;
  }
  return nullptr;
}

CommandTable::CommandTable(const std::vector<Family>& families) {
  for (const Family& family : families) {
    for (const Command& command : family.commands) add(command, family.group);
  }
}

void CommandTable::add(const Command& command, std::string_view group) {
  KnownCommand& known =
      commands_.emplace_back(KnownCommand{command, group, commands_.size(), std::string(command.name)});
  if (known.id >= kMostCommands) throw std::length_error("there are more commands than an ACL can hold");
  if (!command.keys.all().empty()) known.first_key = static_cast<std::size_t>(command.keys.all()[0].first_key());

  known.reads_collection = has(command.acl, Acl::List | Acl::Hash | Acl::Set | Acl::SortedSet | Acl::Stream | Acl::Geo);

  const std::string_view name = command.name;
  if (const std::size_t bar = name.find('|'); bar != std::string_view::npos) {
    find(name.substr(0, bar))->subcommands.push_back(&known);
    return;
  }
  top_level_.push_back(&known);
  give_slot(known);
}

Status CommandTable::rename(std::string_view old_name, std::string_view new_name) {
  KnownCommand* command = find(old_name);
  if (command == nullptr) return ErrorText{"No such command in rename-command"};
  if (!new_name.empty() && find(new_name) != nullptr) return ErrorText{"Target command name already exists"};
  command->called = lowercase(new_name);
  command->is_renamed = true;
  for (KnownCommand* child : command->subcommands) child->is_renamed = true;
  if (new_name.empty()) std::erase(top_level_, command);
  slots_ = {};
  for (KnownCommand* known : top_level_) give_slot(*known);
  return {};
}

void CommandTable::give_slot(KnownCommand& known) {
  const std::string_view name = known.called;

  const std::uint64_t print = fingerprint(name);
  std::size_t at = slot_of(print);
  while (slots_[at].command != nullptr) at = (at + 1) % kSlots;
  const bool is_letters = std::ranges::all_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
  slots_[at] = {print, &known, static_cast<std::uint32_t>(name.size()),
                is_letters && name.size() >= 2 && name.size() <= sizeof print};
}

const KnownCommand* CommandTable::find_by_full_name(std::string_view name) const {
  const auto found = std::ranges::find_if(
      commands_, [&](const KnownCommand& command) { return equals_ignoring_case(command.name, name); });
  return found == commands_.end() ? nullptr : &*found;
}

}  // namespace winnow
