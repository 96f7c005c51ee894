// What the files of stream commands share.
#pragma once

#include "winnow/engine/call.h"
#include "winnow/values/sequence.h"
#include "winnow/values/stream.h"

namespace winnow {

inline constexpr ErrorText kBadStreamId{"ERR Invalid stream ID specified as stream command argument"};

// "time-sequence", or "time" with `sequence` understood.
std::optional<StreamId> parse_stream_id(std::string_view text, std::uint64_t sequence = 0);
StreamId take_stream_id(Args& args);
std::vector<StreamId> take_stream_ids(Args& args, std::size_t count);
// These also take "-", "+", and "(" before an id that is left out.
StreamId take_range_start(Args& args);
StreamId take_range_end(Args& args);

inline Done write_id(Reply reply, StreamId id) { return reply.bulk(StreamIdText(id).view()); }
Done write_entry(Reply reply, const StreamData& stream, StreamId id, std::string_view body);
// An array of up to `most` entries.
Done write_entries(Reply reply, const StreamData& stream, StreamId first, StreamId last, std::size_t most,
                   Direction direction);

// Null if the stream is, or has no such group.
inline const ConsumerGroup* find_group(const StreamData* stream, std::string_view name) {
  return stream == nullptr ? nullptr : find_by_name(stream->groups, name);
}
inline Status no_such_group(std::string_view key, std::string_view group) {
  return fail("NOGROUP No such consumer group '{}' for key name '{}'", group, key);
}

// The stream, for changing only its groups.
inline StreamData& edit_groups(WriteKey& key) { return key.edit<Stream>(events::kUnannouncedBookkeeping).change(); }
constexpr Event group_event(std::string_view name) { return {name, 't', Event::Effect::Bookkeeping}; }

// See effects.h. This one gives how far the group has read.
void restate_position(const Call& call, std::string_view key, const ConsumerGroup& group);
// All the ids must be pending.
void restate_deliveries(const Call& call, std::string_view key, const ConsumerGroup& group,
                        std::span<const StreamId> ids);
// These skip the ids that are still pending, in the one group or in each.
void restate_acknowledged(const Call& call, std::string_view key, const ConsumerGroup& group,
                          std::span<const StreamId> ids);
void restate_forgotten(const Call& call, const WriteKey& key, std::span<const StreamId> ids);

}  // namespace winnow
