// Stand-ins for everything that the engine takes from outside.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>

#include "winnow/base/clock.h"
#include "winnow/base/files.h"
#include "winnow/base/glob.h"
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

class FakeFiles final : public FileSystem {
 public:
  Result<std::string> read(const std::string& path) override {
    const auto file = contents.find(path);
    if (file == contents.end()) return ErrorText{"No such file or directory"};
    return file->second;
  }

  Status replace(const std::string& path, std::string_view text) override {
    if (is_full) return ErrorText{"No space left on device"};
    contents[path] = text;
    return {};
  }

  std::vector<std::string> matching(const std::string& pattern) override {
    std::vector<std::string> paths;
    for (const auto& [path, text] : contents) {
      if (glob_matches(pattern, path)) paths.push_back(path);
    }
    return paths;
  }

  std::map<std::string, std::string> contents;
  bool is_full = false;
};

class FakeHost final : public Host {
 public:
  static constexpr int kTakenPort = 1;

  std::optional<Refusal> apply(const Settings& /*current*/, Settings& next) override {
    if (next.listen.port == kTakenPort) return Refusal{"port", "Address already in use"};
    return std::nullopt;
  }
  void shut_down() override { was_shut_down = true; }

  bool poll() override {
    if (while_busy) while_busy();
    return !was_shut_down;
  }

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
