#pragma once

#include <vector>

#include "winnow/engine/call.h"
#include "winnow/engine/command.h"

namespace winnow {

std::vector<Family> all_families();

// One for each file of commands.
Family acl_commands();
Family bitfield_commands();
Family bitmap_commands();
Family client_commands();
Family config_commands();
Family connection_commands();
Family counter_commands();
Family database_commands();
Family dump_commands();
Family migrate_commands();
Family persistence_commands();
Family replication_commands();
Family wait_commands();
Family cache_commands();
Family expire_commands();
Family function_commands();
Family geo_commands();
Family geo_search_commands();
Family hash_commands();
Family hash_expiry_commands();
Family hyperloglog_commands();
Family info_commands();
Family introspection_commands();
Family key_commands();
Family latency_commands();
Family lcs_commands();
Family list_commands();
Family list_pop_commands();
Family memory_commands();
Family object_commands();
Family pubsub_commands();
Family scan_commands();
Family script_commands();
Family server_commands();
Family set_algebra_commands();
Family set_commands();
Family slowlog_commands();
Family sort_commands();
Family sorted_set_algebra_commands();
Family sorted_set_commands();
Family sorted_set_pop_commands();
Family sorted_set_range_commands();
Family standalone_commands();
Family stream_commands();
Family stream_delete_commands();
Family stream_group_commands();
Family stream_info_commands();
Family stream_pending_commands();
Family stream_read_commands();
Family string_commands();
Family string_set_commands();
Family tracking_commands();
Family transaction_commands();

// The commonest sets of flags.
inline constexpr Flag kQuickRead = Flag::ReadOnly | Flag::Fast;
inline constexpr Flag kQuickWrite = Flag::Write | Flag::Fast;
inline constexpr Flag kGrowingWrite = Flag::Write | Flag::DenyOom;

}  // namespace winnow
