#include "winnow/engine/users.h"

#include "winnow/base/lines.h"
#include "winnow/base/log.h"
#include "winnow/engine/client_report.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

bool may_keep_subscriptions(const Client& client) {
  for (const Topic topic : {Topic::Channel, Topic::Pattern, Topic::Shard}) {
    for (const std::string& name : client.subscriptions->of(topic)) {
      const auto allows = [&](const Selector& selector) {
        return selector.allows_channel(name, topic == Topic::Pattern);
      };
      if (std::ranges::none_of(client.user->selectors, allows)) return false;
    }
  }
  return true;
}

Status check_user_name(std::string_view name) {
  return name.empty() || has_spaces(name) ? ErrorText{"Usernames can't contain spaces or null characters"} : Status();
}

}  // namespace

Users::Users(Engine& engine)
    : log(engine.settings.access, engine.time),
      engine_(engine),
      default_(&users_.emplace(kDefaultUser, initial_default_user()).first->second),
      nobody_{.selectors = {Selector(false)}} {}

User Users::fresh_user(std::string_view name) const {
  return {.name = std::string(name), .selectors = {Selector(engine_.settings.access.new_users_have_all_channels)}};
}

User Users::initial_default_user() const {
  const std::string& password = engine_.settings.access.password;
  const std::string password_rule = password.empty() ? "nopass" : ">" + password;
  const std::string_view rules[] = {"on", "~*", "&*", "+@all", password_rule};
  User user = fresh_user(kDefaultUser);
  [[maybe_unused]] const Status always_fine = apply_rules(user, rules, true);
  return user;
}

const User* Users::find(std::string_view name) const {
  const auto found = users_.find(name);
  return found == users_.end() ? nullptr : &found->second;
}

// A selector may be spread over several words.
Status Users::apply_rules(User& user, Words rules, bool hides_passwords) const {
  for (std::size_t at = 0; at < rules.size(); ++at) {
    const std::string_view first = rules[at];
    std::string rule(first);
    while (rule.starts_with('(') && !rule.ends_with(')')) {
      if (++at == rules.size()) return fail("Unmatched parenthesis in acl selector starting at '{}'.", first);
      rule.append(" ").append(rules[at]);
    }
    const Status applied = user.apply(rule, engine_.commands, engine_.settings.access.new_users_have_all_channels);
    if (applied) continue;
    // A word that is no rule may be the rest of a password.
    const bool is_shown = !hides_passwords || (rule.find_first_of("+-~%&") == 0);
    return is_shown ? fail("Error in ACL SETUSER modifier '{}': {}", rule, applied.message())
                    : fail("Error in rule {}: {}", at + 1, applied.message());
  }
  return {};
}

Status Users::set(std::string_view name, Words rules) {
  if (Status checked = check_user_name(name); !checked) return checked;
  User user = find(name) != nullptr ? *find(name) : fresh_user(name);
  if (Status applied = apply_rules(user, rules, false); !applied) return applied;
  users_[std::string(name)] = std::move(user);
  close_clients_without_rights();
  return {};
}

bool Users::remove(std::string_view name) {
  const auto found = users_.find(name);
  if (found == users_.end()) return false;
  for (const auto& [id, client] : engine_.clients.all()) {
    if (client->user != &found->second) continue;
    client->user = &nobody_;
    engine_.clients.dismiss(*client, engine_.pushes.running_client());
  }
  users_.erase(found);
  return true;
}

void Users::set_default_password(std::string_view password) {
  const std::string rule = password.empty() ? "nopass" : fmt::format(">{}", password);
  const std::string_view rules[] = {"resetpass", rule};
  [[maybe_unused]] const Status always_fine = apply_rules(*default_, rules, true);
}

void Users::close_clients_without_rights() {
  if (engine_.pubsub.subscriber_count() == 0) return;
  for (const auto& [id, client] : engine_.clients.all()) {
    if (client->subscriptions != nullptr && !may_keep_subscriptions(*client))
      engine_.clients.dismiss(*client, engine_.pushes.running_client());
  }
}

// As in Redis, this file knows no quotes.
Result<std::vector<Directive>> Users::read_file() const {
  const std::string& path = engine_.settings.access.acl_file;
  const Result<std::string> contents = engine_.environment.files.read(path);
  if (!contents) return fail("Error loading ACLs, opening file '{}': {}", path, contents.message());
  if (Status checked = check_encoding(*contents, quote_word(path)); !checked) return checked;

  std::vector<Directive> directives;
  int number = 0;
  for (std::string_view text : lines_of(*contents)) {
    std::string line(without_margins(text));
    std::ranges::replace(line, '\t', ' ');
    const std::string place = fmt::format("{}, line {}", quote_word(path), ++number);
    if (line.empty() || line[0] == '#') continue;
    if (const Status plain = refuse_lookalikes(line); !plain) return fail("{}: {}", place, plain.message());
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() < 2 || !equals_ignoring_case(words[0], "user"))
      return fail("{}: should start with user keyword followed by the username", place);
    directives.push_back({{words.begin() + 1, words.end()}, place});
  }
  return directives;
}

Status Users::load() {
  const AccessSettings& access = engine_.settings.access;
  if (!access.acl_file.empty() && !access.users.empty())
    return fail("{}: users come from either `user` lines or an aclfile, not both", access.users[0].place);
  Result<std::vector<Directive>> directives = access.acl_file.empty() ? access.users : read_file();
  if (!directives) return directives.error();

  ByUserName loaded;
  for (const auto& [words, place] : *directives) {
    // In the configuration a later line overrides an earlier one, as for any setting.
    const auto [entry, is_new] = loaded.insert_or_assign(words[0], fresh_user(words[0]));
    const std::vector<std::string_view> rules(words.begin() + 1, words.end());
    Status applied =
        is_new || access.acl_file.empty() ? check_user_name(words[0]) : fail("Duplicate user '{}' found", words[0]);
    if (applied) applied = apply_rules(entry->second, rules, true);
    if (!applied) return fail("{}: {}", place, applied.message());
  }
  const bool default_is_implied = loaded.try_emplace(std::string(kDefaultUser), initial_default_user()).second;
  if (default_is_implied && !access.acl_file.empty())
    log::warning("{} has no line for the default user, who therefore has every right", quote_word(access.acl_file));

  for (auto at = users_.begin(); at != users_.end();) {
    if (const std::string name = at++->first; !loaded.contains(name)) remove(name);
  }
  for (auto& [name, user] : loaded) users_[name] = std::move(user);
  close_clients_without_rights();
  return {};
}

Status Users::save() const {
  std::string contents;
  for (const auto& [name, user] : users_) contents += user.describe() + '\n';
  return engine_.environment.files.replace(engine_.settings.access.acl_file, contents);
}

std::vector<Directive> Users::as_directives() const {
  std::vector<Directive> directives;
  for (const auto& [name, user] : users_) {
    const std::string line = user.describe();
    if (!engine_.settings.access.acl_file.empty() || line == initial_default_user().describe()) continue;
    const std::vector<std::string_view> words = split(line, ' ');
    directives.push_back({{words.begin() + 1, words.end()}});
  }
  return directives;
}

const User* Users::find_with_password(std::string_view name, std::string_view password) {
  // An unknown name takes as long as a wrong password.
  const User& user = find(name) != nullptr ? *find(name) : nobody_;
  return user.accepts(password) ? &user : nullptr;
}

Status Users::log_in(Client& client, std::string_view name, std::string_view password) {
  const User* user = find_with_password(name, password);
  if (user == nullptr) {
    note_refusal(client, Denial::Kind::Password, "AUTH", name);
    return ErrorText{"WRONGPASS invalid username-password pair or user is disabled."};
  }
  client.user = user;
  client.authenticated = true;
  return {};
}

const User* Users::authenticate(std::string_view name, std::string_view password, std::string_view visitor) {
  const User* user = find_with_password(name, password);
  if (user == nullptr) note_refusal("toplevel", visitor, Denial::Kind::Password, "AUTH", name);
  return user;
}

std::string Users::explain(const User& user, const Denial& denial, const Command& command,
                           std::optional<std::string_view> object) {
  if (denial.kind == Denial::Kind::Command)
    return fmt::format("User {} has no permissions to run the '{}' command", user.name, command.name);
  const std::string_view thing = denial.kind == Denial::Kind::Key ? "key" : "channel";
  if (!object) return fmt::format("No permissions to access a {}", thing);
  return fmt::format("User {} has no permissions to access the '{}' {}", user.name, *object, thing);
}

Status Users::check_restricted(const Client& client, const KnownCommand& command, Words words) {
  const std::optional<Denial> denial = client.user->check(command, words);
  if (!denial) return {};
  note_refusal(client, denial->kind, denial->kind == Denial::Kind::Command ? command.name : words[denial->word],
               client.user->name);
  return fail("NOPERM {}", explain(*client.user, *denial, command, std::nullopt));
}

void Users::note_refusal(const Client& client, Denial::Kind kind, std::string_view object, std::string_view user) {
  const std::string_view context = client.caller != nullptr        ? "lua"
                                   : client.transaction != nullptr ? "multi"
                                                                   : "toplevel";
  const std::string visitor =
      describe_client(client.caller != nullptr ? *client.caller : client, engine_.time.steady());
  note_refusal(context, trim(visitor), kind, object, user);
}

void Users::note_refusal(std::string_view context, std::string_view visitor, Denial::Kind kind, std::string_view object,
                         std::string_view user) {
  ++engine_.stats.denials[std::to_underlying(kind)];
  log.add(context, visitor, kind, object, user);
}

}  // namespace winnow
