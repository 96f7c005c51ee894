#include "winnow/base/scheduler.h"

#include <algorithm>

namespace winnow {

std::optional<Scheduler::Slice> Scheduler::run_slice(bool may_remove_data) {
  for (std::size_t tried = 0; tried < records_.size(); ++tried) {
    Record& record = records_[next_];
    if (++next_ == records_.size()) next_ = 0;
    if (!record.job->pending() || (!may_remove_data && record.job->removes_data())) continue;

    const Nanos start = clock_.steady();
    Nanos elapsed = 0;
    do {
      record.job->step();
      elapsed = clock_.steady() - start;
    } while (elapsed < kSliceLength && record.job->pending());

    ++record.slices;
    record.total += elapsed;
    record.longest = std::max(record.longest, elapsed);
    return Slice{record.job->name(), elapsed};
  }
  return std::nullopt;
}

void Scheduler::reset_records() {
  for (Record& record : records_) record = {.job = record.job};
}

}  // namespace winnow
