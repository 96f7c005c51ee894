// Restating what has become of a stream's groups.

#include "winnow/commands/effects.h"
#include "winnow/commands/streams.h"

namespace winnow {

void restate_position(const Call& call, std::string_view key, const ConsumerGroup& group) {
  if (!is_journaled(call)) return;
  restate(call, {"XGROUP", "SETID", key, group.name, StreamIdText(group.last_delivered).view(), "ENTRIESREAD",
                 IntegerText(group.entries_read.value_or(-1)).view()});
}

void restate_deliveries(const Call& call, std::string_view key, const ConsumerGroup& group,
                        std::span<const StreamId> ids) {
  if (!is_journaled(call)) return;
  while (!ids.empty()) {
    const Delivery first = *group.delivery_of(ids[0]);
    std::vector<std::string> alike;
    for (; !ids.empty() && group.delivery_of(ids[0]) == first; ids = ids.subspan(1))
      alike.emplace_back(StreamIdText(ids[0]).view());
    restate_for_each(call, {"XCLAIM", key, group.name, first.owner->name, "0"}, alike,
                     {"TIME", IntegerText(call.time().to_unix(first.time)).view(), "RETRYCOUNT",
                      IntegerText(first.count).view(), "FORCE", "JUSTID"});
  }
}

void restate_acknowledged(const Call& call, std::string_view key, const ConsumerGroup& group,
                          std::span<const StreamId> ids) {
  if (!is_journaled(call)) return;
  std::vector<std::string> settled;
  for (const StreamId id : ids) {
    if (!group.delivery_of(id)) settled.emplace_back(StreamIdText(id).view());
  }
  restate_for_each(call, {"XACK", key, group.name}, settled);
}

void restate_forgotten(const Call& call, const WriteKey& key, std::span<const StreamId> ids) {
  for (const auto& [name, group] : (*key.view<Stream>())->groups) restate_acknowledged(call, key.name(), group, ids);
}

}  // namespace winnow
