#include "winnow/persistence/blobs.h"
#include "winnow/persistence/rdb_streams.h"

namespace winnow {
namespace {

// Most significant byte first, so that ids sort as text.
std::string sortable(StreamId id) {
  return std::string(bytes_of(StreamId{std::byteswap(id.time), std::byteswap(id.sequence)}));
}

void write_id(RdbWriter& out, StreamId id) {
  out.length(id.time);
  out.length(id.sequence);
}

// One listpack of entries.
class StreamNode {
 public:
  void add(StreamId id, const EntryFields& fields) {
    std::vector<std::string_view> names;
    fields.for_each([&](const Record& field) { names.push_back(field.first); });
    if (count_++ == 0) {
      first_ = id;
      names_ = names;
    }
    const bool shares_names = names == names_;
    const std::int64_t size = std::ssize(names);
    entries_.integer(shares_names ? kEntrySharesNames : 0);
    entries_.integer(static_cast<std::int64_t>(id.time - first_.time));
    entries_.integer(static_cast<std::int64_t>(id.sequence - first_.sequence));
    if (!shares_names) entries_.integer(size);
    fields.for_each([&](const Record& field) {
      if (!shares_names) entries_.text(field.first);
      entries_.text(field.second);
    });
    // How many items lead back to the entry's start.
    entries_.integer(shares_names ? size + 3 : 2 * size + 4);
  }

  void write(RdbWriter& out) const {
    ListpackWriter whole;
    whole.integer(count_);
    whole.integer(0);  // None is deleted.
    whole.integer(std::ssize(names_));
    for (const std::string_view name : names_) whole.text(name);
    whole.integer(0);
    whole.append(entries_);
    out.string(sortable(first_));
    out.string(whole.finish());
  }

 private:
  StreamId first_;
  std::vector<std::string_view> names_;
  std::int64_t count_ = 0;
  ListpackWriter entries_;
};

// Calls visit(id, bytes) for as many as make a node of Redis's default size, and returns where the next starts.
template <typename Visit>
std::optional<StreamId> visit_node(const IdTree& tree, StreamId first, Visit visit) {
  std::optional<StreamId> next;
  std::size_t count = 0;
  std::size_t size = 0;
  tree.visit_forwards(first, StreamId::last(), [&](StreamId id, std::string_view bytes) {
    if (count++ == 100 || size >= 4 * kKiB) next = id;
    else visit(id, bytes);
    size += bytes.size();
    return !next;
  });
  return next;
}

std::optional<StreamId> start_of(const IdTree& tree) { return tree.empty() ? std::nullopt : std::optional(StreamId()); }

// The number of nodes comes first, so they are gone through twice.
Steps write_entries(RdbWriter& out, const StreamData& stream) {
  const IdTree& entries = stream.entries();
  std::size_t node_count = 0;
  for (std::optional<StreamId> next = start_of(entries); next; ++node_count) {
    next = visit_node(entries, *next, [](StreamId /*id*/, std::string_view /*body*/) {});
    co_yield {};
  }
  out.length(node_count);
  for (std::optional<StreamId> next = start_of(entries); next;) {
    StreamNode node;
    next =
        visit_node(entries, *next, [&](StreamId id, std::string_view body) { node.add(id, stream.fields_in(body)); });
    node.write(out);
    co_yield {};
  }
}

// A group's have a delivery each, and a consumer's nothing.
Steps write_pending(RdbWriter& out, const IdTree& pending, const Timeline& time) {
  out.length(pending.size());
  for (std::optional<StreamId> next = start_of(pending); next;) {
    next = visit_node(pending, *next, [&](StreamId id, std::string_view bytes) {
      out.raw(sortable(id));
      if (bytes.empty()) return;
      const Delivery delivery = Delivery::in(bytes);
      out.raw(bytes_of(time.to_unix(delivery.time)));
      out.length(static_cast<std::uint64_t>(delivery.count));
    });
    co_yield {};
  }
}

Steps write_group(RdbWriter& out, const ConsumerGroup& group, const Timeline& time) {
  out.string(group.name);
  write_id(out, group.last_delivered);
  out.length(static_cast<std::uint64_t>(group.entries_read.value_or(-1)));
  for (Steps steps = write_pending(out, group.pending(), time); steps.advance();) co_yield {};

  out.length(group.consumers().size());
  for (const auto& named : group.consumers()) {
    const Consumer& consumer = named.second;
    out.string(consumer.name);
    out.raw(bytes_of(time.to_unix(consumer.seen)));
    out.raw(bytes_of<Millis>(consumer.active ? time.to_unix(*consumer.active) : -1));
    for (Steps steps = write_pending(out, consumer.pending, time); steps.advance();) co_yield {};
    co_yield {};
  }
}

}  // namespace

Steps write_stream(RdbWriter& out, const StreamData& stream, const Timeline& time) {
  for (Steps steps = write_entries(out, stream); steps.advance();) co_yield {};
  out.length(stream.size());
  write_id(out, stream.last_id);
  write_id(out, stream.first_id());
  write_id(out, stream.highest_deleted_id);
  out.length(static_cast<std::uint64_t>(stream.entries_added));
  out.length(stream.groups.size());
  for (const auto& named : stream.groups) {
    for (Steps steps = write_group(out, named.second, time); steps.advance();) co_yield {};
    co_yield {};
  }
}

}  // namespace winnow
