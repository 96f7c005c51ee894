// The settings of Redis and Valkey that Winnow does not act on, so that their files start it or are refused
// with a reason.

#include "winnow/config/formats.h"
#include "winnow/config/setting_table.h"

namespace winnow {
namespace {

using namespace formats;

struct Known {
  std::string_view names;
  std::string_view default_value;
  Trait traits = Trait::None;
};

// Checks a value and returns it as CONFIG GET shows it.
using Normalizer = std::function<Result<std::string>(std::string_view text)>;

template <typename T>
Normalizer normalizer(const Format<T>& format) {
  return [=](std::string_view text) -> Result<std::string> {
    T value{};
    if (Status parsed = format.parse(text, value); !parsed) return parsed;
    return format.print(value);
  };
}

constexpr Known kInertSwitches[] = {
    {"activedefrag", "no"},
    {"activerehashing", "yes"},
    {"always-show-logo", "no"},
    {"aof-rewrite-incremental-fsync", "yes"},
    {"aof-timestamp-enabled", "no"},
    {"aof-use-rdb-preamble", "yes"},
    {"cluster-allow-pubsubshard-when-down", "yes"},
    {"cluster-allow-reads-when-down", "no"},
    {"cluster-allow-replica-migration", "yes"},
    {"cluster-replica-no-failover cluster-slave-no-failover", "no"},
    {"cluster-require-full-coverage", "yes"},
    {"crash-log-enabled", "yes"},
    {"crash-memcheck-enabled", "yes"},
    {"disable-thp", "yes"},
    {"dual-channel-replication-enabled", "no"},
    {"dynamic-hz", "yes"},
    {"extended-redis-compatibility", "no"},
    {"hide-user-data-from-log", "no"},
    {"io-threads-do-reads", "no"},
    {"jemalloc-bg-thread", "yes"},
    {"key-memory-histograms", "no"},
    {"lazyfree-lazy-eviction", "no"},
    {"lazyfree-lazy-expire", "no"},
    {"lazyfree-lazy-server-del", "no"},
    {"lazyfree-lazy-user-del", "no"},
    {"lazyfree-lazy-user-flush", "no"},
    {"lua-replicate-commands", "yes"},
    {"mptcp", "no"},
    {"no-appendfsync-on-rewrite", "no"},
    {"rdb-del-sync-files", "no"},
    {"rdb-save-incremental-fsync", "yes"},
    {"rdbchecksum", "yes"},
    {"repl-disable-tcp-nodelay", "no"},
    {"repl-diskless-sync", "yes"},
    {"repl-mptcp", "no"},
    {"replica-ignore-disk-write-errors", "no"},
    {"replica-ignore-maxmemory slave-ignore-maxmemory", "yes"},
    {"replica-lazy-flush slave-lazy-flush", "no"},
    {"set-proc-title", "yes"},
    {"vset-force-single-threaded-execution", "no"},
};

constexpr Known kInertNumbers[] = {
    {"active-defrag-cycle-max", "25"},
    {"active-defrag-cycle-min", "1"},
    {"active-defrag-cycle-us", "500"},
    {"active-defrag-max-scan-fields", "1000"},
    {"active-defrag-threshold-lower", "10"},
    {"active-defrag-threshold-upper", "100"},
    {"active-expire-effort", "1"},
    {"array-slice-size", "4096"},
    {"array-sparse-kmax", "10"},
    {"array-sparse-kmin", "5"},
    {"cluster-announce-bus-port", "0"},
    {"cluster-announce-client-port", "0"},
    {"cluster-announce-client-tls-port", "0"},
    {"cluster-announce-port", "0"},
    {"cluster-announce-tls-port", "0"},
    {"cluster-blacklist-ttl", "60"},
    {"cluster-compatibility-sample-ratio", "0"},
    {"cluster-databases", "1"},
    {"cluster-manual-failover-timeout", "5000"},
    {"cluster-migration-barrier", "1"},
    {"cluster-node-timeout", "15000"},
    {"cluster-port", "0"},
    {"cluster-replica-validity-factor cluster-slave-validity-factor", "10"},
    {"cluster-slot-migration-log-max-len", "1000"},
    {"cluster-slot-migration-write-pause-timeout", "10000"},
    {"commandlog-large-reply-max-len", "128"},
    {"commandlog-large-request-max-len", "128"},
    {"commandlog-reply-larger-than", "1048576"},
    {"commandlog-request-larger-than", "1048576"},
    {"io-threads", "1"},
    {"list-compress-depth", "0"},
    {"list-max-ziplist-entries", "512"},
    {"list-max-ziplist-value", "64"},
    {"lookahead", "16"},
    {"max-new-connections-per-cycle", "10"},
    {"max-new-tls-connections-per-cycle", "1"},
    {"maxmemory-eviction-tenacity", "10"},
    {"prefetch-batch-max-size", "16"},
    {"rdma-completion-vector", "-1"},
    {"rdma-rx-size", "1048576"},
    {"repl-diskless-sync-delay", "5"},
    {"repl-diskless-sync-max-replicas", "0"},
    {"slot-migration-max-failover-repl-bytes", "0"},
    {"stream-idmp-duration", "100"},
    {"stream-idmp-maxsize", "100"},
    {"tls-auto-reload-interval", "0"},
};

constexpr Known kInertSizes[] = {
    {"active-defrag-ignore-bytes", "104857600"}, {"aof-load-corrupt-tail-max-size", "0"},
    {"cluster-link-sendbuf-limit", "0"},         {"cluster-slot-migration-handoff-max-lag-bytes", "1048576"},
    {"replica-full-sync-buffer-limit", "0"},     {"stream-node-max-bytes", "4096"},
};

constexpr Known kInertTexts[] = {
    {"aof-rewrite-cpulist aof_rewrite_cpulist", ""},
    {"availability-zone", ""},
    {"bgsave-cpulist bgsave_cpulist", ""},
    {"bind-source-addr", ""},
    {"bio-cpulist bio_cpulist", ""},
    {"cluster-announce-client-ipv4", ""},
    {"cluster-announce-client-ipv6", ""},
    {"cluster-announce-hostname", ""},
    {"cluster-announce-human-nodename", ""},
    {"cluster-announce-ip", ""},
    {"cluster-config-file", "nodes.conf"},
    {"cluster-config-save-behavior", "sync"},
    {"cluster-slot-stats-enabled", "no", Trait::ManyWords},
    {"ignore-warnings", "", Trait::ManyWords},
    {"locale-collate", ""},
    {"log-format", "legacy"},
    {"log-timestamp-format", "legacy"},
    {"oom-score-adj-values", "0 200 800", Trait::ManyWords},
    {"proc-title-template", "{title} {listen-addr} {server-mode}"},
    {"rdma-bind", "", Trait::ManyWords},
    {"server-cpulist server_cpulist", ""},
};

// The first choice is the default.
constexpr Known kInertChoices[] = {
    {"cluster-preferred-endpoint-type", "ip hostname unknown-endpoint"},
    {"enable-module-command", "no yes local", Trait::Immutable},
    {"propagation-error-behavior", "ignore panic panic-on-replicas"},
    {"rdb-version-check", "strict relaxed"},
    {"repl-diskless-load", "disabled on-empty-db swapdb flushdb flush-before-load"},
    {"sanitize-dump-payload", "no yes clients"},
};

Setting inert(const Known& known, const Normalizer& normalize) {
  Setting setting = Setting::named(known.names, Effect::Inert, known.traits);
  setting.parse = [name = setting.name, normalize](std::string_view text, Settings& settings) -> Status {
    Result<std::string> value = normalize(text);
    if (!value) return value.error();
    settings.inert[name] = *value;
    return {};
  };
  setting.print = [name = setting.name, known](const Settings& settings) {
    const auto given = settings.inert.find(name);
    return given == settings.inert.end() ? std::string(known.default_value) : given->second;
  };
  return setting;
}

Setting unsupported(const Known& known, std::string_view reason) {
  Setting setting = Setting::named(known.names, Effect::Unsupported, known.traits | Trait::ManyWords);
  setting.summary = reason;
  setting.parse = [known, reason](std::string_view text, Settings& /*settings*/) -> Status {
    if (equals_ignoring_case(text, known.default_value)) return {};
    if (has(known.traits, Trait::FileOnly)) return ErrorText{reason};
    return fail("{}, so the only value it accepts is {}", reason, quote_word(known.default_value));
  };
  setting.print = [known](const Settings& /*settings*/) { return std::string(known.default_value); };
  return setting;
}

std::vector<Setting> unsupported_settings() {
  return {
      unsupported({"import-mode", "no"}, "Winnow has no import mode"),
      unsupported({"cluster-enabled", "no"}, "Winnow has no cluster mode"),
      unsupported({"tls-auth-clients-user", "off"}, "Winnow does not log clients in by their certificates"),
      unsupported({"rdma-port", "0"}, "Winnow has no RDMA"),
      unsupported({"loadmodule", "", Trait::FileOnly}, "Winnow loads no modules"),
      unsupported({"oom-score-adj", "no"}, "Winnow leaves its OOM score to the service manager"),
      unsupported({"socket-mark-id", "0"}, "Winnow does not mark its sockets"),
      unsupported({"unixsocketgroup", ""}, "Winnow leaves the Unix socket in the server's own group"),
      unsupported({"hash-seed", ""}, "Winnow's hash seed is always random"),
  };
}

}  // namespace

std::vector<Setting> compatibility_settings() {
  std::vector<Setting> table = unsupported_settings();
  for (const Known& known : kInertSwitches) table.push_back(inert(known, normalizer(boolean())));
  for (const Known& known : kInertNumbers) {
    table.push_back(inert(known, normalizer(integer<std::int64_t>(std::numeric_limits<int>::min()))));
  }
  for (const Known& known : kInertSizes) table.push_back(inert(known, normalizer(memory())));
  for (const Known& known : kInertTexts) table.push_back(inert(known, normalizer(text())));
  for (const auto& [names, choices, traits] : kInertChoices) {
    table.push_back(inert({names, split(choices, ' ')[0], traits}, normalizer(one_of(choices))));
  }
  return table;
}

}  // namespace winnow
