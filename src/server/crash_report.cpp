#include "winnow/server/crash_report.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <exception>
#include <stacktrace>

#include "winnow/base/bytes.h"
#include "winnow/base/log.h"

namespace winnow {
namespace {

constexpr std::array kFatalSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

std::function<std::string_view()> name_running_command;

void log_stack() {
  constexpr std::size_t kMostFrames = 48;
  for (const std::stacktrace_entry& frame : std::stacktrace::current(0, kMostFrames)) {
    log::warning("{}", std::to_string(frame));
  }
}

// Logging takes locks that the crash may have left held, so an alarm ends a report that hangs.
void report_crash(std::string_view cause) {
  constexpr unsigned kSecondsToReport = 10;
  for (const int signal : kFatalSignals) std::signal(signal, SIG_DFL);
  ::alarm(kSecondsToReport);

  log::set_level(LogLevel::Warning);
  log::warning("Winnow {} has crashed: {}", WINNOW_VERSION, cause);
  if (::gettid() != ::getpid()) log::warning("It happened on a disk thread");
  else if (const std::string_view command = name_running_command(); !command.empty())
    log::warning("The running command was {}", command);
  log_stack();
}

void on_fatal_signal(int signal) {
  report_crash(::strsignal(signal));
  ::raise(signal);
}

[[noreturn]] void on_terminate() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
    report_crash("an internal check failed");
  } catch (const std::bad_alloc&) {
    report_crash("out of memory. Set maxmemory well below what the system allows this process.");
  } catch (const std::exception& error) {
    report_crash(error.what());
  }
  std::abort();
}

}  // namespace

void report_crashes(std::function<std::string_view()> running_command) {
  name_running_command = std::move(running_command);
  std::set_terminate(on_terminate);

  // The usual stack may be the thing that has run out.
  static std::array<char, 256 * kKiB> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : kFatalSignals) ::sigaction(signal, &action, nullptr);
}

}  // namespace winnow
