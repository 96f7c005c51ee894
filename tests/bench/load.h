#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/connection.h"
#include "winnow/base/byte_buffer.h"
#include "winnow/base/clock.h"
#include "winnow/base/random.h"

#include <openssl/ssl.h>

namespace winnow::bench {

// The numbers for one run of '#' in a request.
struct Numbers {
  std::uint64_t count = 1;
  std::uint64_t first = 0;
  std::uint64_t uses_each = 0;  // 0 draws them at random; otherwise they come in order, each this many times.
};
inline Numbers in_order(std::uint64_t first = 0, std::uint64_t uses_each = 1) { return {~0ULL, first, uses_each}; }

// One or more commands, encoded once. Only the digits change from one request to the next.
class Workload {
 public:
  using Commands = std::vector<std::vector<std::string>>;

  Workload(const Commands& commands, const std::vector<Numbers>& numbers);

  void append_request(ByteBuffer& output);
  std::size_t replies_per_request() const { return replies_; }

 private:
  struct Field {
    std::size_t end;
    std::size_t width;
    Numbers numbers;
  };

  std::string bytes_;
  std::vector<Field> fields_;
  std::size_t replies_;
  std::uint64_t made_ = 0;
  Random random_{1};
};

// Connections that each send a batch of requests, wait for all its replies, and send the next.
class Load {
 public:
  Load(int port, int connections, int pipeline, bool uses_tls = false);

  // Stops at whichever limit comes first, and returns the requests answered. Throws on an error reply.
  std::uint64_t run(Workload& workload, std::uint64_t requests, Nanos duration = 3600 * kSecond);

  // Lets the run go on after a write is refused for lack of memory.
  bool accepts_oom = false;

 private:
  struct Stream {
    harness::Connection connection;
    std::unique_ptr<ByteBuffer> input = std::make_unique<ByteBuffer>();
    std::int64_t values_awaited = 0;
    std::shared_ptr<SSL> tls;
  };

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
