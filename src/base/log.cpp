#include "winnow/base/log.h"

#include <fcntl.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/sinks/syslog_sink.h>
#include <spdlog/spdlog.h>

#include <filesystem>

#include "winnow/base/descriptor.h"
#include "winnow/base/files.h"

namespace winnow::log {
namespace {

Descriptor open_for_append(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644));
}

// Opens the file for each line, as Redis does: logrotate set-ups for Redis rename the file and send no signal.
class ReopeningFileSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit ReopeningFileSink(std::string path) : path_(std::move(path)) {}

 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    const Descriptor file = open_for_append(path_);
    if (!file || ::write(file.get(), line.data(), line.size()) < 0) spdlog::throw_spdlog_ex(path_, errno);
  }
  void flush_() override {}

 private:
  std::string path_;
};

spdlog::level::level_enum to_spdlog(LogLevel level) {
  switch (level) {
    case LogLevel::Debug: return spdlog::level::trace;
    case LogLevel::Verbose: return spdlog::level::debug;
    case LogLevel::Notice: return spdlog::level::info;
    case LogLevel::Warning: return spdlog::level::warn;
    case LogLevel::Nothing: break;
  }
  return spdlog::level::off;
}

}  // namespace

Status open(const LogSettings& settings) {
  std::vector<spdlog::sink_ptr> sinks;
  if (settings.file.empty()) {
    sinks.push_back(std::make_shared<spdlog::sinks::stdout_sink_mt>());
  } else {
    if (!open_for_append(settings.file)) return last_system_error();
    sinks.push_back(std::make_shared<ReopeningFileSink>(std::filesystem::absolute(settings.file)));
  }
  if (settings.to_syslog) {
    constexpr int kFacilities[] = {LOG_LOCAL0, LOG_LOCAL1, LOG_LOCAL2, LOG_LOCAL3, LOG_LOCAL4,
                                   LOG_LOCAL5, LOG_LOCAL6, LOG_LOCAL7, LOG_USER};
    sinks.push_back(std::make_shared<spdlog::sinks::syslog_sink_mt>(settings.syslog_ident, LOG_PID,
                                                                    kFacilities[settings.syslog_facility], false));
  }
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("winnow", sinks.begin(), sinks.end()));
  spdlog::set_pattern("%P %Y-%m-%d %H:%M:%S.%e %l: %v");
  set_level(settings.level);
  return {};
}

void set_level(LogLevel level) { spdlog::set_level(to_spdlog(level)); }

[[gnu::noinline]] void write(LogLevel level, fmt::string_view format, fmt::format_args args) {
  if (spdlog::should_log(to_spdlog(level))) spdlog::log(to_spdlog(level), fmt::vformat(format, args));
}

}  // namespace winnow::log
