#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "winnow/base/files.h"
#include "winnow/config/setting_table.h"

namespace winnow {

// Reads settings in Redis's syntax. A failure's message gives the file, the line and the cause.
class SettingsLoader {
 public:
  SettingsLoader(Settings& settings, FileSystem& files) : settings_(settings), files_(files) {}

  Status load_file(const std::string& path);
  // `origin` names the text in messages.
  Status load_text(std::string_view contents, std::string_view origin);
  // "--name", "value", ...
  Status load_flags(std::span<const std::string> flags);

 private:
  Status apply_at(std::span<const std::string> words, const std::string& place);
  Status apply(std::span<const std::string> words);
  Status include(const std::string& pattern);

  Settings& settings_;
  FileSystem& files_;
  std::vector<std::string> open_files_;
  std::set<std::string_view> given_;
};

// The lines of a file, each with its line break.
std::vector<std::string_view> lines_of(std::string_view contents);
// Without spaces around it or a byte order mark before it.
std::string_view without_margins(std::string_view line);
// These two refuse what editors do to a file unasked. `origin` names it in the message.
Status check_encoding(std::string_view contents, std::string_view origin);
Status refuse_lookalikes(std::string_view line);
// A line's words without its comment.
Result<std::vector<std::string>> words_of_line(std::string_view line);

}  // namespace winnow
