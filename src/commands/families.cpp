#include "winnow/commands/families.h"

namespace winnow {

std::vector<Family> all_families() {
  // The busiest come first, so that they get the first choice of slots in the table.
  return {
      string_commands(),   string_set_commands(), counter_commands(),    lcs_commands(),           key_commands(),
      expire_commands(),   scan_commands(),       object_commands(),     connection_commands(),    client_commands(),
      database_commands(), config_commands(),     info_commands(),       introspection_commands(), memory_commands(),
      slowlog_commands(),  server_commands(),     standalone_commands(),
  };
}

}  // namespace winnow
