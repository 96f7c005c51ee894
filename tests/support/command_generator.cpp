#include "support/command_generator.h"

#include <algorithm>

#include "winnow/commands/families.h"

namespace winnow::test {
namespace {

bool is_among(std::string_view name, std::string_view names) { return std::ranges::count(split(names, ' '), name) > 0; }

}  // namespace

std::uint64_t chosen_seed() {
  const char* seed = std::getenv("WINNOW_SEED");
  return parse_digits<std::uint64_t>(seed == nullptr ? "0" : seed).value();
}

CommandGenerator::CommandGenerator(std::uint64_t seed, std::string_view group, std::string_view excluded_names)
    : random_(seed), group_(group) {
  for (const Family& family : all_families()) {
    for (const Command& command : family.commands) {
      if (command.run == nullptr || command.name.ends_with("|help") || is_among(command.name, excluded_names)) continue;
      if (is_among(command.name, "migrate wait waitaof")) continue;  // They need other servers.
      // Collections grow only if adding is much commoner than the many ways of removing.
      const bool adds =
          is_among(command.name, "rpush lpush hset sadd zadd xadd geoadd pfadd setbit xgroup|create xreadgroup");
      if (family.group == group) own_.insert(own_.end(), adds ? 8 : 1, command);
      if (family.group == "generic" || command.name == "set") generic_.push_back(command);
    }
  }
}

std::string CommandGenerator::pick(std::string_view choices) {
  const std::vector<std::string_view> all = split(choices, ' ');
  return std::string(all[random_.below(all.size())]);
}

std::string CommandGenerator::member() {
  if (random_.one_in(60)) return std::string(std::array{0U, 70U, 200U, 1500U}[random_.below(4)], 'L');
  if (random_.one_in(30)) return pick("-70000 5000000000 1.5 007");
  return fmt::format("{}{}", random_.one_in(3) ? "m" : "", random_.below(random_.one_in(2) ? 12 : 400));
}

std::string CommandGenerator::value_for(const Argument& argument) {
  const std::string& name = argument.name;
  if (is_extreme && argument.type != "key" && random_.one_in(6)) {
    return pick(
        "9223372036854775807 -9223372036854775807 -9223372036854775808 4611686018427387904 4294967296 "
        "18446744073709551615-18446744073709551615 1e308 -inf");
  }
  if (argument.type == "key" || name == "key") return pick("a a a a b b c");
  if (name.starts_with("num")) return std::to_string(announced_ = 1 + random_.below(3));
  if (is_among(name, "seconds milliseconds")) return group_ == "stream" ? "0" : pick("0 -5 7000000 8000000");
  if (name == "unix-time-seconds") return pick("1 4000000000 4100000000");
  if (name == "unix-time-milliseconds") return pick("1 4000000000000 4100000000001");
  if (name == "min-idle-time") return pick("0 0 0 999999999999999");
  if (is_among(name, "score amount weight"))
    return random_.one_in(2) ? std::to_string(random_.below(9)) : pick("0.1 -2.5 1e9 1e-7 inf -inf 3.0 1234567.125");
  if (name == "longitude") return fmt::format("{}", static_cast<double>(random_.below(4000)) / 100 - 20);
  if (name == "latitude") return fmt::format("{}", static_cast<double>(random_.below(4000)) / 100 + 10);
  if (is_among(name, "radius width height")) return pick("0 300 900 2500");
  if (name == "unit") return pick("km km mi m ft");
  if (name == "type") return pick("u1 u8 i5 i16 u63 i64 u33");
  if (name == "bit") return pick("0 1");
  if (name == "db") return "0";
  if (name == "pattern") return pick("nosort # a b* *1");
  if (is_among(name, "group consumer")) return pick("x x y");
  if (name == "threshold") return std::to_string(random_.below(clock_));
  if (name.ends_with("id") || is_among(name, "from to")) {
    if (command_->name == "xadd") return fmt::format("{}-{}", clock_ += random_.below(2), pick("* * 1 2"));
    if (command_->name == "xreadgroup" && !random_.one_in(4)) return ">";
    if (random_.one_in(4)) return pick("- + 0 $");
    return fmt::format("{}{}-{}", random_.one_in(10) ? "(" : "",
                       clock_ - random_.below(std::min<std::uint64_t>(clock_, 12)), random_.below(2));
  }
  if (is_among(name, "min max") || (name.starts_with("st") && command_->name == "zrange"))
    return pick("0 1 2 (2 5 (7 -1 -3 40 -inf +inf - +");
  if (is_among(name,
               "offset count start stop end index increment decrement length rank limit entries-read entries-added") ||
      (name == "value" && group_ == "bitmap")) {
    return pick("0 1 1 2 3 5 9 -1 -1 -2 -7 70 130 -200");
  }
  return name == "timeout" ? "1" : member();
}

void CommandGenerator::append(const Argument& argument) {
  if (argument.optional && !random_.one_in(3)) return;
  std::size_t times = 1;
  if (argument.multiple)
    times = announced_ > 0 ? announced_ : 1 + random_.below(random_.one_in(8) && argument.type != "key" ? 40 : 2);
  if (argument.multiple && command_->name.starts_with("xread")) announced_ = times;
  while (times-- > 0) append_once(argument);
}

void CommandGenerator::append_once(const Argument& argument) {
  if (!argument.token.empty()) words_.emplace_back(argument.token);
  if (argument.type == "oneof") {
    append(argument.parts[random_.below(argument.parts.size())]);
  } else if (argument.type == "block") {
    for (const Argument& part : argument.parts) append(part);
  } else if (argument.type != "pure-token") {
    words_.push_back(value_for(argument));
  }
}

std::vector<std::string> CommandGenerator::next() {
  const std::vector<Command>& commands = random_.one_in(25) ? generic_ : own_;
  command_ = &commands[random_.below(commands.size())];
  words_.clear();
  announced_ = 0;
  for (const std::string_view word : split(command_->name, '|')) words_.emplace_back(word);
  const std::size_t name_words = words_.size();
  for (const Argument& argument : parse_syntax(command_->syntax)) append(argument);

  if (words_.size() > name_words + 1 && random_.one_in(12)) {
    const auto place =
        words_.begin() + static_cast<std::ptrdiff_t>(name_words + 1 + random_.below(words_.size() - name_words - 1));
    if (random_.one_in(2)) *place = "junk";
    else if (random_.one_in(2)) words_.pop_back();
    else words_.emplace_back("junk");
  }
  return words_;
}

}  // namespace winnow::test
