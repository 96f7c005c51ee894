#include "winnow/commands/web.h"

namespace winnow {
namespace {

struct Page {
  std::string_view path;
  std::string_view type;
  std::string (*render)(Engine& engine, const User& user);
  std::string_view commands;  // Those that show what the page does. A user must be allowed to run them all.
};

constexpr Page kPages[] = {
    {"/", "text/html; charset=utf-8", render_dashboard,
     "info cache|curve cache|policies cache|hotkeys cache|bigkeys cache|doctor"},
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", render_metrics,
     "info cache|curve cache|policies cache|stats"},
};

// Any other name could be one that a web page has pointed at this machine, to read what needs no password.
bool names_this_machine(std::string_view host) {
  if (host.starts_with('[')) return true;
  host = host.substr(0, host.find(':'));
  return equals_ignoring_case(host, "localhost") || host.find_first_not_of("0123456789.") == std::string_view::npos;
}

}  // namespace

WebResponse answer_web_request(Engine& engine, const WebRequest& request) {
  if (request.method != "GET" && request.method != "HEAD") return {405, "These pages are read-only.\n"};
  if (engine.settings.access.protected_mode && engine.users.default_user().needs_no_password && !request.peer.is_local)
    return {403, "Winnow is in protected mode: it has no password, so it serves only its own machine.\n"};

  const User* user = engine.users.is_open() ? &engine.users.default_user() : nullptr;
  if (request.login) {
    const auto& [name, password] = *request.login;
    user = engine.users.authenticate(name.empty() ? kDefaultUser : name, password,
                                     fmt::format("http addr={}", request.peer.address));
  }
  if (user == nullptr) return {401, "Log in as one of the server's users.\n"};
  if (user->needs_no_password && request.peer.is_local && !names_this_machine(request.host))
    return {403, "Without a password, use localhost or a numeric address.\n"};

  const Page* page = std::ranges::find(kPages, request.path, &Page::path);
  if (page == std::end(kPages)) return {404, "There are only / and /metrics.\n"};
  for (const std::string_view name : split(page->commands, ' ')) {
    if (user->check(*engine.commands.find_by_full_name(name), split(name, '|')))
      return {403, fmt::format("This user may not run the command {}.\n", name)};
  }

  return {200, page->render(engine, *user), page->type};
}

}  // namespace winnow
