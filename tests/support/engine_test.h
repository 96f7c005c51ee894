#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/resp.h"
#include "support/fakes.h"
#include "winnow/engine/engine.h"

namespace winnow::test {

using harness::encode_request;
using harness::Resp;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class EngineTest;

// The client's end of a connection. Replies are shown as Resp::text() does.
class TestClient {
 public:
  TestClient(EngineTest& test, std::shared_ptr<Wire> wire, std::int64_t id)
      : test_(&test), wire_(std::move(wire)), id_(id) {}

  // Sends an inline command's words as an array, and returns all that has arrived since the last look.
  std::string run(std::string_view line);
  Resp ask(const std::vector<std::string>& words);
  void send_bytes(std::string_view bytes);
  // All that has arrived since the last look, separated by spaces.
  std::string take();
  std::vector<Resp> take_replies();
  std::string take_bytes();

  void close();
  bool is_closed() const { return wire_->server_closed; }
  Wire& wire() const { return *wire_; }
  std::int64_t id() const { return id_; }

 private:
  EngineTest* test_;
  std::shared_ptr<Wire> wire_;
  std::int64_t id_;
};

// A whole server in the test's own thread, on a clock that moves only when told to.
class EngineTest : public testing::Test {
  struct Connection {
    std::shared_ptr<Wire> wire;
    Client* client;
    bool close_seen = false;
  };

  std::vector<Connection> connections_;
  std::map<std::string, TestClient> named_;

 public:
  // Lets the server do all that it can at this moment.
  void settle();

 protected:
  EngineTest();

  void restart(Settings settings, const Origin& origin = {});
  // From "/w.conf", which gets this text.
  void restart_from(const std::string& text);
  TestClient connect(Peer peer = {});

  std::string run(std::string_view line) { return client.run(line); }
  Resp ask(const std::vector<std::string>& words) { return client.ask(words); }
  std::int64_t number(std::string_view line) { return std::stoll(run(line)); }
  std::string info(std::string_view field);
  std::int64_t info_number(std::string_view field) { return std::stoll(info(field)); }
  // Stores strings under `prefix` and each number below `count`, and returns how many SETs succeeded.
  int fill(std::string_view prefix, int count, std::size_t value_size, const std::vector<std::string>& options = {});
  int count_keys(std::string_view pattern);
  std::size_t data_bytes() const { return engine->cache.heap.used() - Heap::used_when_empty(); }

  // Moves the clock, stopping at each deadline on the way.
  void wait(Millis duration);

  // Checks a transcript. Each line is "command -> reply", where a reply that ends in "..." need only start so.
  // "name: command" uses another client, "name: -> reply" only listens, and "wait 100" moves the clock.
  void expect(std::string_view transcript);
  TestClient& client_named(const std::string& name);

  FakeClock clock;
  FakeFiles files;
  FakeHost host;
  std::unique_ptr<Engine> engine;
  std::string start_failure;
  TestClient client;
  // While false, clients are served but no slice runs.
  bool runs_jobs = true;

 private:
  TestClient start(Settings settings, const Origin& origin);
  bool serve_links();
};

}  // namespace winnow::test
