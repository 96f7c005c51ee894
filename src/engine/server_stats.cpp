#include "winnow/engine/server_stats.h"

#include <algorithm>

namespace winnow {

void ServerStats::count_error(std::string_view message) {
  ++error_replies;
  // A script can make up a new code for each call.
  constexpr std::size_t kMostCodes = 128;
  constexpr std::size_t kLongestCode = 64;
  const std::string code(message.substr(0, std::min(message.find(' '), kLongestCode)));
  ++errors_by_code[errors_by_code.size() < kMostCodes || errors_by_code.contains(code) ? code : "ERRORSTATS_OVERFLOW"];
}

void ServerStats::sample(Nanos now) {
  if (sample_count_ > 0 && now - samples_[0].time < 100 * kMillisecond) return;
  std::shift_right(samples_.begin(), samples_.end(), 1);
  samples_[0] = {now, commands, bytes_in, bytes_out};
  sample_count_ = std::min(sample_count_ + 1, samples_.size());
}

ServerStats::Rates ServerStats::rates() const {
  if (sample_count_ < 2) return {};
  const Sample& newest = samples_[0];
  const Sample& oldest = samples_[sample_count_ - 1];
  const auto rate = [&](std::uint64_t Sample::* count) {
    return static_cast<double>(newest.*count - oldest.*count) * kSecond /
           static_cast<double>(newest.time - oldest.time);
  };
  return {rate(&Sample::commands), rate(&Sample::bytes_in), rate(&Sample::bytes_out)};
}

}  // namespace winnow
