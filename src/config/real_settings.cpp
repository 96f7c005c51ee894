// The settings that Winnow acts on. Their defaults are those of the structs in settings.h.

#include "winnow/config/formats.h"
#include "winnow/config/setting_table.h"

namespace winnow {
namespace {

using namespace formats;

// Adds settings that live in one part of Settings.
template <typename Part>
class Section {
 public:
  Section(std::vector<Setting>& table, Part Settings::* part) : table_(table), part_(part) {}

  template <typename T>
  Section& add(std::string_view names, T Part::* field, const Format<T>& format, std::string_view summary,
               Trait traits = Trait::None) {
    Setting& setting = table_.emplace_back(Setting::named(names, Effect::Real, traits));
    setting.summary = summary;
    setting.parse = [part = part_, field, parse = format.parse](std::string_view text, Settings& settings) {
      return parse(text, settings.*part.*field);
    };
    setting.print = [part = part_, field, print = format.print](const Settings& settings) {
      return print(settings.*part.*field);
    };
    return *this;
  }

 private:
  std::vector<Setting>& table_;
  Part Settings::* part_;
};

constexpr std::uint64_t kLargestSize = std::numeric_limits<std::int64_t>::max();

void add_cache_settings(std::vector<Setting>& table) {
  Section(table, &Settings::eviction)
      .add("maxmemory", &EvictionSettings::maxmemory, memory(), "The most memory that data may use; 0 for no limit.")
      .add("maxmemory-policy", &EvictionSettings::policy, policy(), "Which keys go when memory is full.")
      .add("maxmemory-protect", &EvictionSettings::protected_prefixes, prefixes(),
           "Keys that start with one of these prefixes are never evicted.", Trait::ManyWords | Trait::Cumulative)
      .add("maxmemory-headroom", &EvictionSettings::headroom_percent, percentage(),
           "The percentage of `maxmemory` that is kept free by evicting ahead.")
      .add("maxmemory-samples", &EvictionSettings::samples, integer(1, 64), "Keys compared for each eviction.")
      .add("lfu-log-factor", &EvictionSettings::lfu_log_factor, integer(),
           "The higher, the more uses it takes to raise a key's LFU counter.")
      .add("lfu-decay-time", &EvictionSettings::lfu_decay_minutes, integer(),
           "Idle minutes that lower a key's LFU counter by one; 0 for never.");

  constexpr int kMostDatabases = 1 << 16;
  Section(table, &Settings::keyspace)
      .add("databases", &KeyspaceSettings::databases, integer(1, kMostDatabases), "How many databases there are.",
           Trait::Immutable)
      .add("hz", &KeyspaceSettings::hz, clamped(1, 500), "Expiry cycles a second, from 1 to 500.")
      .add("ttl-jitter", &KeyspaceSettings::jitters, jitters(),
           "Pairs of a prefix, or `*`, and the most percent by which its keys' relative TTLs are shortened.",
           Trait::ManyWords | Trait::Cumulative)
      .add("notify-keyspace-events", &KeyspaceSettings::notified, event_classes(),
           "The classes of keyspace notification to publish, in Redis's letters.");
}

void add_value_settings(std::vector<Setting>& table) {
  const Format<std::int64_t> count = integer<std::int64_t>();
  const Format<std::uint64_t> size = memory(0, kLargestSize);
  Section(table, &Settings::values)
      .add("hash-max-listpack-entries hash-max-ziplist-entries", &ValueSettings::hash_entries, count,
           "The most fields of a packed hash.")
      .add("hash-max-listpack-value hash-max-ziplist-value", &ValueSettings::hash_value, size,
           "The longest field or value of a packed hash.")
      .add("set-max-intset-entries", &ValueSettings::set_integers, count,
           "The most members of a packed set of integers.")
      .add("set-max-listpack-entries", &ValueSettings::set_entries, count, "The most members of another packed set.")
      .add("set-max-listpack-value", &ValueSettings::set_value, size, "The longest member of a packed set.")
      .add("zset-max-listpack-entries zset-max-ziplist-entries", &ValueSettings::sorted_set_entries, count,
           "The most members of a packed sorted set.")
      .add("zset-max-listpack-value zset-max-ziplist-value", &ValueSettings::sorted_set_value, size,
           "The longest member of a packed sorted set.")
      .add("list-max-listpack-size list-max-ziplist-size", &ValueSettings::list_size,
           integer(std::numeric_limits<int>::min()), "The most items of a packed list, or -1 to -5 for 4 to 64 KB.")
      .add("stream-node-max-entries", &ValueSettings::stream_node_entries, count,
           "Trimming a stream with `~` removes a multiple of this many entries.")
      .add("hll-sparse-max-bytes", &ValueSettings::sparse_sketch_bytes, size,
           "The size at which a HyperLogLog changes to its dense form of 12 KB.");
}

void add_connection_settings(std::vector<Setting>& table) {
  Section(table, &Settings::listen)
      .add("port", &ListenSettings::port, integer(0, 65535), "The TCP port; 0 for none.")
      .add("tls-port", &ListenSettings::tls_port, integer(0, 65535), "The TCP port for TLS; 0 for none.")
      .add("bind", &ListenSettings::addresses, addresses(),
           "The addresses to listen on. One marked with `-` is skipped if the machine lacks it.", Trait::ManyWords)
      .add("unixsocket", &ListenSettings::unix_socket, text(), "The path of a Unix socket to listen on.",
           Trait::Immutable)
      .add("unixsocketperm", &ListenSettings::unix_socket_permissions, file_permissions(),
           "The Unix socket's permissions in octal; 0 leaves them to the umask.", Trait::Immutable)
      .add("tcp-backlog", &ListenSettings::backlog, integer(), "Connections that may wait to be accepted.",
           Trait::Immutable);

  Section(table, &Settings::web)
      .add("http-port", &WebSettings::port, integer(0, 65535),
           "The port for the cache's page and /metrics; 0 for none.")
      .add("http-bind", &WebSettings::addresses, addresses(), "The addresses for that, as in `bind`.",
           Trait::ManyWords);
  Section(table, &Settings::clients)
      .add("maxclients", &ClientSettings::max_clients, integer(1), "The most clients at once.")
      .add("timeout", &ClientSettings::idle_timeout_seconds, integer(),
           "Seconds after which an idle client is closed; 0 for never.")
      .add("tcp-keepalive", &ClientSettings::keepalive_seconds, integer(),
           "Idle seconds before TCP checks on a new client's peer; 0 for never.")
      .add("maxmemory-clients", &ClientSettings::memory_limit, client_memory_limit(),
           "The budget for all clients' buffers: a size, a percentage of `maxmemory`, `auto`, or 0 for none.")
      .add("tracking-table-max-keys", &ClientSettings::tracked_keys, integer<std::int64_t>(),
           "The most keys that CLIENT TRACKING remembers; 0 for no limit. Others are invalidated early.")
      .add("client-query-buffer-limit", &ClientSettings::input_limit, memory(kMiB, kLargestSize),
           "A client with more unprocessed input is closed.")
      .add("client-output-buffer-limit", &ClientSettings::output_limits, output_limits(),
           "For each class of client: a hard limit on unsent replies, a soft one, and seconds allowed above it.",
           Trait::ManyWords);

  Section(table, &Settings::protocol)
      .add("proto-max-bulk-len", &ProtocolSettings::max_bulk_length, memory(kMiB, kLargestSize),
           "The longest argument or string. An argument is never longer than 4 GB.");
}

void add_security_settings(std::vector<Setting>& table) {
  constexpr Trait kDirective = Trait::FileOnly | Trait::Repeated | Trait::ManyWords | Trait::Secret | Trait::Immutable;
  Section(table, &Settings::access)
      .add("requirepass", &AccessSettings::password, text(), "The default user's password.", Trait::Secret)
      .add("protected-mode", &AccessSettings::protected_mode, boolean(),
           "Refuses clients from other machines while the default user has no password.")
      .add("user", &AccessSettings::users, directives(), "A user's name and rules, a line for each.", kDirective)
      .add("aclfile", &AccessSettings::acl_file, text(), "A file of `user` lines, for ACL LOAD and ACL SAVE.",
           Trait::Immutable)
      .add("acl-pubsub-default", &AccessSettings::new_users_have_all_channels,
           one_of<bool>("resetchannels allchannels"), "The channels that a new user starts with.")
      .add("acllog-max-len", &AccessSettings::refusal_log_length, integer(), "Entries that ACL LOG keeps.")
      .add("rename-command", &AccessSettings::renamed_commands, directives(),
           "A command and its new name, or `\"\"` to remove it.", kDirective)
      .add("enable-protected-configs", &AccessSettings::protected_configs, one_of<Permission>("no yes local"),
           "Who may change `dir` and `dbfilename` by CONFIG SET: `no`, `yes` or `local`.", Trait::Immutable)
      .add("enable-debug-command", &AccessSettings::debug_command, one_of<Permission>("no yes local"),
           "Who may run DEBUG.", Trait::Immutable);

  Section(table, &Settings::scripts)
      .add("enable-scripting", &ScriptSettings::is_enabled, boolean(), "Lets scripts and functions be loaded and run.",
           Trait::Immutable)
      .add("busy-reply-threshold lua-time-limit", &ScriptSettings::busy_threshold, integer<Millis>(),
           "Milliseconds after which a script makes other clients get BUSY, and can be killed; 0 for never.")
      .add("script-memory-limit", &ScriptSettings::memory_limit, memory(kMiB, 4 * kGiB),
           "The most memory for all scripts, and as much again for all functions.");

  Section(table, &Settings::tls)
      .add("tls-cert-file", &TlsSettings::certificate_file, text(), "The server's certificate and its chain, in PEM.")
      .add("tls-key-file", &TlsSettings::key_file, text(), "Its private key, in PEM.")
      .add("tls-key-file-pass", &TlsSettings::key_password, text(), "The key's passphrase.", Trait::Secret)
      .add("tls-ca-cert-file", &TlsSettings::authority_file, text(), "The authorities that sign clients' certificates.")
      .add("tls-ca-cert-dir", &TlsSettings::authority_folder, text(),
           "The same as a folder, hashed by `openssl rehash`.")
      .add("tls-auth-clients", &TlsSettings::client_certificates, one_of<Demand>("no yes optional"),
           "Whether clients need a certificate: `yes`, `no` or `optional`.")
      .add("tls-replication", &TlsSettings::for_replication, boolean(), "Connects to the primary by TLS.")
      .add("tls-cluster", &TlsSettings::for_migration, boolean(), "Makes MIGRATE connect by TLS.")
      .add("tls-client-cert-file", &TlsSettings::client_certificate_file, text(),
           "The certificate for those two; empty for the server's own.")
      .add("tls-client-key-file", &TlsSettings::client_key_file, text(), "Its private key.")
      .add("tls-client-key-file-pass", &TlsSettings::client_key_password, text(), "That key's passphrase.",
           Trait::Secret)
      .add("tls-protocols", &TlsSettings::protocols, text(), "The versions allowed; empty for `TLSv1.2 TLSv1.3`.",
           Trait::ManyWords)
      .add("tls-ciphers", &TlsSettings::ciphers, text(), "OpenSSL's cipher list up to TLS 1.2.")
      .add("tls-ciphersuites", &TlsSettings::suites, text(), "The same for TLS 1.3.")
      .add("tls-prefer-server-ciphers", &TlsSettings::prefers_own_ciphers, boolean(),
           "Chooses a cipher in the server's order.")
      .add("tls-dh-params-file", &TlsSettings::dh_file, text(), "Parameters for DHE ciphers.")
      .add("tls-session-caching", &TlsSettings::caches_sessions, boolean(), "Lets clients resume sessions.")
      .add("tls-session-cache-size", &TlsSettings::session_cache_size, integer(),
           "Sessions kept for that; 0 for no limit.")
      .add("tls-session-cache-timeout", &TlsSettings::session_seconds, integer(), "Seconds for which one is kept.");
}

void add_persistence_settings(std::vector<Setting>& table) {
  Section(table, &Settings::snapshots)
      .add("save", &SnapshotSettings::save_points, save_points(),
           "Pairs of seconds and changes after which a snapshot is saved; `\"\"` for never.",
           Trait::ManyWords | Trait::Cumulative)
      .add("dbfilename", &SnapshotSettings::file_name, file_name(), "The snapshot's file in `dir`.", Trait::Protected)
      .add("rdbcompression", &SnapshotSettings::compresses, boolean(), "Compresses strings in snapshots.")
      .add("rdb-dialect", &SnapshotSettings::dialect, one_of<RdbDialect>("redis valkey"),
           "Whose format snapshots and DUMP use for TTLs on hash fields: `redis` or `valkey`.")
      .add("stop-writes-on-bgsave-error", &SnapshotSettings::stops_writes_on_error, boolean(),
           "Refuses writes while there are save points and the last snapshot has failed.");
  Section(table, &Settings::aof)
      .add("appendonly", &AofSettings::is_on, boolean(), "Logs every write in the append-only file.")
      .add("appendfsync", &AofSettings::sync, one_of<SyncPolicy>("everysec always no"),
           "When that is synced to the disk: `everysec`, `always` or `no`.")
      .add("appenddirname", &AofSettings::folder_name, file_name(), "Its folder in `dir`.", Trait::Immutable)
      .add("appendfilename", &AofSettings::file_name, file_name(), "What its files' names start with.",
           Trait::Immutable)
      .add("auto-aof-rewrite-percentage", &AofSettings::rewrite_percentage, integer(),
           "It is rewritten when it has grown by this much; 0 for never.")
      .add("auto-aof-rewrite-min-size", &AofSettings::rewrite_min_size, memory(0, kLargestSize),
           "It is not rewritten automatically while it is smaller than this.")
      .add("aof-load-truncated", &AofSettings::loads_truncated, boolean(),
           "Starts even if its last command or transaction is cut short.");
}

void add_replication_settings(std::vector<Setting>& table) {
  using Own = ReplicationSettings;
  Section(table, &Settings::replication)
      .add("replicaof slaveof", &Own::primary, primary(), "The host and port of the primary to follow.",
           Trait::Immutable | Trait::ManyWords | Trait::NeverEmpty)
      .add("masteruser primaryuser", &Own::user, text(), "The user as which to log in there.", Trait::Secret)
      .add("masterauth primaryauth", &Own::password, text(), "The password for that.", Trait::Secret)
      .add("replica-read-only slave-read-only", &Own::is_read_only, boolean(), "Makes a replica refuse writes.")
      .add("replica-serve-stale-data slave-serve-stale-data", &Own::serves_stale_data, boolean(),
           "Lets a replica answer reads while its link is down.")
      .add("replica-priority slave-priority", &Own::priority, integer(),
           "Sentinel promotes the replica with the lowest, and never one with 0.")
      .add("replica-announced", &Own::is_announced, boolean(), "Lets Sentinel tell clients of this replica.")
      .add("replica-announce-ip slave-announce-ip", &Own::announced_host, text(),
           "The address under which the primary lists this replica.")
      .add("replica-announce-port slave-announce-port", &Own::announced_port, integer(0, 65535),
           "The same for its port.")
      .add("repl-timeout", &Own::timeout_seconds, integer(1), "Seconds of silence after which a link is closed.")
      .add("repl-ping-replica-period repl-ping-slave-period", &Own::ping_seconds, integer(1),
           "Seconds between a primary's signs of life.")
      .add("repl-backlog-size", &Own::backlog_size, memory(1, kLargestSize),
           "The latest changes that stay in memory for replicas that reconnect.")
      .add("repl-backlog-ttl", &Own::backlog_seconds, integer(),
           "Seconds without replicas after which a primary drops them; 0 for never.")
      .add("repl-spool-size", &Own::spool_size, memory(0, kLargestSize),
           "The most changes that wait on disk for a replica that is behind.")
      .add("min-replicas-to-write min-slaves-to-write", &Own::least_replicas, integer(),
           "A primary with fewer good replicas refuses writes.")
      .add("min-replicas-max-lag min-slaves-max-lag", &Own::most_lag_seconds, integer(),
           "A good replica has answered within so many seconds.")
      .add("shutdown-timeout", &Own::shutdown_seconds, integer(),
           "Seconds for which a shutdown waits for replicas to catch up.");
}

void add_operation_settings(std::vector<Setting>& table) {
  Section(table, &Settings::latency)
      .add("slowlog-log-slower-than commandlog-execution-slower-than", &LatencySettings::slowlog_micros,
           integer<std::int64_t>(-1), "Microseconds from which a command enters the slow log; -1 for never.")
      .add("slowlog-max-len commandlog-slow-execution-max-len", &LatencySettings::slowlog_length,
           integer<std::int64_t>(), "Entries that the slow log keeps.")
      .add("slowlog-entry-max-argc", &LatencySettings::slowlog_arguments, integer(2),
           "Arguments that a slow log entry keeps.")
      .add("slowlog-entry-max-string-len", &LatencySettings::slowlog_argument_size, memory(1, kLargestSize),
           "Bytes of each argument that a slow log entry keeps.")
      .add("latency-monitor-threshold", &LatencySettings::monitor_millis, integer<Millis>(),
           "Milliseconds from which LATENCY records a command or a slice; 0 for never.")
      .add("latency-tracking", &LatencySettings::tracking, boolean(), "Keeps a histogram of each command's times.")
      .add("latency-tracking-info-percentiles", &LatencySettings::percentiles, percentiles(),
           "The percentiles in INFO latencystats.", Trait::ManyWords);

  Section(table, &Settings::log)
      .add("loglevel", &LogSettings::level, one_of<LogLevel>("debug verbose notice warning nothing"),
           "`debug`, `verbose`, `notice`, `warning` or `nothing`.")
      .add("logfile", &LogSettings::file, text(), "The log's path; empty for standard output.", Trait::Immutable)
      .add("syslog-enabled", &LogSettings::to_syslog, boolean(), "Logs to syslog too.", Trait::Immutable)
      .add("syslog-ident", &LogSettings::syslog_ident, text(), "The program's name in syslog.", Trait::Immutable)
      .add("syslog-facility", &LogSettings::syslog_facility,
           one_of<int>("local0 local1 local2 local3 local4 local5 local6 local7 user"),
           "`user`, or `local0` to `local7`.", Trait::Immutable);

  Section(table, &Settings::process)
      .add("daemonize", &ProcessSettings::daemonize, boolean(), "Runs in the background.", Trait::Immutable)
      .add("pidfile", &ProcessSettings::pid_file, text(), "A file that holds the process id while the server runs.",
           Trait::Immutable)
      .add("dir", &ProcessSettings::directory, text(), "The working directory, where data is saved.", Trait::Protected)
      .add("shutdown-on-sigterm", &ProcessSettings::on_sigterm, shutdown_options(),
           "SHUTDOWN's options for SIGTERM, or `default`.", Trait::ManyWords)
      .add("shutdown-on-sigint", &ProcessSettings::on_sigint, shutdown_options(), "The same for SIGINT.",
           Trait::ManyWords)
      .add("supervised", &ProcessSettings::supervision, one_of<Supervision>("no systemd auto"),
           "With `systemd` or `auto`, tells systemd when the server is ready.", Trait::Immutable);
}

}  // namespace

std::vector<Setting> real_settings() {
  std::vector<Setting> table;
  add_cache_settings(table);
  add_value_settings(table);
  add_connection_settings(table);
  add_security_settings(table);
  add_persistence_settings(table);
  add_replication_settings(table);
  add_operation_settings(table);
  return table;
}

}  // namespace winnow
