#pragma once

#include <bitset>
#include <set>

#include "winnow/engine/command_table.h"

namespace winnow {

// Why a user may not run a command.
struct Denial {
  enum class Kind : std::uint8_t { Command, Key, Password, Channel };

  Kind kind = Kind::Command;
  std::size_t word = 0;  // The key or channel.
};

// One set of permissions. A command is allowed if a single selector allows it with all its keys and channels.
class Selector {
 public:
  explicit Selector(bool has_all_channels) : channels_(has_all_channels ? 1 : 0, "*") {}

  // A failure's message is Redis's.
  Status apply(std::string_view rule, const CommandTable& table);

  std::optional<Denial> check(const KnownCommand& command, Words words) const;
  bool allows_channel(std::string_view name, bool is_pattern) const;
  bool allows_key(std::string_view key, Access access) const;
  bool reads_all_keys() const;
  bool is_unrestricted() const {
    return rules_.size() == 1 && rules_[0] == "+@all" && has_all_keys() && has_all_channels();
  }

  // As rules that would rebuild each part.
  std::string describe_commands() const { return join(rules_, " "); }
  std::string describe_keys() const;
  std::string describe_channels() const;
  std::string describe() const;

 private:
  struct KeyPattern {
    std::string glob;
    bool reads = false;
    bool writes = false;
  };

  Status apply_command_rule(std::string_view rule, const CommandTable& table);
  void set_allowed(const KnownCommand& command, bool is_allowed);
  Status add_key_pattern(std::string_view rule);
  bool has_all_keys() const { return keys_.size() == 1 && keys_[0].glob == "*" && keys_[0].reads && keys_[0].writes; }
  bool has_all_channels() const { return channels_.size() == 1 && channels_[0] == "*"; }

  std::bitset<CommandTable::kMostCommands> commands_;
  std::set<std::pair<std::size_t, std::string>> first_arguments_;  // Allowed although their command is not.
  std::vector<std::string> rules_ = {"-@all"};
  std::vector<KeyPattern> keys_;
  std::vector<std::string> channels_;
};

struct User {
  // A failure may leave the user half changed, so work on a copy.
  Status apply(std::string_view rule, const CommandTable& table, bool starts_with_all_channels);

  bool accepts(std::string_view password) const;
  std::optional<Denial> check(const KnownCommand& command, Words words) const;
  bool may_read(std::string_view key) const;
  // Its line in ACL LIST.
  std::string describe() const;

  std::string name;
  bool is_unrestricted = false;
  bool is_enabled = false;
  bool needs_no_password = false;
  std::string_view payload_flag = "sanitize-payload";  // Only shown: payloads are always checked.
  std::vector<std::string> password_hashes;
  std::vector<Selector> selectors;  // The first is the user's own.
};

}  // namespace winnow
