// Reading stream ids from requests, and writing entries into replies.

#include "winnow/commands/streams.h"

namespace winnow {
namespace {

StreamId take_range_bound(Args& args, bool is_start) {
  const std::string_view text = args.text();
  if (text == "-" || text == "+") return text == "-" ? StreamId() : StreamId::last();
  const bool is_left_out = text.starts_with('(');
  std::optional<StreamId> id = parse_stream_id(text.substr(is_left_out ? 1 : 0), is_start ? 0 : StreamId::kMost);
  args.require(id.has_value(), kBadStreamId);
  if (id && is_left_out) id = is_start ? id->next() : id->previous();
  if (!id) args.fail(fail("ERR invalid {} ID for the interval", is_start ? "start" : "end"));
  return id.value_or(StreamId());
}

}  // namespace

std::optional<StreamId> parse_stream_id(std::string_view text, std::uint64_t sequence) {
  const std::size_t dash = text.find('-');
  const std::optional<std::uint64_t> first = parse_digits<std::uint64_t>(text.substr(0, dash));
  const std::optional<std::uint64_t> second =
      dash == std::string_view::npos ? sequence : parse_digits<std::uint64_t>(text.substr(dash + 1));
  return first && second ? std::optional(StreamId{*first, *second}) : std::nullopt;
}

StreamId take_stream_id(Args& args) {
  const std::optional<StreamId> id = parse_stream_id(args.text());
  args.require(id.has_value(), kBadStreamId);
  return id.value_or(StreamId());
}

std::vector<StreamId> take_stream_ids(Args& args, std::size_t count) {
  std::vector<StreamId> ids;
  while (ids.size() < count && !args.done()) ids.push_back(take_stream_id(args));
  return ids;
}

StreamId take_range_start(Args& args) { return take_range_bound(args, true); }

StreamId take_range_end(Args& args) { return take_range_bound(args, false); }

Done write_entry(Reply reply, const StreamData& stream, StreamId id, std::string_view body) {
  const EntryFields fields = stream.fields_in(body);
  reply.array(2);
  write_id(reply, id);
  reply.array(2 * fields.size());
  fields.for_each([&](const Record& field) { reply.field(field.first).bulk(field.second); });
  return {};
}

Done write_entries(Reply reply, const StreamData& stream, StreamId first, StreamId last, std::size_t most,
                   Direction direction) {
  return reply.counted_array([&] {
    std::size_t count = 0;
    const auto write = [&](StreamId id, std::string_view body) {
      write_entry(reply, stream, id, body);
      return ++count < most;
    };
    if (direction == Direction::Forwards) stream.entries().visit_forwards(first, last, write);
    else stream.entries().visit_backwards(first, last, write);
    return count;
  });
}

}  // namespace winnow
