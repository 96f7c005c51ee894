#include "winnow/config/rewriter.h"

#include <algorithm>
#include <filesystem>

#include "winnow/base/text.h"
#include "winnow/config/loader.h"

namespace winnow {
namespace {

struct Line {
  std::string text;
  const Setting* setting = nullptr;
  bool is_include = false;
};

// The contents must load.
std::vector<Line> classify_lines(std::string_view contents) {
  std::vector<Line> lines;
  for (const std::string_view text : lines_of(contents)) {
    const std::vector<std::string> words = *words_of_line(text);
    const std::string name = words.empty() ? "" : lowercase(words[0]);
    lines.push_back({std::string(text), find_setting(name), name == "include"});
  }
  return lines;
}

std::string lines_for(const Setting& setting, std::string_view value, std::string_view line_break) {
  const auto line_with = [&](std::string_view words) {
    return fmt::format("{} {}{}", setting.name, words, line_break);
  };
  if (!has(setting.traits, Trait::Repeated)) {
    const bool is_one_word = !has(setting.traits, Trait::ManyWords) || trim(value).empty();
    return line_with(is_one_word ? quote_word(value) : quote_words(split(value, ' ')));
  }
  std::string lines;
  for (const std::string_view words : split(value, '\n')) lines += line_with(words);
  return lines;
}

// The new line takes the place of the last old one, unless an include further down might override it.
void put_line(std::vector<Line>& lines, const Setting& setting, const std::string& text) {
  auto place = std::find_if(lines.rbegin(), lines.rend(),
                            [&](const Line& line) { return line.is_include || line.setting == &setting; });
  if (place != lines.rend() && !place->is_include) *place = {text};
  else lines.push_back({text});
  std::erase_if(lines, [&](const Line& line) { return line.setting == &setting; });
}

}  // namespace

Status rewrite_config_file(const std::string& path, const std::string& start_directory, const Settings& settings,
                           FileSystem& files) {
  const Result<std::string> old_contents = files.read(path);
  if (!old_contents) return ErrorText{old_contents.message()};

  Settings in_file;
  in_file.process.directory = start_directory;
  if (Status loaded = SettingsLoader(in_file, files).load_text(*old_contents, quote_word(path)); !loaded) return loaded;

  const std::string line_break = old_contents->find("\r\n") == std::string::npos ? "\n" : "\r\n";
  std::vector<Line> lines = classify_lines(*old_contents);
  if (!lines.empty() && !old_contents->ends_with('\n')) lines.back().text += line_break;
  for (const Setting& setting : all_settings()) {
    const std::string value = setting.print(settings);
    const bool needs_no_line =
        value.empty() && has(setting.traits, Trait::NeverEmpty) && std::ranges::none_of(lines, &Line::is_include);
    if (value != setting.print(in_file))
      put_line(lines, setting, needs_no_line ? "" : lines_for(setting, value, line_break));
  }

  std::string contents;
  for (const Line& line : lines) contents += line.text;
  return files.replace(path, contents);
}

}  // namespace winnow
