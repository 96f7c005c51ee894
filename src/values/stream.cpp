#include "winnow/values/stream.h"

#include <fmt/format.h>

namespace winnow {
namespace {

template <typename Buffer>
void append_record(Buffer& buffer, const Record& record) {
  const std::size_t offset = buffer.size();
  buffer.resize(offset + Run::size_of(record, nullptr));
  Run::write(buffer.data() + offset, record, nullptr);
}

bool has_names(std::span<const std::string_view> words, Run names) {
  std::size_t at = 0;
  for (const Record name : names) {
    if (at == words.size() || !same_bytes(words[at], name.first)) return false;
    at += 2;
  }
  return at == words.size();
}

}  // namespace

std::size_t EntryFields::size() const {
  std::size_t count = 0;
  for_each([&](const Record& /*field*/) { ++count; });
  return count;
}

void StreamData::append(StreamId id, std::span<const std::string_view> words) {
  if (entries_.empty() && !has_names(words, Run(usual_names_))) {
    usual_names_.clear();
    for (std::size_t at = 0; at < words.size(); at += 2) append_record(usual_names_, {words[at]});
    if (usual_names_.size() > Run::kLongestInside) usual_names_.clear();
    usual_names_.shrink_to_fit();
  }
  const bool has_usual_names = has_names(words, Run(usual_names_));
  fmt::memory_buffer body;
  body.push_back(has_usual_names ? EntryFields::kUsualNames : EntryFields::kOwnNames);
  for (std::size_t at = 0; at < words.size(); at += 2) {
    append_record(body, {has_usual_names ? std::string_view() : words[at], words[at + 1]});
  }
  entries_.put(id, {body.data(), body.size()});
  last_id = id;
  ++entries_added;
}

bool StreamData::erase(StreamId id) {
  if (!entries_.erase(id)) return false;
  highest_deleted_id = std::max(highest_deleted_id, id);
  return true;
}

bool StreamData::is_awaited(StreamId id) const {
  return !is_read_by_all(id) ||
         std::ranges::any_of(groups, [&](const auto& named) { return named.second.pending().find(id).has_value(); });
}

bool StreamData::is_read_by_all(StreamId id) const {
  return std::ranges::all_of(groups, [&](const auto& named) { return named.second.last_delivered >= id; });
}

void StreamData::forget_deliveries(StreamId id) {
  for (auto& [name, group] : groups) group.acknowledge(id);
}

bool StreamData::has_gap_from(StreamId id) const {
  return size() > 0 && !highest_deleted_id.is_zero() && highest_deleted_id >= id;
}

// The count is known at the end of the stream, and at its start if nothing was deleted after that.
std::optional<std::int64_t> StreamData::entries_added_up_to(StreamId id) const {
  if (entries_added == 0) return 0;
  if (size() == 0 && id <= last_id) return entries_added;
  if (!id.is_zero() && id < highest_deleted_id) return std::nullopt;
  if (id == last_id) return entries_added;
  const StreamId first = first_id();
  if (id > last_id || id > first || (!highest_deleted_id.is_zero() && highest_deleted_id >= first)) return std::nullopt;
  return entries_added - static_cast<std::int64_t>(size()) + (id == first ? 1 : 0);
}

void StreamData::mark_read(ConsumerGroup& group, StreamId id) const {
  if (group.entries_read && group.last_delivered >= first_id() && !has_gap_from(group.last_delivered))
    ++*group.entries_read;
  else group.entries_read = entries_added_up_to(id);
  group.last_delivered = id;
}

std::optional<std::int64_t> StreamData::lag_of(const ConsumerGroup& group) const {
  if (entries_added == 0 || size() == 0) return 0;
  if (std::max(group.last_delivered, highest_deleted_id) < first_id()) return size();
  if (group.entries_read && !has_gap_from(group.last_delivered)) return entries_added - *group.entries_read;
  const std::optional<std::int64_t> read = entries_added_up_to(group.last_delivered);
  return read ? std::optional(entries_added - *read) : std::nullopt;
}

bool StreamData::discard_some() {
  if (entries_.discard_some()) return true;
  if (!groups.empty() && !groups.begin()->second.discard_some()) groups.erase(groups.begin());
  return !groups.empty();
}

void StreamData::copy_to(ValueCell& cell) const {
  auto& copy = make<StreamData>(cell.context());
  copy.usual_names_ = std::string_view(usual_names_);
  entries_.visit_forwards({}, StreamId::last(), [&](StreamId id, std::string_view body) {
    copy.entries_.put(id, body);
    return true;
  });
  copy.last_id = last_id;
  copy.highest_deleted_id = highest_deleted_id;
  copy.entries_added = entries_added;
  for (const auto& [name, group] : groups) find_or_add(copy.groups, name, copy.account).copy_from(group);
  copy.place_in(cell, Encoding::Stream);
}

}  // namespace winnow
