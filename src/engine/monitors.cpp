#include "winnow/engine/monitors.h"

#include "winnow/base/text.h"

namespace winnow {

void Monitors::show(const Client& caller, Words words) {
  const Nanos now = clock_.wall();
  const std::string_view address = caller.peer.address;
  std::string line = fmt::format("{}.{:06} [{} {}{}]", now / kSecond, now % kSecond / kMicrosecond, caller.database,
                                 caller.peer.is_unix ? "unix:" : "",
                                 caller.peer.is_unix ? address.substr(0, address.rfind(':')) : address);
  for (const std::string_view word : words) line.append(" ").append(in_quotes(word));
  for (Client* monitor : monitors_) pushes_.send(*monitor, [&](Reply reply) { reply.simple(line); });
}

}  // namespace winnow
