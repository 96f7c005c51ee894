#include <map>
#include <set>

#include "winnow/base/glob.h"
#include "winnow/base/log.h"
#include "winnow/commands/blocking.h"
#include "winnow/commands/families.h"
#include "winnow/commands/subcommands.h"
#include "winnow/config/rewriter.h"
#include "winnow/config/setting_table.h"
#include "winnow/replication/replication.h"

namespace winnow {
namespace {

constexpr Flag kConfigures = Flag::Admin | Flag::NoScript | kAnyTime;

const Setting* find_runtime_setting(std::string_view name) {
  const Setting* setting = find_setting(name);
  return setting == nullptr || has(setting->traits, Trait::FileOnly) ? nullptr : setting;
}

Status config_get(Call& call) {
  // By the name in lower case, to drop repeats. A name given in full comes back as it was typed.
  std::map<std::string, std::pair<std::string_view, const Setting*>> found;
  for (const std::string_view wanted : call.args_from(2)) {
    std::string pattern = lowercase(wanted);
    if (!is_glob(wanted)) {
      if (const Setting* setting = find_runtime_setting(wanted)) found.try_emplace(std::move(pattern), wanted, setting);
      continue;
    }
    for (const Setting& setting : all_settings()) {
      for (const std::string_view name : {setting.name, setting.alias}) {
        if (name.empty() || has(setting.traits, Trait::FileOnly) || !glob_matches(pattern, name)) continue;
        found.try_emplace(std::string(name), name, &setting);
      }
    }
  }

  Reply reply = call.reply();
  reply.map(found.size());
  for (const auto& [name, match] : found) reply.field(match.first).bulk(match.second->print(call.engine().settings));
  return {};
}

constexpr Command kConfigGet{
    .name = "config|get",
    .arity = at_least(3),
    .flags = kConfigures,
    .run = config_get,
    .syntax = "pattern...",
    .summary = "Returns the settings whose names match.",
};

Status config_set_failed(std::string_view name, std::string_view cause) {
  return fail("ERR CONFIG SET failed (possibly related to argument '{}') - {}", name, cause);
}

struct Assignment {
  const Setting* setting;
  std::string_view name;
  std::string_view value;
};

Status check_assignments(const Call& call, const std::vector<Assignment>& assignments) {
  const bool is_trusted = call.client().has(call.engine().settings.access.protected_configs);
  std::set<const Setting*> seen;
  for (const auto& [setting, name, value] : assignments) {
    if (setting == nullptr) return fail("ERR Unknown option or number of arguments for CONFIG SET - '{}'", name);
    if (has(setting->traits, Trait::Immutable)) return config_set_failed(name, "can't set immutable config");
    if (has(setting->traits, Trait::Protected) && !is_trusted)
      return config_set_failed(name, "can't set protected config");
    if (!seen.insert(setting).second) return config_set_failed(name, "duplicate parameter");
  }
  return {};
}

// Until then a crash would lose writes, so the OK would promise too much.
Status reply_when_aof_is_whole(Call& call) {
  const Aof& aof = call.engine().persistence.aof;
  return reply_after_work(
      call, [&aof] { return !aof.lacks_base() || !aof.error().empty(); },
      [&aof] {
        if (!aof.lacks_base()) return Status();
        return fail("ERR appendonly is on, but writes are refused until its file can be written: {}", aof.error());
      });
}

Status config_set(Call& call) {
  std::vector<Assignment> assignments;
  for (std::size_t at = 2; at + 1 < call.arg_count(); at += 2) {
    const Setting* setting = find_runtime_setting(call.arg(at));
    assignments.push_back({setting, call.arg(at), call.arg(at + 1)});
    if (setting != nullptr && has(setting->traits, Trait::Secret)) call.redact(at + 1);
  }
  if (call.arg_count() % 2 != 0) return errors::kSyntax;
  if (Status allowed = check_assignments(call, assignments); !allowed) return allowed;

  Settings next = call.engine().settings;
  for (const auto& [setting, name, value] : assignments) {
    if (const Status parsed = setting->parse(value, next); !parsed) {
      return config_set_failed(setting->name, parsed.message());
    }
  }
  const auto sets = [&](std::string_view prefix) {
    return std::ranges::any_of(
        assignments, [&](const Assignment& assignment) { return assignment.setting->name.starts_with(prefix); });
  };
  if (sets("tls-")) ++next.tls.revision;
  const bool starts_aof = next.aof.is_on && !call.engine().settings.aof.is_on;
  if (const auto refusal = call.engine().change_settings(std::move(next)))
    return config_set_failed(refusal->setting, refusal->cause);
  Replication::of(call.engine()).update_standing();
  if (sets("requirepass")) call.engine().users.set_default_password(call.engine().settings.access.password);
  return starts_aof ? reply_when_aof_is_whole(call) : call.reply().ok();
}

constexpr Command kConfigSet{
    .name = "config|set",
    .arity = at_least(4),
    .flags = kConfigures,
    .run = config_set,
    .syntax = "(name value)...",
    .summary = "Changes settings at once: all of them, or none.",
};

Status config_rewrite(Call& call) {
  const Engine& engine = call.engine();
  const Origin& origin = engine.origin;
  if (origin.config_file.empty()) return ErrorText{"ERR The server is running without a config file"};
  Settings current = engine.settings;
  current.access.users = engine.users.as_directives();
  const Status written = rewrite_config_file(origin.config_file, origin.directory, current, engine.environment.files);
  if (!written) return fail("ERR Rewriting config file: {}", written.message());
  log::notice("Rewrote {}", quote_word(origin.config_file));
  return call.reply().ok();
}

constexpr Command kConfigRewrite{
    .name = "config|rewrite",
    .arity = exactly(2),
    .flags = kConfigures,
    .run = config_rewrite,
    .summary = "Writes the current settings to the configuration file, keeping its other lines.",
};

Status config_resetstat(Call& call) {
  call.engine().reset_stats();
  return call.reply().ok();
}

constexpr Command kConfigResetStat{
    .name = "config|resetstat",
    .arity = exactly(2),
    .flags = kConfigures,
    .run = config_resetstat,
    .summary = "Clears the counts that INFO reports.",
};

}  // namespace

Family config_commands() {
  return {"server",
          {parent_command("config", "Reads and changes settings."), kConfigGet, kConfigSet, kConfigRewrite,
           kConfigResetStat, help_command("config|help")}};
}

}  // namespace winnow
