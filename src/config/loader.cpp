#include "winnow/config/loader.h"

#include <algorithm>
#include <filesystem>

#include "winnow/base/lines.h"
#include "winnow/base/text.h"

namespace winnow {
namespace {

bool is_secret(std::string_view name) {
  const Setting* setting = find_setting(name);
  return setting != nullptr && has(setting->traits, Trait::Secret);
}

Status unknown_setting(std::string_view name) {
  const std::string_view before_sign = name.substr(0, name.find_first_of("=:"));
  if (find_setting(before_sign) != nullptr) return fail("put only a space between {} and its value", before_sign);
  return fail("unknown setting {}", quote_word(before_sign));
}

}  // namespace

std::string_view without_comment(std::string_view line) {
  line = without_margins(line);
  if (line.starts_with('#')) return line.substr(0, 0);
  // A "#" after the value starts a comment, except after a password, of which it might be a part.
  for (std::size_t at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
    if (line[at - 1] != ' ' && line[at - 1] != '\t') continue;
    const auto before = split_words(line.substr(0, at));
    if (before && before->size() >= 2) return is_secret(before->front()) ? line : trim(line.substr(0, at));
  }
  return line;
}

Result<std::vector<std::string>> words_of_line(std::string_view line) {
  line = without_comment(line);
  if (Status plain = refuse_lookalikes(line); !plain) return plain;
  std::optional<std::vector<std::string>> words = split_words(line);
  if (!words) return ErrorText{"a quote is left open, or is followed by more than a space"};
  return *std::move(words);
}

Status SettingsLoader::load_file(const std::string& path) {
  constexpr std::size_t kDeepestInclude = 16;
  if (std::ranges::count(open_files_, path) > 0) return fail("{} includes itself", quote_word(path));
  if (open_files_.size() == kDeepestInclude) return fail("includes are nested more than {} deep", kDeepestInclude);
  const Result<std::string> contents = files_.read(path);
  if (!contents) return fail("cannot read {}: {}", quote_word(path), contents.message());

  open_files_.push_back(path);
  Status loaded = load_text(*contents, quote_word(path));
  open_files_.pop_back();
  return loaded;
}

Status SettingsLoader::load_text(std::string_view contents, std::string_view origin) {
  if (Status checked = check_encoding(contents, origin); !checked) return checked;
  int number = 0;
  for (const std::string_view line : lines_of(contents)) {
    const std::string place = fmt::format("{}, line {}", origin, ++number);
    const Result<std::vector<std::string>> words = words_of_line(line);
    if (!words) return fail("{}: {}", place, words.message());
    if (Status applied = apply_at(*words, place); !applied) return applied;
  }
  return {};
}

Status SettingsLoader::load_flags(std::span<const std::string> flags) {
  while (!flags.empty()) {
    const std::string_view flag = flags.front();
    if (!flag.starts_with("--") || trim(flag).size() == 2) {
      return fail("command line: expected --name, but found {}", quote_word(flag));
    }
    // As in Redis, one argument may hold both the name and the value, and a first value may start with "--".
    std::vector<std::string> words = split_words(flag.substr(2)).value_or(std::vector{std::string(flag.substr(2))});
    const auto is_next_flag = [&](std::string_view word) {
      return word.starts_with("--") && (words.size() > 1 || find_setting(word.substr(2)) != nullptr);
    };
    for (flags = flags.subspan(1); !flags.empty() && !is_next_flag(flags.front()); flags = flags.subspan(1)) {
      words.push_back(flags.front());
    }
    if (Status applied = apply_at(words, "command line"); !applied) return applied;
  }
  return {};
}

// Directives are checked later, against the commands, so they keep their place for a message then.
Status SettingsLoader::apply_at(std::span<const std::string> words, const std::string& place) {
  if (const Status applied = apply(words); !applied) return fail("{}: {}", place, applied.message());
  for (std::vector<Directive>* lines : {&settings_.access.users, &settings_.access.renamed_commands}) {
    if (!lines->empty() && lines->back().place.empty()) lines->back().place = place;
  }
  return {};
}

Status SettingsLoader::apply(std::span<const std::string> words) {
  if (words.empty()) return {};
  const std::span<const std::string> values = words.subspan(1);
  if (equals_ignoring_case(words[0], "include")) {
    return values.size() == 1 ? include(values[0]) : ErrorText{"include takes one path"};
  }

  const Setting* setting = find_setting(words[0]);
  if (setting == nullptr) return unknown_setting(words[0]);
  const bool is_cumulative = has(setting->traits, Trait::Cumulative);
  if (values.empty() && setting->effect != Effect::Unsupported && !is_cumulative)
    return fail("{} needs a value", setting->name);
  if (values.size() > 1 && !has(setting->traits, Trait::ManyWords)) {
    return fail("{} takes one value but has {}; put a value with spaces in \"quotes\"", setting->name, values.size());
  }

  const std::string value = has(setting->traits, Trait::Repeated) ? quote_words(values) : join(values, " ");
  const bool adds = !given_.insert(setting->name).second && is_cumulative && !value.empty();
  const Status parsed = setting->parse(adds ? setting->print(settings_) + " " + value : value, settings_);
  if (parsed) return {};
  if (has(setting->traits, Trait::Secret)) return fail("{}: {}", setting->name, parsed.message());
  return fail("{} {}: {}", setting->name, quote_word(value), parsed.message());
}

// As in Redis, a relative path starts from the `dir` set so far, and a pattern may match nothing.
Status SettingsLoader::include(const std::string& pattern) {
  const std::string path = path_in(path_in(start_directory_, settings_.process.directory), pattern);
  if (pattern.find_first_of("*?[") == std::string::npos) return load_file(path);
  for (const std::string& match : files_.matching(path)) {
    if (Status loaded = load_file(match); !loaded) return loaded;
  }
  return {};
}

}  // namespace winnow
