#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "winnow/base/log.h"
#include "winnow/eviction/policy.h"
#include "winnow/keyspace/keyspace.h"
#include "winnow/resp/request_parser.h"

namespace winnow {

struct ListenSettings {
  int port = 6379;
  int tls_port = 0;
  std::vector<std::string> addresses = {"*", "-::*"};  // One that starts with "-" may be unavailable.
  std::string unix_socket;
  int unix_socket_permissions = 0;
  int backlog = 511;

  bool operator==(const ListenSettings&) const = default;
};

struct WebSettings {
  int port = 0;
  std::vector<std::string> addresses = {"127.0.0.1", "-::1"};

  bool operator==(const WebSettings&) const = default;
};

enum class ClientClass : std::uint8_t { Normal, Replica, PubSub };

// A client is closed when its unsent replies pass `hard`, or stay above `soft` for too long. 0 is no limit.
struct OutputLimit {
  std::uint64_t hard = 0;
  std::uint64_t soft = 0;
  std::int64_t soft_seconds = 0;
};
using OutputLimits = std::array<OutputLimit, 3>;  // By ClientClass.

struct ClientMemoryLimit {
  enum class Unit : std::uint8_t { Automatic, Bytes, Percent };

  Unit unit = Unit::Automatic;
  std::uint64_t amount = 0;
};

struct ClientSettings {
  int max_clients = 10'000;
  int idle_timeout_seconds = 0;
  int keepalive_seconds = 300;
  std::uint64_t input_limit = kGiB;
  OutputLimits output_limits = {{{}, {256 * kMiB, 64 * kMiB, 60}, {32 * kMiB, 8 * kMiB, 60}}};
  ClientMemoryLimit memory_limit;
  std::int64_t tracked_keys = 1'000'000;
};

enum class Permission : std::uint8_t { No, Yes, Local };

// One of several lines that start with the same name.
struct Directive {
  std::vector<std::string> words;  // Without that name.
  std::string place;               // Its file and line.
};

enum class Demand : std::uint8_t { No, Yes, Optional };

struct TlsSettings {
  std::string certificate_file;
  std::string key_file;
  std::string key_password;
  std::string authority_file;
  std::string authority_folder;
  std::string dh_file;
  Demand client_certificates = Demand::Yes;
  std::string protocols;
  std::string ciphers;
  std::string suites;
  // For connections to other servers. Without these, it shows its own certificate.
  std::string client_certificate_file;
  std::string client_key_file;
  std::string client_key_password;
  bool for_replication = false;
  bool for_migration = false;
  bool prefers_own_ciphers = false;
  bool caches_sessions = true;
  int session_cache_size = 20'480;
  int session_seconds = 300;
  // Rises whenever one of these is set, even to the same value, so that a renewed file is read again.
  std::uint64_t revision = 0;
};

struct ScriptSettings {
  bool is_enabled = true;
  Millis busy_threshold = 5000;
  std::uint64_t memory_limit = 512 * kMiB;
};

struct AccessSettings {
  std::string password;
  bool protected_mode = true;
  Permission protected_configs = Permission::No;
  Permission debug_command = Permission::No;
  std::string acl_file;
  std::vector<Directive> users;
  std::vector<Directive> renamed_commands;
  bool new_users_have_all_channels = false;
  int refusal_log_length = 128;
};

struct LatencySettings {
  std::int64_t slowlog_micros = 10'000;  // Negative for no slow log.
  std::int64_t slowlog_length = 128;
  int slowlog_arguments = 32;
  std::uint64_t slowlog_argument_size = 128;
  Millis monitor_millis = 0;
  bool tracking = true;
  std::vector<double> percentiles = {50, 99, 99.9};
};

// A snapshot is due when this much time has passed since the last, and this many changes were made.
struct SavePoint {
  std::int64_t seconds;
  std::int64_t changes;
};

// Whose format holds TTLs on hash fields. Without those, there is one that both read.
enum class RdbDialect : std::uint8_t { Redis, Valkey };

struct SnapshotSettings {
  std::vector<SavePoint> save_points = {{3600, 1}, {300, 100}, {60, 10'000}};
  std::string file_name = "dump.rdb";
  bool compresses = true;
  bool stops_writes_on_error = true;
  RdbDialect dialect = RdbDialect::Redis;
};

enum class SyncPolicy : std::uint8_t { EverySecond, Always, Never };

struct AofSettings {
  bool is_on = false;
  SyncPolicy sync = SyncPolicy::EverySecond;
  std::string folder_name = "appendonlydir";
  std::string file_name = "appendonly.aof";
  int rewrite_percentage = 100;
  std::uint64_t rewrite_min_size = 64 * kMiB;
  bool loads_truncated = true;
};

struct Address {
  std::string host;
  int port = 0;

  bool operator==(const Address&) const = default;
};

// Whether the text could be a host's name or address. Such text is safe among the fields of INFO.
inline bool is_host_name(std::string_view text) {
  return !text.empty() && text.size() < 256 &&
         std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~' && c != ',' && c != '='; });
}

struct ReplicationSettings {
  std::optional<Address> primary;
  std::string user;
  std::string password;
  bool is_read_only = true;
  bool serves_stale_data = true;
  int priority = 100;
  bool is_announced = true;
  std::string announced_host;
  int announced_port = 0;
  int timeout_seconds = 60;
  int ping_seconds = 10;
  std::uint64_t backlog_size = 10 * kMiB;
  int backlog_seconds = 3600;
  std::uint64_t spool_size = 8 * kGiB;
  int least_replicas = 0;
  int most_lag_seconds = 10;
  int shutdown_seconds = 10;
};

struct ShutdownOptions {
  std::optional<bool> saves;  // By default, if there are save points.
  bool is_forced = false;
  bool skips_replicas = false;
};

enum class Supervision : std::uint8_t { No, Systemd, Automatic };

struct ProcessSettings {
  bool daemonize = false;
  std::string pid_file;
  std::string directory = "./";
  Supervision supervision = Supervision::No;
  ShutdownOptions on_sigint;
  ShutdownOptions on_sigterm;
};

// The value of every setting. A default-constructed one holds the defaults.
struct Settings {
  EvictionSettings eviction;
  KeyspaceSettings keyspace;
  ValueSettings values;
  ProtocolSettings protocol;
  ListenSettings listen;
  WebSettings web;
  ClientSettings clients;
  AccessSettings access;
  TlsSettings tls;
  ScriptSettings scripts;
  LatencySettings latency;
  SnapshotSettings snapshots;
  AofSettings aof;
  ReplicationSettings replication;
  ProcessSettings process;
  LogSettings log;
  // The values given to settings that have no effect, by name.
  std::map<std::string_view, std::string> inert;
};

// Why new settings cannot take effect, although each is valid.
struct SettingRefusal {
  std::string_view setting;
  std::string cause;
};

}  // namespace winnow
