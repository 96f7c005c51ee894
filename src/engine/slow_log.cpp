#include "winnow/engine/slow_log.h"

namespace winnow {

void SlowLog::add(const Client& client, Words words, Nanos duration) {
  const auto most_words = static_cast<std::size_t>(settings_.slowlog_arguments);
  const std::size_t longest = settings_.slowlog_argument_size;
  const Words shown = words.first(words.size() > most_words ? most_words - 1 : words.size());

  std::vector<std::string> kept;
  for (const std::string_view word : shown) {
    kept.emplace_back(word.substr(0, longest));
    if (word.size() > longest) kept.back() += fmt::format("... ({} more bytes)", word.size() - longest);
  }
  if (shown.size() < words.size()) kept.push_back(fmt::format("... ({} more arguments)", words.size() - shown.size()));

  records_.push_front({next_id_++, time_.to_unix(time_.now()) / 1000, duration / kMicrosecond, std::move(kept),
                       client.peer.address, client.name});
  while (std::ssize(records_) > settings_.slowlog_length) records_.pop_back();
}

}  // namespace winnow
