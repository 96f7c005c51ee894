#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/connection.h"
#include "winnow/base/byte_buffer.h"
#include "winnow/base/clock.h"
#include "winnow/base/descriptor.h"
#include "winnow/base/random.h"

#include <openssl/ssl.h>

namespace winnow::bench {

// The numbers for one run of '#' in a request.
struct Numbers {
  std::uint64_t count = 1;
  std::uint64_t first = 0;
  std::uint64_t uses_each = 0;  // 0 draws them at random; otherwise they come in order, each this many times.
  bool is_skewed = false;       // The nth is drawn with a chance of about one in n.
};
inline Numbers in_order(std::uint64_t first = 0, std::uint64_t uses_each = 1) { return {~0ULL, first, uses_each}; }

// One or more commands, encoded once. Only the digits change from one request to the next.
class Workload {
 public:
  using Commands = std::vector<std::vector<std::string>>;

  enum class Form : std::uint8_t { Arrays, Inline };

  Workload(const Commands& commands, const std::vector<Numbers>& numbers, Form form = Form::Arrays);

  void append_request(ByteBuffer& output);
  std::size_t replies_per_request() const { return replies_; }

 private:
  struct Field {
    std::size_t end;
    std::size_t width;
    Numbers numbers;
  };

  std::uint64_t draw(const Numbers& numbers);

  std::string bytes_;
  std::vector<Field> fields_;
  std::size_t replies_;
  std::uint64_t made_ = 0;
  Random random_{1};
};

// Connections that each send a batch of requests, wait for all its replies, and send the next.
class Load {
 public:
  using Connector = std::function<harness::Connection()>;

  Load(const Connector& connect, int connections, int pipeline, bool uses_tls);
  Load(int port, int connections, int pipeline)
      : Load([port] { return harness::Connection(port); }, connections, pipeline, false) {}

  // Has each connection make one request.
  void greet(Workload greeting);
  // Adds a connection that makes this one request, and whose input is thrown away during each run.
  void add_listener(harness::Connection connection, Workload& request);
  // Adds one that joins in, uncounted, once this request is answered. No run waits for it.
  void add_latecomer(harness::Connection connection, Workload& request);

  // Stops at whichever limit comes first, and returns the requests answered. Throws on an error reply.
  std::uint64_t run(Workload& workload, std::uint64_t requests, Nanos duration = 3600 * kSecond);

  // Sends requests on a schedule, whether or not they are answered, and returns each one's time from when it was due.
  // Each command must have a reply without parts.
  std::vector<double> run_at_rate(Workload& workload, double per_second, Nanos duration);

  // Lets the run go on after a write is refused for lack of memory.
  bool accepts_oom = false;

 private:
  enum class Role : std::uint8_t { Counted, Listener, Latecomer };

  struct Stream {
    harness::Connection connection;
    Role role = Role::Counted;
    bool is_busy = false;
    std::unique_ptr<ByteBuffer> input = std::make_unique<ByteBuffer>();
    std::int64_t values_awaited = 0;
    std::shared_ptr<SSL> tls;
  };

  Descriptor watch_streams();
  void send_batch(Stream& stream, Workload& workload, std::uint64_t requests);
  void receive(Stream& stream) const;

  std::vector<Stream> streams_;
  std::uint64_t pipeline_;
  ByteBuffer output_;
};

inline constexpr std::string_view kKeyPattern = "key:############";

// Stores `count` strings under keys numbered from `first`. `options` follow the value.
void fill(int port, std::uint64_t first, std::uint64_t count, std::size_t value_size,
          const std::vector<std::string>& options = {});

}  // namespace winnow::bench
