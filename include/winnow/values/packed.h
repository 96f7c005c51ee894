#pragma once

#include "winnow/containers/run.h"
#include "winnow/values/value.h"

namespace winnow {

// A collection in its payload: a 2-byte count and a run. A hash with field TTLs then has a deadline for each record.
// An empty payload is an empty collection.
class Packed {
 public:
  static constexpr std::size_t kMostRecords = kMaxPayload / 2;

  explicit Packed(Value value = {}) {
    if (value.payload.empty()) return;
    count_ = load<Count>(value.payload.data());
    const std::size_t trailer = value.encoding == Encoding::PackedExpiringHash ? count_ * sizeof(Millis) : 0;
    records_ = {value.payload.data() + sizeof(Count), value.payload.size() - sizeof(Count) - trailer};
  }

  std::size_t size() const { return count_; }
  Run run() const { return Run(records_); }
  Run::Iterator at(std::size_t index) const {
    return index == count_ ? run().end() : Run::advanced(run().begin(), index);
  }

  // Whether a payload has room for one more record, and for its deadline.
  static bool has_room(Value value, const Record& record) {
    return value.payload.size() + sizeof(Count) + Run::size_of(record, nullptr) + sizeof(Millis) <= kMaxPayload;
  }

  // Each of these ends all views of the cell. The places are in this view of it.
  void insert(ValueCell& cell, Run::Iterator before, const Record& record) const {
    Run::write(splice(cell, before, before, Run::size_of(record, nullptr), count_ + 1), record, nullptr);
  }
  void replace(ValueCell& cell, Run::Iterator at, const Record& record) const {
    Run::write(splice(cell, at, Run::advanced(at, 1), Run::size_of(record, nullptr), count_), record, nullptr);
  }
  void erase(ValueCell& cell, Run::Iterator first, std::size_t count) const {
    splice(cell, first, Run::advanced(first, count), 0, count_ - count);
  }

 private:
  using Count = std::uint16_t;

  char* splice(ValueCell& cell, Run::Iterator first, Run::Iterator end, std::size_t added,
               std::size_t new_count) const {
    cell.will_change();
    const Value value = cell.value();
    const std::size_t offset = sizeof(Count) + run().offset_of(first);
    const auto removed = static_cast<std::size_t>(end.address() - first.address());
    char* payload = value.payload.empty() ? cell.reshape(value.encoding, offset + added)
                                          : cell.splice(value.encoding, offset, removed, added);
    store(payload, static_cast<Count>(new_count));
    return payload + offset;
  }

  std::string_view records_;
  std::size_t count_ = 0;
};

}  // namespace winnow
