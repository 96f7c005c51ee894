#include "winnow/config/formats.h"

#include <fmt/format.h>

#include <algorithm>

namespace winnow::formats {
namespace {

constexpr std::string_view kClientClasses[] = {"normal", "slave", "pubsub"};

// Each of these mistakes would match no key, and nobody would notice.
Status check_prefix(std::string_view prefix, std::size_t earlier_count) {
  constexpr std::size_t kMostPrefixes = 64;
  if (earlier_count == kMostPrefixes) return fail("it takes at most {} prefixes", kMostPrefixes);
  if (prefix.ends_with('*')) return ErrorText{"a prefix is not a pattern; leave out the *"};
  if (prefix.contains(":,") || prefix.ends_with(',')) return ErrorText{"put spaces between prefixes, not commas"};
  return prefix.starts_with('"') ? ErrorText{"a prefix cannot be in quotes of its own, or hold a space"} : Status();
}

std::optional<std::uint64_t> parse_memory(std::string_view text) {
  struct Unit {
    std::string_view name;
    std::uint64_t bytes;
  };
  constexpr Unit kUnits[] = {{"", 1},          {"b", 1},     {"k", 1'000},         {"kb", kKiB},
                             {"m", 1'000'000}, {"mb", kMiB}, {"g", 1'000'000'000}, {"gb", kGiB}};

  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::optional<std::uint64_t> count = parse_digits<std::uint64_t>(digits);
  for (const Unit& unit : kUnits) {
    std::uint64_t bytes = 0;
    if (count && equals_ignoring_case(text.substr(digits.size()), unit.name) &&
        !__builtin_mul_overflow(*count, unit.bytes, &bytes)) {
      return bytes;
    }
  }
  return std::nullopt;
}

template <typename T>
Status out_of_range(T least, T most) {
  return fail("argument must be between {} and {} inclusive", least, most);
}

Status parse_output_limits(std::string_view text, OutputLimits& limits) {
  const std::vector<std::string_view> words = split(text, ' ');
  if (words.size() % 4 != 0) return ErrorText{"Wrong number of arguments in buffer limit configuration."};

  for (std::size_t i = 0; i < words.size(); i += 4) {
    const std::string name = equals_ignoring_case(words[i], "replica") ? "slave" : lowercase(words[i]);
    const auto* known = std::ranges::find(kClientClasses, name);
    if (known == std::end(kClientClasses)) {
      return ErrorText{"Invalid client class specified in buffer limit configuration."};
    }
    const std::optional<std::uint64_t> hard = parse_memory(words[i + 1]);
    const std::optional<std::uint64_t> soft = parse_memory(words[i + 2]);
    const std::optional<std::uint32_t> seconds = parse_digits<std::uint32_t>(words[i + 3]);
    if (!hard || !soft || !seconds) {
      return ErrorText{"Error in hard, soft or soft_seconds setting in buffer limit configuration."};
    }
    limits[static_cast<std::size_t>(known - kClientClasses)] = {*hard, *soft, *seconds};
  }
  return {};
}

Status parse_client_memory_limit(std::string_view text, ClientMemoryLimit& limit) {
  if (equals_ignoring_case(text, "auto")) {
    limit = {};
    return {};
  }
  const bool is_percent = text.ends_with('%');
  const std::optional<std::uint64_t> amount =
      is_percent ? parse_digits<std::uint64_t>(text.substr(0, text.size() - 1)) : parse_memory(text);
  if (!amount) return ErrorText{"argument must be a memory or percent value"};
  if (is_percent && *amount > 100) return ErrorText{"percentage argument must be less or equal to 100"};
  limit = {is_percent ? ClientMemoryLimit::Unit::Percent : ClientMemoryLimit::Unit::Bytes, *amount};
  return {};
}

}  // namespace

Result<std::int64_t> parse_in_range(std::string_view text, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number) return ErrorText{"argument couldn't be parsed into an integer"};
  if (*number < least || *number > most) return out_of_range(least, most);
  return *number;
}

Result<std::size_t> parse_choice(std::string_view text, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, lowercase(text));
  if (found == names.end()) return fail("argument(s) must be one of the following: {}", join(names, ", "));
  return static_cast<std::size_t>(found - names.begin());
}

Format<bool> boolean() {
  const auto parse = [](std::string_view text, bool& value) -> Status {
    value = equals_ignoring_case(text, "yes");
    if (!value && !equals_ignoring_case(text, "no")) return ErrorText{"argument must be 'yes' or 'no'"};
    return {};
  };
  return {parse, [](bool value) { return value ? "yes" : "no"; }};
}

Format<std::string> text() {
  const auto parse = [](std::string_view text, std::string& value) {
    value = text;
    return Status();
  };
  return {parse, std::identity()};
}

Format<std::uint64_t> memory(std::uint64_t least, std::uint64_t most) {
  const auto parse = [=](std::string_view text, std::uint64_t& value) -> Status {
    const std::optional<std::uint64_t> bytes = parse_memory(text);
    if (!bytes) return ErrorText{"argument must be a memory value"};
    if (*bytes < least || *bytes > most) return out_of_range(least, most);
    value = *bytes;
    return {};
  };
  return {parse, [](std::uint64_t value) { return std::to_string(value); }};
}

Format<int> clamped(int least, int most) {
  const auto parse = [=](std::string_view text, int& value) {
    Status status = integer().parse(text, value);
    value = std::clamp(value, least, most);
    return status;
  };
  return {parse, integer().print};
}

Format<int> file_permissions() {
  const auto parse = [](std::string_view text, int& value) -> Status {
    const std::optional<int> mode = parse_digits<int>(text, 8);
    if (!mode) return ErrorText{"argument couldn't be parsed as an octal number"};
    if (*mode < 0 || *mode > 0777) return out_of_range(0, 777);
    value = *mode;
    return {};
  };
  return {parse, [](int value) { return fmt::format("{:o}", value); }};
}

Format<KeyspaceSettings::Letters> event_classes() {
  using Letters = KeyspaceSettings::Letters;
  // Those that "A" stands for, and the rest, in the order in which Redis prints them.
  static constexpr std::string_view kCommon = "g$lshzxetda";
  static constexpr std::string_view kRare = "noc";
  static constexpr std::string_view kOther = "KEm";
  const auto parse = [](std::string_view text, Letters& letters) -> Status {
    letters.reset();
    for (const char& given : text) {
      if (!fmt::format("A{}{}{}", kCommon, kRare, kOther).contains(given)) {
        return ErrorText{"Invalid event class character. Use 'Ag$lshzxeKEtmdnoca'."};
      }
      for (const char letter : given == 'A' ? kCommon : std::string_view(&given, 1))
        letters.set(static_cast<std::size_t>(letter));
    }
    return {};
  };
  const auto print = [](const Letters& letters) {
    const auto chosen = [&](std::string_view all) {
      std::string some(all);
      std::erase_if(some, [&](char letter) { return !letters[static_cast<std::size_t>(letter)]; });
      return some;
    };
    return (chosen(kCommon) == kCommon ? "A" : chosen(kCommon)) + chosen(kRare) + chosen(kOther);
  };
  return {parse, print};
}

Format<std::vector<Directive>> directives() {
  const auto parse = [](std::string_view text, std::vector<Directive>& lines) -> Status {
    if (!text.empty()) lines.push_back({split_words(text).value()});
    return {};
  };
  const auto print = [](const std::vector<Directive>& lines) {
    std::string text;
    for (const Directive& line : lines) text += quote_words(line.words) + '\n';
    return text;
  };
  return {parse, print};
}

Format<Policy> policy() {
  const auto parse = [](std::string_view text, Policy& value) -> Status {
    std::vector<std::string_view> names;
    for (const Policy& known : kPolicies) names.push_back(known.name);
    Result<std::size_t> index = parse_choice(text, names);
    if (!index) return index.error();
    value = kPolicies[*index];
    return {};
  };
  return {parse, [](const Policy& value) { return std::string(value.name); }};
}

Format<std::vector<std::string>> addresses() {
  const auto parse = [](std::string_view text, std::vector<std::string>& value) -> Status {
    constexpr std::size_t kMostAddresses = 16;
    const std::vector<std::string_view> words = split(text, ' ');
    if (words.size() > kMostAddresses) return ErrorText{"Too many bind addresses specified."};
    value.assign(words.begin(), words.end());
    return {};
  };
  return {parse, [](const std::vector<std::string>& value) { return join(value, " "); }};
}

Format<std::vector<double>> percentiles() {
  const auto parse = [](std::string_view text, std::vector<double>& value) -> Status {
    value.clear();
    for (const std::string_view word : split(text, ' ')) {
      const std::optional<long double> percent = parse_long_double(word);
      if (!percent) return ErrorText{"Invalid latency-tracking-info-percentiles parameters"};
      if (*percent < 0 || *percent > 100) {
        return ErrorText{"latency-tracking-info-percentiles parameters should sit between [0.0,100.0]"};
      }
      value.push_back(static_cast<double>(*percent));
    }
    return {};
  };
  return {parse, [](const std::vector<double>& value) { return fmt::format("{}", fmt::join(value, " ")); }};
}

Format<int> percentage() {
  const auto parse = [](std::string_view text, int& value) {
    return integer(0, 99).parse(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)), value);
  };
  return {parse, integer().print};
}

Format<std::vector<std::string>> prefixes() {
  const auto parse = [](std::string_view text, std::vector<std::string>& value) -> Status {
    value.clear();
    for (const std::string_view prefix : split(text, ' ')) {
      if (Status checked = check_prefix(prefix, value.size()); !checked) return checked;
      value.emplace_back(prefix);
    }
    return {};
  };
  return {parse, [](const std::vector<std::string>& value) { return join(value, " "); }};
}

Format<std::vector<Jitter>> jitters() {
  const auto parse = [](std::string_view text, std::vector<Jitter>& value) -> Status {
    const std::vector<std::string_view> words = split(text, ' ');
    if (words.size() % 2 != 0) return ErrorText{"it takes pairs of a prefix and a percentage; * stands for all keys"};
    value.clear();
    for (std::size_t at = 0; at < words.size(); at += 2) {
      Jitter jitter{words[at] == "*" ? "" : std::string(words[at])};
      if (Status checked = check_prefix(jitter.prefix, value.size()); !checked) return checked;
      if (Status parsed = percentage().parse(words[at + 1], jitter.percent); !parsed) return parsed;
      std::erase_if(value, [&](const Jitter& earlier) { return earlier.prefix == jitter.prefix; });
      value.push_back(jitter);
    }
    return {};
  };
  const auto print = [](const std::vector<Jitter>& value) {
    std::vector<std::string> pairs;
    for (const auto& [prefix, percent] : value)
      pairs.push_back(fmt::format("{} {}", prefix.empty() ? "*" : prefix, percent));
    return join(pairs, " ");
  };
  return {parse, print};
}

Format<std::string> file_name() {
  const auto parse = [](std::string_view name, std::string& value) -> Status {
    if (name.empty() || name == "." || name == "..") return ErrorText{"it needs a name"};
    if (name.find_first_of(std::string_view("/\\\0", 3)) != std::string_view::npos)
      return ErrorText{"it can't be a path, just a filename; set dir for the folder"};
    value = name;
    return {};
  };
  return {parse, text().print};
}

Format<std::vector<SavePoint>> save_points() {
  const auto parse = [](std::string_view text, std::vector<SavePoint>& value) -> Status {
    value.clear();
    const std::vector<std::string_view> words = split(text, ' ');
    for (std::size_t at = 0; at < words.size(); at += 2) {
      const std::optional<std::int64_t> seconds = parse_digits<std::int64_t>(words[at]);
      const auto changes = parse_digits<std::int64_t>(at + 1 < words.size() ? words[at + 1] : "");
      if (!seconds || !changes || *seconds < 1 || *changes < 0) return ErrorText{"Invalid save parameters"};
      value.push_back({*seconds, *changes});
    }
    return {};
  };
  const auto print = [](const std::vector<SavePoint>& value) {
    std::vector<std::int64_t> numbers;
    for (const SavePoint& point : value) numbers.insert(numbers.end(), {point.seconds, point.changes});
    return fmt::format("{}", fmt::join(numbers, " "));
  };
  return {parse, print};
}

Format<std::optional<Address>> primary() {
  const auto parse = [](std::string_view text, std::optional<Address>& value) -> Status {
    const std::vector<std::string_view> words = split(text, ' ');
    value.reset();
    if (words.empty() || lowercase(join(words, " ")) == "no one") return {};
    const std::optional<std::uint16_t> port = parse_digits<std::uint16_t>(words.back());
    if (words.size() != 2 || !port || !is_host_name(words[0])) return ErrorText{"it takes a host, a space and a port"};
    value = {std::string(words[0]), *port};
    return {};
  };
  return {parse, [](const std::optional<Address>& value) {
            return value ? fmt::format("{} {}", value->host, value->port) : "";
          }};
}

Format<ShutdownOptions> shutdown_options() {
  const auto parse = [](std::string_view text, ShutdownOptions& value) -> Status {
    value = {};
    const std::string words = lowercase(text);
    for (const std::string_view word : split(words, ' ')) {
      if (word == "save" || word == "nosave") {
        if (value.saves == (word != "save"))
          return ErrorText{"shutdown options SAVE and NOSAVE can't be used together"};
        value.saves = word == "save";
      } else if (word == "force") {
        value.is_forced = true;
      } else if (word == "now") {
        value.skips_replicas = true;
      } else if (word != "default") {
        return ErrorText{"argument(s) must be one of the following: default, save, nosave, now, force"};
      }
    }
    return {};
  };
  const auto print = [](const ShutdownOptions& value) {
    std::vector<std::string_view> words;
    if (value.saves) words.emplace_back(*value.saves ? "save" : "nosave");
    if (value.skips_replicas) words.emplace_back("now");
    if (value.is_forced) words.emplace_back("force");
    return words.empty() ? "default" : join(words, " ");
  };
  return {parse, print};
}

Format<ClientMemoryLimit> client_memory_limit() {
  const auto print = [](const ClientMemoryLimit& limit) -> std::string {
    if (limit.unit == ClientMemoryLimit::Unit::Automatic) return "auto";
    return fmt::format("{}{}", limit.amount, limit.unit == ClientMemoryLimit::Unit::Percent ? "%" : "");
  };
  return {parse_client_memory_limit, print};
}

Format<OutputLimits> output_limits() {
  const auto print = [](const OutputLimits& limits) {
    std::vector<std::string> parts;
    for (const OutputLimit& limit : limits) {
      parts.push_back(
          fmt::format("{} {} {} {}", kClientClasses[parts.size()], limit.hard, limit.soft, limit.soft_seconds));
    }
    return join(parts, " ");
  };
  return {parse_output_limits, print};
}

}  // namespace winnow::formats
