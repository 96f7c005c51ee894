#pragma once

#include "bench/bench.h"

namespace winnow::bench {

inline constexpr std::size_t kTraceValueSize = 200;

// The numbers of the keys that are asked for, in order.
using Trace = std::vector<std::uint64_t>;

// Those of the options' folder that are wanted.
void for_each_trace(const Options& options, const std::function<void(const std::string& name, const Trace&)>& visit);
std::size_t count_distinct(const Trace& trace);
// Hands out the trace in batches, over so long a time that the peers' LRU works.
void play_slowly(const Trace& trace, std::size_t batch_size,
                 const std::function<void(std::span<const std::string> keys)>& play);

}  // namespace winnow::bench
