#include "bench/traces.h"

#include <set>

#include "winnow/base/numbers.h"
#include "winnow/base/text.h"

namespace winnow::bench {

void for_each_trace(const Options& options, const std::function<void(const std::string& name, const Trace&)>& visit) {
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(options.traces), {});
  for (const std::filesystem::path& file : files) {
    const std::string name = file.stem().stem();
    if (file.extension() != ".xz" || !options.wants(name)) continue;
    const std::string text = harness::output_of({"xz", "--decompress", "--stdout", std::filesystem::absolute(file)});
    Trace trace;
    for (const std::string_view line : split(text, '\n'))
      trace.push_back(parse_digits<std::uint64_t>(line.substr(0, line.find(' '))).value());
    visit(name, trace);
  }
}

std::size_t count_distinct(const Trace& trace) { return std::set(trace.begin(), trace.end()).size(); }

void play_slowly(const Trace& trace, std::size_t batch_size,
                 const std::function<void(std::span<const std::string> keys)>& play) {
  // Redis tells keys' ages apart only to the second, so a replay at full speed would make its LRU random.
  constexpr Nanos kReplayTime = 30 * kSecond;
  const SystemClock clock;
  const Nanos start = clock.steady();
  for (std::size_t at = 0; at < trace.size();) {
    std::vector<std::string> keys;
    while (at < trace.size() && keys.size() < batch_size) keys.push_back(fmt::format("key:{:012}", trace[at++]));
    play(keys);
    harness::sleep_for(start + kReplayTime / std::ssize(trace) * static_cast<Nanos>(at) - clock.steady());
  }
}

}  // namespace winnow::bench
