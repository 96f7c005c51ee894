#include "winnow/commands/families.h"

namespace winnow {

std::vector<Family> all_families() {
  // The busiest come first, so that they get the first choice of slots in the table.
  return {
      string_commands(),
      string_set_commands(),
      counter_commands(),
      key_commands(),
      expire_commands(),
      hash_commands(),
      list_commands(),
      list_pop_commands(),
      set_commands(),
      sorted_set_commands(),
      sorted_set_range_commands(),
      sorted_set_pop_commands(),
      transaction_commands(),
      pubsub_commands(),
      script_commands(),
      function_commands(),
      stream_commands(),
      stream_read_commands(),
      stream_pending_commands(),
      stream_group_commands(),
      stream_info_commands(),
      hash_expiry_commands(),
      set_algebra_commands(),
      sorted_set_algebra_commands(),
      bitmap_commands(),
      bitfield_commands(),
      hyperloglog_commands(),
      geo_commands(),
      geo_search_commands(),
      lcs_commands(),
      scan_commands(),
      sort_commands(),
      object_commands(),
      dump_commands(),
      connection_commands(),
      client_commands(),
      tracking_commands(),
      database_commands(),
      config_commands(),
      info_commands(),
      introspection_commands(),
      memory_commands(),
      slowlog_commands(),
      latency_commands(),
      server_commands(),
      standalone_commands(),
      acl_commands(),
  };
}

}  // namespace winnow
