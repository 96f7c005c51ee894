// Stand-ins for everything that the engine takes from outside.
#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <set>
#include <string>

#include "support/fake_files.h"
#include "winnow/base/clock.h"
#include "winnow/engine/host.h"
#include "winnow/engine/link.h"

namespace winnow::test {

inline constexpr Millis kStartOfTests = 1'800'000'000'000;

class FakeClock final : public Clock {
 public:
  Nanos steady() const override { return steady_ += cost_of_a_look; }
  Nanos wall() const override { return steady_ + wall_offset; }
  void advance(Nanos duration) { steady_ += duration; }

  Nanos wall_offset = kStartOfTests * kMillisecond;
  // Lets work seem to take time, so that slices end.
  Nanos cost_of_a_look = 0;

 private:
  mutable Nanos steady_ = 0;
};

// Runs its tasks when told to.
class FakeWorker final : public Worker {
 public:
  using Queue = std::deque<std::pair<Task, Sequel>>;

  void post(Task task, Sequel sequel) override { queue->emplace_back(std::move(task), std::move(sequel)); }

  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
};

class FakeHost final : public Host {
 public:
  static constexpr int kTakenPort = 1;

  std::optional<SettingRefusal> apply(const Settings& /*current*/, Settings& next) override {
    if (next.listen.port == kTakenPort) return SettingRefusal{"port", "Address already in use"};
    return std::nullopt;
  }
  void shut_down() override { was_shut_down = true; }

  void poll() override {
    if (while_busy) while_busy();
  }
  void loaded(Status outcome) override { load_failure = outcome ? "" : outcome.message(); }

  std::unique_ptr<Worker> make_worker() override {
    auto worker = std::make_unique<FakeWorker>();
    if (queues.size() == kWorkers) queues.clear();
    queues.push_back(worker->queue);
    return worker;
  }

  // Runs one task of each worker. Returns whether there was any.
  bool run_tasks() {
    const std::vector<std::shared_ptr<FakeWorker::Queue>> ready = ready_queues();
    for (const std::shared_ptr<FakeWorker::Queue>& queue : ready) {
      const auto [task, sequel] = std::move(queue->front());
      queue->pop_front();
      sequel(task());
    }
    return !ready.empty();
  }
  bool has_tasks() const { return !ready_queues().empty(); }

  std::vector<std::shared_ptr<FakeWorker::Queue>> ready_queues() const {
    std::vector<std::shared_ptr<FakeWorker::Queue>> ready;
    for (std::size_t role = 0; role < kWorkers; ++role) {
      const std::shared_ptr<FakeWorker::Queue> queue = queues[role].lock();
      if (!queue->empty() && !stalled.contains(role)) ready.push_back(queue);
    }
    return ready;
  }

  Result<std::string> resolve(const std::string& name) override { return name; }
  Result<std::unique_ptr<Link>> dial(const Destination& /*destination*/) override {
    if (next_dialled == nullptr) return ErrorText{"No route to host"};
    return std::move(next_dialled);
  }
  Status watch(Client& /*client*/) override { return {}; }
  bool await(Link& /*link*/, bool /*wants_to_write*/, Millis /*timeout*/) override { return false; }

  // In the order in which an engine makes them.
  static constexpr std::size_t kSaver = 0;
  static constexpr std::size_t kAppender = 1;
  static constexpr std::size_t kSyncer = 2;
  static constexpr std::size_t kSpooler = 3;
  static constexpr std::size_t kResolver = 4;
  static constexpr std::size_t kWorkers = 5;
  std::unique_ptr<Link> next_dialled;
  std::vector<std::weak_ptr<FakeWorker::Queue>> queues;
  std::set<std::size_t> stalled;
  std::string load_failure;

  bool was_shut_down = false;
  std::function<void()> while_busy;
};

// Both directions of one connection.
struct Wire {
  std::string to_server;
  std::size_t received = 0;  // Of to_server.
  std::string to_client;
  std::size_t window = std::numeric_limits<std::size_t>::max();  // The most that to_client holds.
  bool client_closed = false;
  bool server_closed = false;

  bool has_input() const { return received < to_server.size(); }
};

class FakeLink final : public Link {
 public:
  explicit FakeLink(std::shared_ptr<Wire> wire) : wire_(std::move(wire)) {}
  ~FakeLink() override { wire_->server_closed = true; }

  bool readable() const override { return wire_->has_input() || wire_->client_closed; }
  bool is_ending() const override { return wire_->client_closed; }
  bool writable() const override { return wire_->to_client.size() < wire_->window; }

  std::optional<std::size_t> receive(std::span<char> room) override {
    if (!wire_->has_input() && wire_->client_closed) return std::nullopt;
    const std::size_t size = wire_->to_server.copy(room.data(), room.size(), wire_->received);
    wire_->received += size;
    if (!wire_->has_input()) {
      wire_->to_server.clear();
      wire_->received = 0;
    }
    return size;
  }

  std::optional<std::size_t> send(std::string_view bytes) override {
    bytes = bytes.substr(0, wire_->window - wire_->to_client.size());
    wire_->to_client += bytes;
    return bytes.size();
  }

 private:
  std::shared_ptr<Wire> wire_;
};

}  // namespace winnow::test
