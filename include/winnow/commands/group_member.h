#pragma once

#include "winnow/commands/streams.h"

namespace winnow {

// A consumer that a command speaks for. Workers poll, so the stream counts as changed only once it is.
class GroupMember : Pinned {
 public:
  // Creates the consumer if it is new, and notes that it was seen. The group must exist. The caller has to restate
  // whatever else it changes.
  GroupMember(const Call& call, WriteKey& key, std::string_view group_name, std::string_view name);

  const StreamData& stream() const { return stream_; }
  const ConsumerGroup& group() const { return group_; }
  const Consumer& consumer() const { return *consumer_; }

  ConsumerGroup& change_group();
  void deliver(StreamId id, Millis time, std::int64_t count);
  void note_active(Millis time);

 private:
  Consumer& change_consumer();

  WriteKey& key_;
  const StreamData& stream_;
  const ConsumerGroup& group_;
  const Consumer* consumer_;
  ConsumerGroup* changed_group_ = nullptr;
  Consumer* changed_consumer_ = nullptr;
};

}  // namespace winnow
