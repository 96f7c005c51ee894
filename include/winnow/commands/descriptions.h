#pragma once

#include "winnow/engine/command_table.h"
#include "winnow/resp/reply.h"

namespace winnow {

// A command as COMMAND INFO and COMMAND DOCS present it, with its subcommands.
void write_command_info(Reply reply, const KnownCommand& command);
void write_command_docs(Reply reply, const KnownCommand& command);

std::vector<std::string_view> category_names(const Command& command);

}  // namespace winnow
