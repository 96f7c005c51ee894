#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "winnow/base/status.h"

namespace winnow {

enum class LogLevel : std::uint8_t { Debug, Verbose, Notice, Warning, Nothing };

struct LogSettings {
  LogLevel level = LogLevel::Notice;
  std::string file;  // Empty for standard output.
  bool to_syslog = false;
  std::string syslog_ident = "winnow";
  int syslog_facility = 0;  // 0 to 7 for local0 to local7, 8 for user.
};

// The process's log, through spdlog's default logger. Pass clients' text through quote_word().
namespace log {

Status open(const LogSettings& settings);
void set_level(LogLevel level);
void write(LogLevel level, fmt::string_view format, fmt::format_args args);

template <typename... Args>
void verbose(fmt::format_string<Args...> format, Args&&... args) {
  write(LogLevel::Verbose, format, fmt::make_format_args(args...));
}

template <typename... Args>
void notice(fmt::format_string<Args...> format, Args&&... args) {
  write(LogLevel::Notice, format, fmt::make_format_args(args...));
}

template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(LogLevel::Warning, format, fmt::make_format_args(args...));
}

}  // namespace log
}  // namespace winnow
