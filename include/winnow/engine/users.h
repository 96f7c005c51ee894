#pragma once

#include <map>

#include "winnow/engine/acl_log.h"
#include "winnow/engine/client.h"
#include "winnow/engine/user.h"

namespace winnow {

class Engine;

inline constexpr std::string_view kDefaultUser = "default";

// The access control list.
class Users : Pinned {
 public:
  using ByUserName = std::map<std::string, User, std::less<>>;

  explicit Users(Engine& engine);

  // Whether a new connection is logged in as the default user without asking.
  bool is_open() const { return default_->is_enabled && default_->needs_no_password; }
  const User& default_user() const { return *default_; }
  const ByUserName& all() const { return users_; }
  // Null if there is none.
  const User* find(std::string_view name) const;

  // Each of these is all or nothing, and closes the connections that have lost their user or a channel.
  // A failure's message lacks a code.
  Status set(std::string_view name, Words rules);
  bool remove(std::string_view name);
  void set_default_password(std::string_view password);
  // From the aclfile, or else the configuration's `user` lines.
  Status load();

  Status save() const;
  // What CONFIG REWRITE should write as `user` lines.
  std::vector<Directive> as_directives() const;

  Status log_in(Client& client, std::string_view name, std::string_view password);
  // For one who is no client, and whom the ACL log calls `visitor`. Null if the password is wrong.
  const User* authenticate(std::string_view name, std::string_view password, std::string_view visitor);
  // A failure is logged, and its message is the reply.
  Status check(const Client& client, const KnownCommand& command, Words words) {
    return client.user->is_unrestricted ? Status() : check_restricted(client, command, words);
  }
  static std::string explain(const User& user, const Denial& denial, const Command& command,
                             std::optional<std::string_view> object);

  AclLog log;

 private:
  Status check_restricted(const Client& client, const KnownCommand& command, Words words);
  const User* find_with_password(std::string_view name, std::string_view password);
  void note_refusal(const Client& client, Denial::Kind kind, std::string_view object, std::string_view user);
  void note_refusal(std::string_view context, std::string_view visitor, Denial::Kind kind, std::string_view object,
                    std::string_view user);
  User fresh_user(std::string_view name) const;
  User initial_default_user() const;
  Status apply_rules(User& user, Words rules, bool hides_passwords) const;
  Result<std::vector<Directive>> read_file() const;
  void close_clients_without_rights();

  Engine& engine_;
  ByUserName users_;
  User* default_;
  const User nobody_;  // Stands in for a deleted user until its connections have gone.
};

}  // namespace winnow
