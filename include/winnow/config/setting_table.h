#pragma once

#include <functional>
#include <string>
#include <vector>

#include "winnow/base/flags.h"
#include "winnow/config/settings.h"

namespace winnow {

enum class Effect : std::uint8_t {
  Real,
  Inert,        // Accepted and read back, but Winnow has nothing that it would tune.
  Unsupported,  // Any value but the default is a promise that Winnow cannot keep, and is refused.
};

enum class Trait : std::uint8_t {
  None = 0,
  Immutable = 1 << 0,   // Only at start-up.
  Protected = 1 << 1,   // CONFIG SET needs enable-protected-configs.
  Secret = 1 << 2,      // Kept out of logs and messages.
  ManyWords = 1 << 3,   // In a file, the value is the rest of the line.
  FileOnly = 1 << 4,    // A directive that CONFIG does not know.
  Repeated = 1 << 5,    // Each line adds a Directive. Its text is words in quotes, and a line for each.
  Cumulative = 1 << 6,  // A line adds to the lines before it, unless its value is empty.
  NeverEmpty = 1 << 7,  // Redis's files say that it is empty by having no line.
};
template <>
inline constexpr bool kIsFlags<Trait> = true;

// One row of the table that the file parser, the flags, CONFIG and the manual all read.
struct Setting {
  std::string_view name;
  std::string_view alias;
  Effect effect = Effect::Real;
  Trait traits = Trait::None;
  std::string_view summary;
  // A failed parse may leave the setting half changed, so work on a copy.
  std::function<Status(std::string_view text, Settings& settings)> parse;
  std::function<std::string(const Settings& settings)> print;

  // `names` is the name, or the name, a space and an alias.
  static Setting named(std::string_view names, Effect effect, Trait traits);
};

const std::vector<Setting>& all_settings();
// By name or alias, in any case. Null if there is none.
const Setting* find_setting(std::string_view name);

// The parts of all_settings().
std::vector<Setting> real_settings();
std::vector<Setting> compatibility_settings();

}  // namespace winnow
