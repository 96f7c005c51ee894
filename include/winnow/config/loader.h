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
  // A relative `dir` is in `start_directory`.
  SettingsLoader(Settings& settings, FileSystem& files, std::string start_directory = {})
      : settings_(settings), files_(files), start_directory_(std::move(start_directory)) {}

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
  std::string start_directory_;
  std::vector<std::string> open_files_;
  std::set<std::string_view> given_;
};

// Without its margins too.
std::string_view without_comment(std::string_view line);

Result<std::vector<std::string>> words_of_line(std::string_view line);

}  // namespace winnow
