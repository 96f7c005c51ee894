#pragma once

#include <deque>
#include <map>

#include "winnow/base/timeline.h"
#include "winnow/config/settings.h"

namespace winnow {

// Keeps the recent spikes of each kind of work that took longer than latency-monitor-threshold.
class LatencyMonitor : Pinned {
 public:
  struct Spike {
    std::int64_t unix_seconds;
    Millis duration;  // The longest in that second.
  };
  struct History {
    std::deque<Spike> spikes;
    Millis longest = 0;
  };

  LatencyMonitor(const LatencySettings& settings, const Timeline& time) : settings_(settings), time_(time) {}

  // `event` must outlive the monitor.
  void note(std::string_view event, Nanos duration) {
    if (settings_.monitor_millis == 0 || duration / kMillisecond < settings_.monitor_millis) [[likely]]
      return;
    constexpr std::size_t kMostSpikes = 160;
    const Spike spike{time_.to_unix(time_.now()) / 1000, duration / kMillisecond};
    History& history = histories[event];
    if (history.spikes.empty() || history.spikes.back().unix_seconds != spike.unix_seconds)
      history.spikes.push_back(spike);
    if (history.spikes.size() > kMostSpikes) history.spikes.pop_front();
    history.spikes.back().duration = std::max(history.spikes.back().duration, spike.duration);
    history.longest = std::max(history.longest, spike.duration);
  }

  std::map<std::string_view, History> histories;

 private:
  const LatencySettings& settings_;
  const Timeline& time_;
};

}  // namespace winnow
