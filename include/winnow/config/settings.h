#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "winnow/base/log.h"
#include "winnow/eviction/policy.h"
#include "winnow/keyspace/keyspace.h"
#include "winnow/resp/request_parser.h"

namespace winnow {

struct ListenSettings {
  int port = 6379;
  std::vector<std::string> addresses = {"*", "-::*"};  // One that starts with "-" may be unavailable.
  std::string unix_socket;
  int unix_socket_permissions = 0;
  int backlog = 511;

  bool operator==(const ListenSettings&) const = default;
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

struct AccessSettings {
  std::string password;
  bool protected_mode = true;
  Permission protected_configs = Permission::No;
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

enum class Supervision : std::uint8_t { No, Systemd, Automatic };

struct ProcessSettings {
  bool daemonize = false;
  std::string pid_file;
  std::string directory = "./";
  Supervision supervision = Supervision::No;
};

// The value of every setting. A default-constructed one holds the defaults.
struct Settings {
  EvictionSettings eviction;
  KeyspaceSettings keyspace;
  ValueSettings values;
  ProtocolSettings protocol;
  ListenSettings listen;
  ClientSettings clients;
  AccessSettings access;
  LatencySettings latency;
  ProcessSettings process;
  LogSettings log;
  // The values given to settings that have no effect, by name.
  std::map<std::string_view, std::string> inert;
};

}  // namespace winnow
