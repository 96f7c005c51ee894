#pragma once

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "winnow/base/numbers.h"
#include "winnow/base/status.h"
#include "winnow/base/text.h"
#include "winnow/config/settings.h"

// The ways in which settings are spelled. The failures' words are those of Redis's CONFIG SET.
namespace winnow::formats {

template <typename T>
struct Format {
  std::function<Status(std::string_view text, T& value)> parse;
  std::function<std::string(const T& value)> print;
};

Format<bool> boolean();
Format<std::string> text();
// A number of bytes, with an optional unit: k, m and g are powers of 1000; kb, mb and gb of 1024.
Format<std::uint64_t> memory(std::uint64_t least = 0, std::uint64_t most = std::numeric_limits<std::uint64_t>::max());
// Takes any count, and keeps the nearest in range.
Format<int> clamped(int least, int most);
Format<int> file_permissions();
Format<Policy> policy();
Format<std::vector<Directive>> directives();
Format<KeyspaceSettings::Letters> event_classes();
Format<std::vector<std::string>> addresses();
Format<std::vector<double>> percentiles();
Format<std::vector<std::string>> prefixes();
Format<std::vector<Jitter>> jitters();
// With or without its sign.
Format<int> percentage();
// A name without a folder.
Format<std::string> file_name();
Format<std::vector<SavePoint>> save_points();
Format<ShutdownOptions> shutdown_options();
// A host and a port, or "no one".
Format<std::optional<Address>> primary();
Format<ClientMemoryLimit> client_memory_limit();
// Changes only the classes that the text names.
Format<OutputLimits> output_limits();

Result<std::int64_t> parse_in_range(std::string_view text, std::int64_t least, std::int64_t most);
Result<std::size_t> parse_choice(std::string_view text, const std::vector<std::string_view>& names);

template <typename T = int>
Format<T> integer(T least = 0, T most = std::numeric_limits<T>::max()) {
  const auto parse = [=](std::string_view text, T& value) -> Status {
    Result<std::int64_t> number = parse_in_range(text, least, most);
    if (!number) return number.error();
    value = static_cast<T>(*number);
    return {};
  };
  return {parse, [](const T& value) { return std::to_string(value); }};
}

// `names` are separated by spaces, in the order of T's values.
template <typename T = std::size_t>
Format<T> one_of(std::string_view names) {
  const auto parse = [=](std::string_view text, T& value) -> Status {
    Result<std::size_t> index = parse_choice(text, split(names, ' '));
    if (!index) return index.error();
    value = static_cast<T>(*index);
    return {};
  };
  return {parse, [=](const T& value) { return std::string(split(names, ' ')[static_cast<std::size_t>(value)]); }};
}

}  // namespace winnow::formats
