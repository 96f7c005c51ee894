#pragma once

#include <vector>

#include "winnow/engine/command.h"

namespace winnow {

std::vector<Family> all_families();

// One for each file of commands.
Family client_commands();
Family config_commands();
Family connection_commands();
Family counter_commands();
Family database_commands();
Family expire_commands();
Family info_commands();
Family introspection_commands();
Family key_commands();
Family lcs_commands();
Family memory_commands();
Family object_commands();
Family scan_commands();
Family server_commands();
Family slowlog_commands();
Family standalone_commands();
Family string_commands();
Family string_set_commands();

}  // namespace winnow
