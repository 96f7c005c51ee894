#include "support/engine_test.h"

#include "harness/connection.h"
#include "winnow/base/log.h"
#include "winnow/commands/families.h"
#include "winnow/config/loader.h"
#include "winnow/replication/replication.h"

namespace winnow::test {

std::string TestClient::run(std::string_view line) {
  send_bytes(encode_request(split_words(line).value()));
  return take();
}

Resp TestClient::ask(const std::vector<std::string>& words) {
  send_bytes(encode_request(words));
  return take_replies().at(0);
}

void TestClient::send_bytes(std::string_view bytes) {
  wire_->to_server += bytes;
  test_->settle();
}

std::string TestClient::take() {
  std::vector<std::string> texts;
  for (const Resp& reply : take_replies()) texts.push_back(reply.text());
  return join(texts, " ");
}

std::vector<Resp> TestClient::take_replies() {
  std::vector<Resp> replies;
  std::string_view rest = wire_->to_client;
  while (std::optional<Resp> reply = Resp::read(rest)) replies.push_back(*std::move(reply));
  wire_->to_client = std::string(rest);
  return replies;
}

std::string TestClient::take_bytes() { return std::exchange(wire_->to_client, {}); }

void TestClient::close() {
  wire_->client_closed = true;
  test_->settle();
}

EngineTest::EngineTest() : client(start({}, {})) {}

void EngineTest::restart(Settings settings, const Origin& origin) { client = start(std::move(settings), origin); }

void EngineTest::restart_from(const std::string& text) {
  files.contents["/w.conf"] = text;
  Settings settings;
  ASSERT_TRUE(SettingsLoader(settings, files).load_file("/w.conf"));
  restart(settings, {.config_file = "/w.conf", .directory = "/"});
}

TestClient EngineTest::start(Settings settings, const Origin& origin) {
  settings.log.level = LogLevel::Nothing;
  log::set_level(settings.log.level);
  connections_.clear();
  named_.clear();
  engine.reset();
  const Environment outside{clock, files, host, [random = Random(7)]() mutable { return random.next(); }};
  engine = std::make_unique<Engine>(std::move(settings), origin, outside, all_families(), Replication::make);
  host.was_shut_down = false;
  host.load_failure.clear();
  Status started = engine->start();
  if (started) started = engine->load();
  start_failure = started ? host.load_failure : started.message();
  return connect();
}

TestClient EngineTest::connect(Peer peer) {
  auto wire = std::make_shared<Wire>();
  Client* admitted = engine->exchange.admit(std::make_unique<FakeLink>(wire), std::move(peer));
  if (admitted != nullptr) connections_.push_back({wire, admitted});
  return {*this, wire, admitted == nullptr ? 0 : admitted->id};
}

// Returns whether any bytes moved.
bool EngineTest::serve_links() {
  const std::uint64_t moved = engine->stats.bytes_in + engine->stats.bytes_out;
  std::vector<Client*> ready;
  for (Connection& connection : connections_) {
    const Wire& wire = *connection.wire;
    if (wire.server_closed) continue;
    const bool has_just_closed = wire.client_closed && !wire.has_input() && !std::exchange(connection.close_seen, true);
    if (wire.has_input() || has_just_closed || !connection.client->output.empty()) ready.push_back(connection.client);
  }
  engine->exchange.serve(ready);
  return engine->stats.bytes_in + engine->stats.bytes_out != moved;
}

void EngineTest::settle() {
  for (bool busy = true; busy;) {
    busy = serve_links();
    busy = host.run_tasks() || busy;
    if (runs_jobs) {
      busy = engine->advance() || busy || host.has_tasks();
    } else {
      busy = busy || engine->clients.any_woken();
      engine->exchange.serve(engine->clients.take_woken());
    }
  }
}

void EngineTest::wait(Millis duration) {
  const Nanos end = clock.steady() + duration * kMillisecond;
  // Ticks are skipped in a long wait, but for one every so often.
  const Nanos least_step = duration * kMillisecond / 1000;
  for (Nanos now = clock.steady(); now < end; now = clock.steady()) {
    const Nanos next = runs_jobs ? std::max(engine->next_deadline(), now + least_step) : end;
    clock.advance(std::min(next, end) - now);
    settle();
  }
}

std::string EngineTest::info(std::string_view field) { return harness::info_field(ask({"INFO", "all"}).bytes, field); }

int EngineTest::fill(std::string_view prefix, int count, std::size_t value_size,
                     const std::vector<std::string>& options) {
  std::vector<std::string> words = {"SET", "", std::string(value_size, 'v')};
  words.insert(words.end(), options.begin(), options.end());
  std::string requests;
  for (int i = 0; i < count; ++i) {
    words[1] = fmt::format("{}{}", prefix, i);
    requests += encode_request(words);
  }
  client.send_bytes(requests);
  return static_cast<int>(std::ranges::count(client.take_replies(), '+', &Resp::marker));
}

int EngineTest::count_keys(std::string_view pattern) {
  return static_cast<int>(ask({"KEYS", std::string(pattern)}).items.size());
}

TestClient& EngineTest::client_named(const std::string& name) {
  if (!named_.contains(name)) named_.emplace(name, connect());
  return named_.at(name);
}

void EngineTest::expect(std::string_view transcript) {
  for (const std::string_view whole_line : split(transcript, '\n')) {
    std::string_view line = trim(whole_line);
    if (line.empty()) continue;
    if (line.starts_with("wait ")) {
      wait(parse_integer(line.substr(line.find(' ') + 1)).value());
      continue;
    }
    TestClient* speaker = &client;
    if (const std::string_view first = line.substr(0, line.find(' ')); first.ends_with(':')) {
      speaker = &client_named(std::string(first.substr(0, first.size() - 1)));
      line.remove_prefix(first.size());
    }
    const std::size_t arrow = line.starts_with("->") ? 0 : line.find(" ->");
    ASSERT_NE(arrow, std::string_view::npos) << line;
    const std::string_view command = trim(line.substr(0, arrow));
    std::string_view wanted = trim(line.substr(line.find('>', arrow) + 1));
    std::string reply = command.empty() ? speaker->take() : speaker->run(command);
    if (wanted.ends_with("...")) {
      wanted.remove_suffix(3);
      reply = reply.substr(0, wanted.size());
    }
    EXPECT_EQ(reply, wanted) << "at: " << trim(whole_line);
  }
}

}  // namespace winnow::test
