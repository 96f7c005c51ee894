#include "winnow/config/rewriter.h"

#include <algorithm>
#include <filesystem>

#include <set>
#include "winnow/base/lines.h"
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

// The old line's comment goes on the new one.
std::string in_place_of(std::string_view old, const std::string& text) {
  const std::string_view words = without_comment(old);
  const std::string_view rest(words.end(), old.end());
  if (trim(rest).empty() || lines_of(text).size() != 1) return text;
  return fmt::format("{}{}", trim(text), rest);
}

// The new line takes the place of the last old one, unless an include further down might override it.
void put_line(std::vector<Line>& lines, const Setting& setting, const std::string& text) {
  const auto is_old = [&](const Line& line) { return line.setting == &setting; };
  const auto place =
      std::find_if(lines.rbegin(), lines.rend(), [&](const Line& line) { return line.is_include || is_old(line); });
  if (place != lines.rend() && !place->is_include) *place = {in_place_of(place->text, text)};
  else lines.push_back({text});
  // Includes are looked up in the `dir` above them.
  const auto first = setting.name == "dir"
                         ? std::find_if(lines.rbegin(), lines.rend(), std::mem_fn(&Line::is_include)).base()
                         : lines.begin();
  lines.erase(std::remove_if(first, lines.end(), is_old), lines.end());
}

// A later line can override one in an included file, but cannot take it back.
Status check_nothing_returns(const Settings& wanted, const Settings& in_file) {
  std::set<std::string_view> names;
  for (const Directive& user : wanted.access.users) names.insert(user.words[0]);
  for (const auto& [words, place] : in_file.access.users) {
    if (!names.contains(words[0])) return fail("{}: the user {} would come back", place, quote_word(words[0]));
  }
  if (in_file.access.renamed_commands.size() == wanted.access.renamed_commands.size()) return {};
  return ErrorText{"rename-command is both on the command line and in an included file"};
}

}  // namespace

Status rewrite_config_file(const std::string& path, const std::string& start_directory, const Settings& settings,
                           FileSystem& files) {
  const Result<std::string> old_contents = files.read(path);
  if (!old_contents) return ErrorText{old_contents.message()};

  const auto load = [&](std::string_view text, Settings& loaded) {
    loaded.process.directory = start_directory;
    return SettingsLoader(loaded, files, start_directory).load_text(text, quote_word(path));
  };
  Settings in_file;
  if (Status loaded = load(*old_contents, in_file); !loaded) return loaded;

  const std::string line_break = old_contents->contains("\r\n") ? "\r\n" : "\n";
  std::vector<Line> lines = classify_lines(*old_contents);
  if (!lines.empty() && !old_contents->ends_with('\n')) lines.back().text += line_break;
  const bool has_includes = std::ranges::any_of(lines, &Line::is_include);
  for (const Setting& setting : all_settings()) {
    const std::string value = setting.print(settings);
    if (value == setting.print(in_file)) continue;
    const bool needs_no_line = value.empty() && has(setting.traits, Trait::NeverEmpty) && !has_includes;
    const bool needs_reset = !value.empty() && has(setting.traits, Trait::Cumulative) && has_includes;
    put_line(lines, setting,
             (needs_reset ? lines_for(setting, "", line_break) : "") +
                 (needs_no_line ? "" : lines_for(setting, value, line_break)));
  }

  std::string contents;
  for (const Line& line : lines) contents += line.text;
  Settings in_new_file;
  Status outcome = load(contents, in_new_file);
  if (outcome) outcome = check_nothing_returns(settings, in_new_file);
  return outcome ? files.replace(path, contents) : std::move(outcome);
}

}  // namespace winnow
