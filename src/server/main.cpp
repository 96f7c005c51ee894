#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>

#include "winnow/base/log.h"
#include "winnow/config/loader.h"
#include "winnow/engine/identity.h"
#include "winnow/server/crash_report.h"
#include "winnow/server/process_setup.h"
#include "winnow/server/server.h"

namespace winnow {
namespace {

constexpr std::string_view kUsage = R"(Usage: winnow-server [file] [--name value ...]
       winnow-server --help | --version

A Redis-compatible cache. The file is in redis.conf's syntax, or "-" for standard input. Any
setting can also be given as a flag, which overrides the file:

  winnow-server --maxmemory 1gb --maxmemory-policy allkeys-lru
  winnow-server /etc/winnow.conf --port 6380

Settings:
)";

void print_usage() {
  fmt::print("{}", kUsage);
  for (const Setting& setting : real_settings()) {
    fmt::print("  --{} (default: {})\n      {}\n", setting.name, quote_word(setting.print({})), setting.summary);
  }
}

Status load_settings(std::span<const std::string> arguments, Settings& settings, Origin& origin) {
  LocalFileSystem files;
  SettingsLoader loader(settings, files);
  if (!arguments.empty() && !arguments[0].starts_with("--")) {
    const bool is_stdin = arguments[0] == "-";
    if (Status loaded = loader.load_file(is_stdin ? "/dev/stdin" : arguments[0]); !loaded) return loaded;
    if (!is_stdin) origin.config_file = std::filesystem::absolute(arguments[0]).lexically_normal();
    arguments = arguments.subspan(1);
  }
  return loader.load_flags(arguments);
}

void log_start(const Settings& settings, const Origin& origin) {
  log::notice("Winnow {} is starting with {}", WINNOW_VERSION,
              origin.config_file.empty() ? "no configuration file" : quote_word(origin.config_file));
  std::vector<std::string_view> inert;
  for (const auto& [name, value] : settings.inert) inert.push_back(name);
  if (!inert.empty()) log::notice("These settings are accepted but have no effect in Winnow: {}", join(inert, ", "));
}

Status prepare_process(Settings& settings) {
  if (const Status entered = enter_directory(settings.process.directory); !entered) {
    return fail("dir {}: {}", quote_word(settings.process.directory), entered.message());
  }
  if (const Status opened = log::open(settings.log); !opened) {
    return fail("logfile {}: {}", quote_word(settings.log.file), opened.message());
  }
  int& max_clients = settings.clients.max_clients;
  if (const int possible = make_room_for_clients(max_clients); possible < max_clients) {
    log::warning("Lowering maxclients from {} to {}, which is what the limit on open files allows", max_clients,
                 possible);
    max_clients = possible;
  }
  return_large_buffers_to_the_kernel();
  // As in Redis, an operator's closed terminal or log pipe does not stop the server. Nor does a limit on file sizes.
  for (const int signal : {SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  return {};
}

Status serve(std::span<const std::string> arguments) {
  Settings settings;
  Origin origin{.executable = std::filesystem::read_symlink("/proc/self/exe"),
                .directory = std::filesystem::current_path()};
  if (Status loaded = load_settings(arguments, settings, origin); !loaded) return loaded;
  if (Status prepared = prepare_process(settings); !prepared) return prepared;
  log_start(settings, origin);

  const bool is_supervised = settings.process.supervision != Supervision::No && std::getenv("NOTIFY_SOCKET") != nullptr;
  Detachment detachment(settings.process.daemonize && !is_supervised);
  auto server = std::make_unique<Server>(settings, origin);
  report_crashes([running = server.get()] { return running->running_command(); });
  std::optional<PidFile> pid_file;
  Status outcome = server->listen();
  if (outcome) {
    outcome = server->run([&] {
      pid_file.emplace(settings.process.pid_file);
      log::notice("Ready to accept connections");
      detachment.complete();
      if (is_supervised) notify_supervisor("READY=1");
      release_start_up_code();
    });
  }
  if (is_supervised) notify_supervisor("STOPPING=1");
  server->stop_listening();
  if (outcome) log::notice("Stopped");
  else if (!settings.log.file.empty()) log::warning("Cannot start: {}", outcome.message());
  // The kernel takes back the keys' memory far faster than they could be freed one by one.
  [[maybe_unused]] static const Server* volatile const kLeftToTheKernel = server.release();
  return outcome;
}

}  // namespace
}  // namespace winnow

// Nothing catches an exception, so that the report has the stack of the place that threw it.
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  winnow::report_crashes([] { return std::string_view(); });
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string first = arguments.empty() ? "" : arguments[0];
  if (first == "--help" || first == "-h") {
    winnow::print_usage();
  } else if (first == "--version" || first == "-v") {
    fmt::print("Winnow server v={} redis_version={}\n", WINNOW_VERSION, winnow::kRedisVersion);
  } else if (const winnow::Status served = winnow::serve(arguments); !served) {
    fmt::print(stderr, "winnow-server: {}\n", served.message());
    return 1;
  }
  return 0;
}
