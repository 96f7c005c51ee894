#pragma once

#include <memory>
#include <string>
#include <vector>

#include "winnow/base/timeline.h"
#include "winnow/engine/host.h"

namespace winnow {

// Sends requests to another server and waits for the replies, while this one stands still. It keeps the connection
// for a few seconds, since keys are often moved one after another.
class Courier : Pinned {
 public:
  struct Errand {
    Destination destination;
    std::string credentials;  // A connection is used again only with the same.
    std::string_view requests;
    std::size_t request_count;
    Millis timeout;  // For each wait.
  };

  Courier(Host& host, const Timeline& time) : host_(host), time_(time) {}

  // Each reply must be one line, which it appends. After a failure, those that came before it are there.
  Status run(const Errand& errand, std::vector<std::string>& replies);
  void close_if_idle();

 private:
  Status converse(const Errand& errand, std::vector<std::string>& replies);

  Host& host_;
  const Timeline& time_;
  std::unique_ptr<Link> link_;
  Destination destination_;
  std::string credentials_;
  Nanos last_used_ = 0;
};

}  // namespace winnow
