// The subcommands of CLIENT for client-side caching.

#include "winnow/commands/families.h"
#include "winnow/engine/engine.h"

namespace winnow {
namespace {

Result<TrackingOptions> parse_tracking_options(const Call& call, std::vector<std::string_view>& prefixes) {
  TrackingOptions options;
  Args args = call.args_from(3);
  while (!args.done()) {
    if (args.accept("REDIRECT", 1)) {
      args.require(options.redirect == 0, {"ERR A client can only redirect to a single other client"});
      options.redirect = args.integer();
      args.require(call.engine().clients.find(options.redirect) != nullptr,
                   {"ERR The client ID you want redirect to does not exist"});
    } else if (args.accept("PREFIX", 1)) {
      options.prefixes.emplace(prefixes.emplace_back(args.text()));
    } else if (args.accept("BCAST")) {
      options.broadcasts = true;
    } else if (args.accept("OPTIN")) {
      options.opts_in = true;
    } else if (args.accept("OPTOUT")) {
      options.opts_out = true;
    } else {
      args.require(args.accept("NOLOOP"), errors::kSyntax);
      options.ignores_own_writes = true;
    }
  }
  return args.finish(std::move(options));
}

Status check_modes(const TrackingOptions& wanted, const TrackingOptions* current) {
  if (!wanted.broadcasts && !wanted.prefixes.empty())
    return ErrorText{"ERR PREFIX option requires BCAST mode to be enabled"};
  if (current != nullptr && current->broadcasts != wanted.broadcasts) {
    return ErrorText{
        "ERR You can't switch BCAST mode on/off before disabling tracking for this client, and then re-enabling it "
        "with a different mode."};
  }
  if (wanted.broadcasts && (wanted.opts_in || wanted.opts_out))
    return ErrorText{"ERR OPTIN and OPTOUT are not compatible with BCAST"};
  if (wanted.opts_in && wanted.opts_out) return ErrorText{"ERR You can't specify both OPTIN mode and OPTOUT mode"};
  if (current != nullptr && ((wanted.opts_in && current->opts_out) || (wanted.opts_out && current->opts_in))) {
    return ErrorText{
        "ERR You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, and then re-enabling it "
        "with a different mode."};
  }
  return {};
}

// In order, a prefix is followed at once by all that it overlaps.
Status check_prefixes(Words added, const TrackingOptions* current) {
  std::vector<std::pair<std::string_view, std::size_t>> all;  // With their places in the command; 0 for older ones.
  for (const std::string_view prefix : added) all.emplace_back(prefix, all.size() + 1);
  if (current != nullptr) {
    for (const std::string& prefix : current->prefixes) all.emplace_back(prefix, 0);
  }
  std::ranges::sort(all);
  for (std::size_t i = 1, shortest = 0; i < all.size(); ++i) {
    if (!all[i].first.starts_with(all[shortest].first)) shortest = i;
    const auto& [earlier, later] =
        std::minmax(all[shortest], all[i], [](const auto& a, const auto& b) { return a.second < b.second; });
    if (shortest == i || later.second == 0) continue;
    const bool is_old = earlier.second == 0;
    return fail("ERR Prefix '{}' overlaps with {} prefix '{}'. Prefixes for a single client must not overlap.",
                (is_old ? later : earlier).first, is_old ? "an existing" : "another provided",
                (is_old ? earlier : later).first);
  }
  return {};
}

Status client_tracking(Call& call) {
  std::vector<std::string_view> prefixes;
  Result<TrackingOptions> options = parse_tracking_options(call, prefixes);
  if (!options) return options.error();
  Client& client = call.client();
  if (equals_ignoring_case(call.arg(2), "OFF")) {
    call.engine().tracking.forget(client);
    return call.reply().ok();
  }
  if (!equals_ignoring_case(call.arg(2), "ON")) return errors::kSyntax;
  if (Status checked = check_modes(*options, client.tracking.get()); !checked) return checked;
  if (Status checked = check_prefixes(prefixes, client.tracking.get()); !checked) return checked;
  call.engine().tracking.enable(client, std::move(*options));
  call.engine().relay.start();
  return call.reply().ok();
}

Status client_caching(Call& call) {
  TrackingOptions* options = call.client().tracking.get();
  if (options == nullptr) {
    return ErrorText{
        "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled"};
  }
  Args args = call.args_from(2);
  const bool caches = args.either("YES", "NO");
  if (Status parsed = args.finish(); !parsed) return parsed;
  if (!(caches ? options->opts_in : options->opts_out)) {
    return fail("ERR CLIENT CACHING {} is only valid when tracking is enabled in {} mode.", caches ? "YES" : "NO",
                caches ? "OPTIN" : "OPTOUT");
  }
  options->has_exception = true;
  return call.reply().ok();
}

Status client_getredir(Call& call) {
  return call.reply().integer(call.client().tracking == nullptr ? -1 : call.client().tracking->redirect);
}

Status client_trackinginfo(Call& call) {
  const bool is_on = call.client().tracking != nullptr;
  const TrackingOptions options = is_on ? *call.client().tracking : TrackingOptions{.redirect = -1};
  const std::pair<bool, std::string_view> flags[] = {
      {true, is_on ? "on" : "off"},
      {options.broadcasts, "bcast"},
      {options.opts_in, "optin"},
      {options.opts_out, "optout"},
      {options.has_exception, options.opts_in ? "caching-yes" : "caching-no"},
      {options.ignores_own_writes, "noloop"},
      {options.redirect_is_broken, "broken_redirect"},
  };
  Reply reply = call.reply();
  reply.map(3);
  reply.field("flags").set(
      static_cast<std::size_t>(std::ranges::count(flags, true, &std::pair<bool, std::string_view>::first)));
  for (const auto& [is_set, name] : flags) {
    if (is_set) reply.bulk(name);
  }
  reply.field("redirect").integer(options.redirect);
  return reply.field("prefixes").bulks(options.prefixes);
}

constexpr Command tracking_command(std::string_view name, Arity arity, Status (*run)(Call&), std::string_view syntax,
                                   std::string_view summary) {
  return {
      .name = name,
      .arity = arity,
      .flags = Flag::NoScript | kAnyTime,
      .acl = Acl::Connection,
      .run = run,
      .syntax = syntax,
      .summary = summary,
  };
}

}  // namespace

Family tracking_commands() {
  return {
      "connection",
      {
          tracking_command("client|tracking", at_least(3), client_tracking,
                           "(ON|OFF) [REDIRECT client-id] [PREFIX prefix]... [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
                           "Asks to be told when keys that this connection has read, or keys with a prefix, change."),
          tracking_command("client|caching", exactly(3), client_caching, "(YES|NO)",
                           "Tracks the next command's keys, or does not."),
          tracking_command("client|getredir", exactly(2), client_getredir, "",
                           "Returns the id of the client that gets this one's invalidations."),
          tracking_command("client|trackinginfo", exactly(2), client_trackinginfo, "",
                           "Describes this connection's tracking."),
      }};
}

}  // namespace winnow
