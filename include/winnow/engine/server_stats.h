#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "winnow/base/clock.h"

namespace winnow {

// The counts that CONFIG RESETSTAT clears, apart from those of the data.
struct ServerStats {
  struct Rates {
    double commands = 0;
    double bytes_in = 0;
    double bytes_out = 0;
  };

  std::uint64_t commands = 0;
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::size_t peak_memory = 0;
  std::uint64_t connections = 0;
  std::uint64_t rejected_connections = 0;
  std::uint64_t evicted_clients = 0;
  std::uint64_t input_limit_disconnections = 0;
  std::uint64_t output_limit_disconnections = 0;
  std::array<std::uint64_t, 4> denials{};  // By Denial::Kind.
  std::uint64_t evicted_scripts = 0;
  std::uint64_t replication_bytes_in = 0;
  std::uint64_t replication_bytes_out = 0;
  std::uint64_t full_syncs = 0;
  std::uint64_t partial_syncs = 0;
  std::uint64_t refused_partial_syncs = 0;
  std::uint64_t error_replies = 0;
  std::map<std::string, std::uint64_t, std::less<>> errors_by_code;

  void count_error(std::string_view message);

  // Call at each tick. Rates are per second, over the last second and a half.
  void sample(Nanos now);
  Rates rates() const;

 private:
  struct Sample {
    Nanos time = 0;
    std::uint64_t commands = 0;
    std::uint64_t bytes_in = 0;
    std::uint64_t bytes_out = 0;
  };

  std::array<Sample, 16> samples_{};  // The newest first.
  std::size_t sample_count_ = 0;
};

}  // namespace winnow
