#include "winnow/engine/user.h"

#include <algorithm>

#include "winnow/base/digests.h"
#include "winnow/base/glob.h"

namespace winnow {
namespace {

constexpr ErrorText kBadRule{"Syntax error"};
constexpr ErrorText kUnknownCommandRule{"Unknown command or category name in ACL"};

Status pattern_after_all(std::string_view things, std::string_view flag) {
  return fail(
      "Adding a pattern after the * pattern (or the 'all{0}' flag) is not valid and does not have any effect. Try "
      "'reset{0}' to start with an empty list of {1}",
      flag, things);
}

Status apply_password_rule(User& user, std::string_view rule) {
  constexpr std::size_t kHashDigits = 64;
  const bool is_hashed = rule[0] == '#' || rule[0] == '!';
  const std::string hash = is_hashed ? std::string(rule.substr(1)) : sha256_of(rule.substr(1));
  if (hash.size() != kHashDigits || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    return ErrorText{
        "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters"};
  }
  if (rule[0] == '<' || rule[0] == '!') {
    if (std::erase(user.password_hashes, hash) > 0) return {};
    return ErrorText{"The password you are trying to remove from the user does not exist"};
  }
  if (std::ranges::count(user.password_hashes, hash) == 0) user.password_hashes.push_back(hash);
  user.needs_no_password = false;
  return {};
}

}  // namespace

Status Selector::apply(std::string_view rule, const CommandTable& table) {
  const std::string word = lowercase(rule);
  // Valkey 9.1 writes this for every user who may use all databases.
  if (word == "alldbs") return {};
  if (word == "resetdbs" || word.starts_with("db=")) return ErrorText{"Winnow cannot limit a user to some databases"};
  if (word == "allkeys" || word == "~*") keys_ = {{"*", true, true}};
  else if (word == "resetkeys") keys_.clear();
  else if (word == "allchannels" || word == "&*") channels_ = {"*"};
  else if (word == "resetchannels") channels_.clear();
  else if (word == "allcommands") return apply_command_rule("+@all", table);
  else if (word == "nocommands") return apply_command_rule("-@all", table);
  else if (word.starts_with('+') || word.starts_with('-')) return apply_command_rule(word, table);
  else if (word.starts_with('~') || word.starts_with('%')) return add_key_pattern(rule);
  else if (!word.starts_with('&') || has_spaces(word)) return kBadRule;
  else if (has_all_channels()) return pattern_after_all("channels", "channels");
  else if (std::ranges::count(channels_, rule.substr(1)) == 0) channels_.emplace_back(rule.substr(1));
  return {};
}

void Selector::set_allowed(const KnownCommand& command, bool is_allowed) {
  commands_[command.id] = is_allowed;
  first_arguments_.erase(first_arguments_.lower_bound({command.id, ""}),
                         first_arguments_.lower_bound({command.id + 1, ""}));
  for (const KnownCommand* child : command.subcommands) commands_[child->id] = is_allowed;
}

Status Selector::apply_command_rule(std::string_view rule, const CommandTable& table) {
  const bool allows = rule[0] == '+';
  const std::string_view name = rule.substr(1);
  const std::optional<Acl> category = find_category(name);
  if (name == "@all") {
    allows ? commands_.set() : commands_.reset();
    first_arguments_.clear();
    rules_.clear();
  } else if (category) {
    for (const KnownCommand& command : table.all()) {
      if (has(command.categories(), *category)) set_allowed(command, allows);
    }
  } else if (const KnownCommand* command = table.find_by_full_name(name)) {
    set_allowed(*command, allows);
  } else {
    const std::size_t bar = name.rfind('|');
    const KnownCommand* parent = table.find_by_full_name(name.substr(0, bar));
    if (!allows || parent == nullptr || !parent->subcommands.empty()) return kUnknownCommandRule;
    if (parent->own_name() != parent->name) return ErrorText{"Allowing first-arg of a subcommand is not supported"};
    if (bar + 1 == name.size() || has_spaces(name)) return kBadRule;
    first_arguments_.emplace(parent->id, name.substr(bar + 1));
  }
  std::erase_if(rules_, [&](std::string_view earlier) {
    return earlier.substr(1) == name || (earlier.substr(1).starts_with(name) && earlier[1 + name.size()] == '|');
  });
  rules_.emplace_back(rule);
  return {};
}

Status Selector::add_key_pattern(std::string_view rule) {
  if (has_all_keys()) return pattern_after_all("patterns", "keys");
  const std::size_t tilde = rule.find('~');
  const std::string letters = rule[0] == '~' ? "RW" : uppercase(rule.substr(1, tilde - 1));
  if (tilde == std::string_view::npos || letters.empty() || letters.find_first_not_of("RW") != std::string::npos ||
      has_spaces(rule)) {
    return kBadRule;
  }
  const std::string_view glob = rule.substr(tilde + 1);
  const auto known = std::ranges::find(keys_, glob, &KeyPattern::glob);
  KeyPattern& pattern = known != keys_.end() ? *known : keys_.emplace_back(KeyPattern{std::string(glob)});
  pattern.reads |= letters.contains('R');
  pattern.writes |= letters.contains('W');
  if (pattern.glob == "*" && pattern.reads && pattern.writes) keys_ = {{"*", true, true}};
  return {};
}

bool Selector::allows_key(std::string_view key, Access access) const {
  const bool reads = access == Access::Read || access == Access::Modify || access == Access::Take;
  const bool writes = access != Access::Read && access != Access::Inspect;
  return std::ranges::any_of(keys_, [&](const KeyPattern& pattern) {
    return (pattern.reads || !reads) && (pattern.writes || !writes) && glob_matches(pattern.glob, key);
  });
}

bool Selector::reads_all_keys() const {
  return std::ranges::any_of(keys_, [](const KeyPattern& pattern) { return pattern.reads && pattern.glob == "*"; });
}

// A pattern might match more than the rule does, so it has to be the rule itself.
bool Selector::allows_channel(std::string_view name, bool is_pattern) const {
  return has_all_channels() || std::ranges::any_of(channels_, [&](const std::string& glob) {
           return is_pattern ? glob == name : glob_matches(glob, name);
         });
}

std::optional<Denial> Selector::check(const KnownCommand& command, Words words) const {
  const bool is_allowed = commands_[command.id] || has(command.flags, Flag::NoAuth) ||
                          (words.size() > 1 && first_arguments_.contains({command.id, lowercase(words[1])}));
  if (!is_allowed) return Denial{Denial::Kind::Command};
  if (!has_all_keys()) {
    for (const KeyUse& key : find_keys(command.keys, words).value_or(std::vector<KeyUse>())) {
      if (!allows_key(words[key.index], key.access)) return Denial{Denial::Kind::Key, key.index};
    }
  }
  const std::size_t channels_end = command.channels == Channels::None    ? 0
                                   : command.channels == Channels::First ? 2
                                                                         : words.size();
  for (std::size_t at = 1; at < channels_end; ++at) {
    if (!allows_channel(words[at], command.channels == Channels::Patterns)) return Denial{Denial::Kind::Channel, at};
  }
  return std::nullopt;
}

std::string Selector::describe_keys() const {
  std::vector<std::string> rules;
  for (const auto& [glob, reads, writes] : keys_)
    rules.push_back((reads && writes ? "~" : reads ? "%R~" : "%W~") + glob);
  return join(rules, " ");
}

std::string Selector::describe_channels() const { return channels_.empty() ? "" : "&" + join(channels_, " &"); }

std::string Selector::describe() const {
  std::vector<std::string> parts = {describe_keys(), has_all_channels() ? "" : "resetchannels", describe_channels(),
                                    describe_commands()};
  std::erase(parts, "");
  return join(parts, " ");
}

Status User::apply(std::string_view rule, const CommandTable& table, bool starts_with_all_channels) {
  const std::string word = lowercase(rule);
  if (word.empty()) return {};
  if (word == "on" || word == "off") {
    is_enabled = word == "on";
  } else if (word == "nopass" || word == "resetpass") {
    needs_no_password = word == "nopass";
    password_hashes.clear();
  } else if (word == "sanitize-payload" || word == "skip-sanitize-payload") {
    payload_flag = word == "sanitize-payload" ? "sanitize-payload" : "skip-sanitize-payload";
  } else if (word == "reset") {
    *this = {.name = name, .selectors = {Selector(starts_with_all_channels)}};
  } else if (word == "clearselectors") {
    selectors.erase(selectors.begin() + 1, selectors.end());
  } else if (word.find_first_of("><#!") == 0) {
    return apply_password_rule(*this, rule);
  } else if (word.starts_with('(') && word.ends_with(')')) {
    Selector& selector = selectors.emplace_back(starts_with_all_channels);
    for (const std::string_view part : split(rule.substr(1, rule.size() - 2), ' ')) {
      if (Status applied = selector.apply(part, table); !applied) return applied;
    }
  } else if (Status applied = selectors[0].apply(rule, table); !applied) {
    return applied;
  }
  is_unrestricted = std::ranges::any_of(selectors, &Selector::is_unrestricted);
  return {};
}

bool User::accepts(std::string_view password) const {
  const std::string hash = sha256_of(password);
  return is_enabled && (needs_no_password || std::ranges::any_of(password_hashes, [&](const std::string& known) {
                          return are_same_digests(hash, known);
                        }));
}

// Of the selectors' denials, the one that got furthest says most.
std::optional<Denial> User::check(const KnownCommand& command, Words words) const {
  Denial furthest;
  for (const Selector& selector : selectors) {
    const std::optional<Denial> denial = selector.check(command, words);
    if (!denial) return std::nullopt;
    if (std::pair(denial->kind, denial->word) > std::pair(furthest.kind, furthest.word)) furthest = *denial;
  }
  return furthest;
}

bool User::may_read(std::string_view key) const {
  return std::ranges::any_of(selectors,
                             [&](const Selector& selector) { return selector.allows_key(key, Access::Read); });
}

std::string User::describe() const {
  std::string line =
      fmt::format("user {} {}{} {}", name, is_enabled ? "on" : "off", needs_no_password ? " nopass" : "", payload_flag);
  for (const std::string& hash : password_hashes) line += " #" + hash;
  line += ' ' + selectors[0].describe();
  for (const Selector& selector : std::span(selectors).subspan(1)) line += fmt::format(" ({})", selector.describe());
  return line;
}

}  // namespace winnow
