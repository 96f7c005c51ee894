#include "winnow/scripting/script_flags.h"

#include <algorithm>
#include <span>

#include "winnow/base/text.h"

namespace winnow {
namespace {

std::optional<std::vector<std::string>> shebang_words(std::string_view source) {
  const std::size_t end = source.find('\n');
  return end == std::string_view::npos ? std::nullopt : split_words(source.substr(0, end));
}

}  // namespace

std::optional<ScriptFlag> find_script_flag(std::string_view name) {
  const auto* found = std::ranges::find(kScriptFlagNames, name);
  if (found == std::end(kScriptFlagNames)) return std::nullopt;
  return static_cast<ScriptFlag>(1 << (found - std::begin(kScriptFlagNames)));
}

Result<ScriptFlag> parse_script_flags(std::string_view source) {
  if (!source.starts_with("#!")) return ScriptFlag::Undeclared;
  const std::optional<std::vector<std::string>> words = shebang_words(source);
  if (!words) return ErrorText{"ERR Invalid script shebang"};
  if (words->front() != "#!lua") return fail("ERR Unexpected engine in script shebang: {}", words->front());

  constexpr std::string_view kOption = "flags=";
  ScriptFlag flags = ScriptFlag::None;
  for (const std::string_view word : std::span(*words).subspan(1)) {
    if (!word.starts_with(kOption)) return fail("ERR Unknown lua shebang option: {}", word);
    for (const std::string_view name : split(word.substr(kOption.size()), ',')) {
      const std::optional<ScriptFlag> flag = find_script_flag(name);
      if (!flag) return fail("ERR Unexpected flag in script shebang: {}", name);
      flags = flags | *flag;
    }
  }
  return flags;
}

Result<std::string> parse_library_name(std::string_view source) {
  if (!source.starts_with("#!")) return ErrorText{"ERR Missing library metadata"};
  const std::optional<std::vector<std::string>> words = shebang_words(source);
  if (!words) return ErrorText{"ERR Invalid library metadata"};

  constexpr std::string_view kOption = "name=";
  std::optional<std::string> name;
  for (const std::string& word : std::span(*words).subspan(1)) {
    if (!lowercase(word).starts_with(kOption)) return fail("ERR Invalid metadata value given: {}", word);
    if (name) return ErrorText{"ERR Invalid metadata value, name argument was given multiple times"};
    name = word.substr(kOption.size());
  }
  if (!name) return ErrorText{"ERR Library name was not given"};
  if (Status checked = check_function_name(*name); !checked) return checked;
  if (!equals_ignoring_case(words->front(), "#!lua"))
    return fail("ERR Engine '{}' not found", words->front().substr(2));
  return *name;
}

Status check_function_name(std::string_view name) {
  const auto is_allowed = [](char c) { return to_lower(c) != to_upper(c) || (c >= '0' && c <= '9') || c == '_'; };
  if (!name.empty() && std::ranges::all_of(name, is_allowed)) return {};
  return ErrorText{
      "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one character long"};
}

}  // namespace winnow
