#pragma once

#include <array>

#include "winnow/engine/command_table.h"
#include "winnow/keyspace/database.h"
#include "winnow/values/look_ahead.h"

namespace winnow {

// Prefetches the fields and members that up to kMostProbes commands name.
class ElementLookAhead {
 public:
  // No command may have run since the key's entry was sighted.
  void add(const KnownCommand& command, Words words, const Key& key) {
    if (key.sighted == nullptr || !command.reads_collection) return;
    const std::size_t at = static_cast<std::size_t>(command.element) + (command.element < 0 ? words.size() : 0);
    probes_[count_++] = {key.sighted->value(), at != 0 && at < words.size() ? words[at] : std::string_view()};
  }

  void prefetch() const { prefetch_elements(std::span(probes_).first(count_)); }

 private:
  std::array<Probe, kMostProbes> probes_;
  std::size_t count_ = 0;
};

}  // namespace winnow
