#include "winnow/server/crash_report.h"

#include <backtrace.h>
#include <cxxabi.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <exception>

#include "winnow/base/bytes.h"
#include "winnow/base/log.h"

namespace winnow {
namespace {

constexpr std::array kFatalSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

std::function<std::string_view()> name_running_command;

void ignore_trace_error(void* /*context*/, const char* /*message*/, int /*number*/) {}

void log_frame(void* /*context*/, std::uintptr_t address, const char* symbol, std::uintptr_t start,
               std::uintptr_t /*size*/) {
  if (symbol == nullptr) {
    log::warning("  {:#x}", address);
    return;
  }
  const char* readable = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  log::warning("  {:.200} + {:#x}", readable == nullptr ? symbol : readable, address - start);
}

void log_stack() {
  struct Walk {
    backtrace_state* symbols;
    int frames_left;
  } walk{backtrace_create_state(nullptr, 0, ignore_trace_error, nullptr), 48};

  const auto visit = [](void* context, std::uintptr_t address) {
    Walk& own = *static_cast<Walk*>(context);
    backtrace_syminfo(own.symbols, address, log_frame, ignore_trace_error, nullptr);
    return --own.frames_left == 0 ? 1 : 0;
  };
  if (walk.symbols != nullptr) backtrace_simple(walk.symbols, 0, visit, ignore_trace_error, &walk);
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
