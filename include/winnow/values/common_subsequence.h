#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace winnow {

// Bytes that follow one another in both strings.
struct CommonRun {
  std::size_t in_first;
  std::size_t in_second;
  std::size_t length;
};

// A longest common subsequence, from its last run to its first. Among several, it is the one that Redis picks.
// Takes about a bit of memory for each pair of bytes, and at least nine bytes for each byte of the first.
std::vector<CommonRun> longest_common_subsequence(std::string_view first, std::string_view second);

}  // namespace winnow
