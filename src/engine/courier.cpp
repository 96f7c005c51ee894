#include "winnow/engine/courier.h"

#include <array>

#include "winnow/base/bytes.h"

namespace winnow {

Status Courier::run(const Errand& errand, std::vector<std::string>& replies) {
  // Any news on an idle connection is its end.
  if (link_ == nullptr || destination_ != errand.destination || credentials_ != errand.credentials ||
      host_.await(*link_, false, 0)) {
    const auto& [address, uses_tls] = errand.destination;
    Result<std::string> number = host_.resolve(address.host);
    Result<std::unique_ptr<Link>> link = number ? host_.dial({{*number, address.port}, uses_tls}) : number.error();
    if (!link) return fail("IOERR error or timeout connecting to the client: {}", link.message());
    link_ = std::move(*link);
    destination_ = errand.destination;
    credentials_ = errand.credentials;
  }
  last_used_ = time_.steady();
  Status outcome = converse(errand, replies);
  if (!outcome) link_.reset();
  return outcome;
}

// It reads while it writes, or the two servers could wait for each other.
Status Courier::converse(const Errand& errand, std::vector<std::string>& replies) {
  constexpr std::size_t kLongestReply = 64 * kKiB;
  std::string_view unsent = errand.requests;
  std::string line;
  std::array<char, 16 * kKiB> room;
  const auto failure = [&] {
    return fail("IOERR error or timeout {} target instance", unsent.empty() ? "reading to" : "writing to");
  };

  while (replies.size() < errand.request_count) {
    if (!unsent.empty() && link_->writable()) {
      const std::optional<std::size_t> size = link_->send(unsent);
      if (!size) return failure();
      unsent.remove_prefix(*size);
    } else if (link_->readable()) {
      const std::optional<std::size_t> size = link_->receive(room);
      if (!size || line.size() > kLongestReply) return failure();
      for (const char byte : std::span(room).first(*size)) {
        if (byte == '\n') replies.push_back(std::exchange(line, {}));
        else if (byte != '\r') line += byte;
      }
    } else if (!host_.await(*link_, !unsent.empty(), errand.timeout)) {
      return failure();
    }
  }
  return replies.size() == errand.request_count && unsent.empty() ? Status() : failure();
}

void Courier::close_if_idle() {
  if (time_.steady() - last_used_ > 10 * kSecond) link_.reset();
}

}  // namespace winnow
