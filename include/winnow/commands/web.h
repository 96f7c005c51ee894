#pragma once

#include <optional>

#include "winnow/engine/engine.h"

// What `http-port` serves, apart from HTTP itself.

namespace winnow {

struct WebRequest {
  std::string method;
  std::string path;
  std::string host;  // The header.
  std::optional<std::pair<std::string, std::string>> login;
  Peer peer;
};

struct WebResponse {
  unsigned status = 200;
  std::string body;
  std::string_view type = "text/plain; charset=utf-8";
};

WebResponse answer_web_request(Engine& engine, const WebRequest& request);

// In Prometheus's text format.
std::string render_metrics(Engine& engine, const User& user);
std::string render_dashboard(Engine& engine, const User& user);

}  // namespace winnow
