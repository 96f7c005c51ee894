#include "winnow/commands/stream_trim.h"

#include "winnow/commands/effects.h"

namespace winnow {
namespace {

std::int64_t take_not_negative(Args& args, ErrorText error) {
  const std::int64_t number = args.integer();
  args.require(number >= 0, error);
  return number;
}

}  // namespace

bool accept_references(Args& args, std::optional<References>& references) {
  if (references) return false;
  if (args.accept("KEEPREF")) references = References::Kept;
  else if (args.accept("DELREF")) references = References::Deleted;
  else if (args.accept("ACKED")) references = References::Respected;
  return references.has_value();
}

bool settle_references(StreamData& stream, StreamId id, References references) {
  if (references == References::Deleted) stream.forget_deliveries(id);
  return references != References::Respected || !stream.is_awaited(id);
}

bool Trim::accept(Args& args) {
  const bool by_length = args.accept("MAXLEN", 1);
  if (by_length || args.accept("MINID", 1)) {
    args.require(!is_given(), {"ERR syntax error, MAXLEN and MINID options at the same time are not compatible"});
    is_rough_ = !args.accept("=", 1) && args.accept("~", 1);
    if (by_length) most_entries_ = take_not_negative(args, {"ERR The MAXLEN argument must be >= 0."});
    else lowest_id_ = take_stream_id(args);
  } else if (args.accept("LIMIT", 1)) {
    limit_ = take_not_negative(args, {"ERR The LIMIT argument must be >= 0."});
  } else {
    return accept_references(args, references_);
  }
  return true;
}

Status Trim::check(const Call& call, bool is_needed) {
  // Redis logs a rough trim as an exact one, but leaves its LIMIT in.
  if (call.keyspace().is_replaying && !is_rough_) limit_.reset();
  if (limit_ > 0 && !is_given())
    return ErrorText{"ERR syntax error, LIMIT cannot be used without specifying a trimming strategy"};
  if (is_needed && !is_given()) return ErrorText{"ERR syntax error, XTRIM must be called with a trimming strategy"};
  if (limit_ && !is_rough_) return ErrorText{"ERR syntax error, LIMIT cannot be used without the special ~ option"};
  return {};
}

std::size_t Trim::apply(const Call& call, WriteKey& key) const {
  const StreamData& before = **key.view<Stream>();
  const std::size_t size = before.size();
  const std::size_t excess =
      most_entries_ ? size - std::min(size, *most_entries_) : before.entries().count_below(*lowest_id_);
  const auto node =
      static_cast<std::size_t>(std::clamp<std::int64_t>(call.engine().settings.values.stream_node_entries, 1, 10'000));
  std::size_t count = excess;
  if (is_rough_ && limit_ != 0) count = std::min(count, limit_ ? static_cast<std::size_t>(*limit_) : 100 * node);
  if (count == 0) return 0;

  Stream stream = key.edit<Stream>({"xtrim", 't'});
  if (references_.value_or(References::Kept) == References::Kept) {
    // Redis drops only whole nodes when it need not be exact.
    if (is_rough_ && count < size) count -= count % node;
    if (count == 0) return 0;
    stream.change().trim_first(count);
    if (is_journaled(call)) restate(call, {"XTRIM", key.name(), "MAXLEN", std::to_string(size - count)});
    return count;
  }
  std::vector<StreamId> doomed;
  before.entries().visit_forwards({}, StreamId::last(), [&](StreamId id, std::string_view /*body*/) {
    const bool is_spared = references_ == References::Respected && before.is_awaited(id);
    if (lowest_id_ <= id && lowest_id_) return false;
    if (!is_spared) doomed.push_back(id);
    return doomed.size() < count && (!is_spared || before.is_read_by_all(id));
  });
  for (const StreamId id : doomed) {
    settle_references(stream.change(), id, *references_);
    stream.change().trim(id);
  }
  if (is_journaled(call) && !doomed.empty()) restate_with_references(call, key, doomed);
  return doomed.size();
}

void Trim::restate_with_references(const Call& call, const WriteKey& key, std::span<const StreamId> gone) const {
  const StreamData& stream = **key.view<Stream>();
  const std::string size = std::to_string(stream.size());
  if (references_ == References::Deleted) restate_forgotten(call, key, gone);
  // No older command trims from the middle.
  if (stream.entries().count_below(gone.back()) > 0) restate(call, {"XTRIM", key.name(), "MAXLEN", size, "ACKED"});
  else restate(call, {"XTRIM", key.name(), "MAXLEN", size});
}

}  // namespace winnow
