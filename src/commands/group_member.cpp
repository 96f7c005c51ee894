#include "winnow/commands/group_member.h"

#include "winnow/commands/effects.h"

namespace winnow {

GroupMember::GroupMember(const Call& call, WriteKey& key, std::string_view group_name, std::string_view name)
    : key_(key),
      stream_(**key.view<Stream>()),
      group_(*find_group(&stream_, group_name)),
      consumer_(find_by_name(group_.consumers(), name)) {
  if (consumer_ == nullptr) {
    StreamData& stream = key.edit<Stream>(group_event("xgroup-createconsumer")).change();
    consumer_ = &find_by_name(stream.groups, group_name)->consumer(name);
    restate(call, {"XGROUP", "CREATECONSUMER", key.name(), group_name, name});
  } else {
    restate(call, Words());
  }
  consumer_->seen = call.time().now();
}

ConsumerGroup& GroupMember::change_group() {
  if (changed_group_ == nullptr) changed_group_ = find_by_name(edit_groups(key_).groups, group_.name);
  return *changed_group_;
}

Consumer& GroupMember::change_consumer() {
  if (changed_consumer_ == nullptr) changed_consumer_ = &change_group().consumer(consumer_->name);
  return *changed_consumer_;
}

void GroupMember::deliver(StreamId id, Millis time, std::int64_t count) {
  change_group().deliver(id, {&change_consumer(), time, count});
}

void GroupMember::note_active(Millis time) { change_consumer().active = time; }

}  // namespace winnow
