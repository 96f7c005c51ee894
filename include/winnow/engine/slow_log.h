#pragma once

#include <deque>
#include <string>
#include <vector>

#include "winnow/config/settings.h"
#include "winnow/engine/client.h"
#include "winnow/engine/key_specs.h"

namespace winnow {

class SlowLog : Pinned {
 public:
  struct Record {
    std::int64_t id;
    std::int64_t unix_seconds;
    std::int64_t micros;
    std::vector<std::string> words;
    std::string client_address;
    std::string client_name;
  };

  SlowLog(const LatencySettings& settings, const Timeline& time) : settings_(settings), time_(time) {}

  bool is_slow(Nanos duration) const {
    return duration / kMicrosecond >= settings_.slowlog_micros && settings_.slowlog_micros >= 0;
  }
  void add(const Client& client, Words words, Nanos duration);

  // The newest first.
  const std::deque<Record>& records() const { return records_; }
  void clear() { records_.clear(); }

 private:
  const LatencySettings& settings_;
  const Timeline& time_;
  std::deque<Record> records_;
  std::int64_t next_id_ = 0;
};

}  // namespace winnow
