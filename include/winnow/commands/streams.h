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

// What deleting an entry does about the groups that still have it pending.
enum class References : std::uint8_t { Kept, Deleted, Respected };
// Takes KEEPREF, DELREF or ACKED, unless one was given already.
bool accept_references(Args& args, std::optional<References>& references);
// Returns whether the entry may go.
bool settle_references(StreamData& stream, StreamId id, References references);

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
// See effects.h. The first gives how far the group has read. The second needs all the ids to be pending, and the
// third skips those that are.
void restate_position(const Call& call, std::string_view key, const ConsumerGroup& group);
void restate_deliveries(const Call& call, std::string_view key, const ConsumerGroup& group,
                        std::span<const StreamId> ids);
void restate_acknowledged(const Call& call, std::string_view key, const ConsumerGroup& group,
                          std::span<const StreamId> ids);

// Creates the consumer if it is new, and notes that it was seen. The group must exist.
// The caller has to restate whatever else it changes.
Consumer& meet_consumer(const Call& call, WriteKey& key, std::string_view group, std::string_view name);

}  // namespace winnow
