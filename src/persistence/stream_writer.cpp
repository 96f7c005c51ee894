#include "winnow/persistence/blobs.h"
#include "winnow/persistence/rdb_streams.h"

namespace winnow {
namespace {

// Most significant byte first, so that ids sort as text.
std::string sortable(StreamId id) {
  return std::string(bytes_of(StreamId{__builtin_bswap64(id.time), __builtin_bswap64(id.sequence)}));
}

void write_id(RdbWriter& out, StreamId id) {
  out.length(id.time);
  out.length(id.sequence);
}

// One listpack of entries.
class StreamNode {
 public:
  // At Redis's default sizes.
  bool is_full() const { return count_ == 100 || entries_.size_in_bytes() >= 4 * kKiB; }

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

// The number of nodes comes first, and is known only at the end.
void write_entries(RdbWriter& out, const StreamData& stream) {
  std::string nodes;
  RdbWriter nodes_out(nodes);
  std::size_t node_count = 0;
  StreamNode node;
  stream.entries().visit_forwards({}, StreamId::last(), [&](StreamId id, std::string_view body) {
    node.add(id, stream.fields_in(body));
    if (node.is_full() || id == stream.last_entry_id()) {
      std::exchange(node, {}).write(nodes_out);
      ++node_count;
    }
    return true;
  });
  out.length(node_count);
  out.raw(nodes);
}

template <typename WriteMore>
void write_pending(RdbWriter& out, const IdTree& pending, WriteMore write_more) {
  out.length(pending.size());
  pending.visit_forwards({}, StreamId::last(), [&](StreamId id, std::string_view bytes) {
    out.raw(sortable(id));
    write_more(bytes);
    return true;
  });
}

void write_group(RdbWriter& out, const ConsumerGroup& group, const Timeline& time) {
  out.string(group.name);
  write_id(out, group.last_delivered);
  out.length(static_cast<std::uint64_t>(group.entries_read.value_or(-1)));
  write_pending(out, group.pending(), [&](std::string_view bytes) {
    const Delivery delivery = Delivery::in(bytes);
    out.raw(bytes_of(time.to_unix(delivery.time)));
    out.length(static_cast<std::uint64_t>(delivery.count));
  });
  out.length(group.consumers().size());
  for (const auto& [name, consumer] : group.consumers()) {
    out.string(name);
    out.raw(bytes_of(time.to_unix(consumer.seen)));
    out.raw(bytes_of<Millis>(consumer.active ? time.to_unix(*consumer.active) : -1));
    write_pending(out, consumer.pending, [](std::string_view /*none*/) {});
  }
}

}  // namespace

void write_stream(RdbWriter& out, const StreamData& stream, const Timeline& time) {
  write_entries(out, stream);
  out.length(stream.size());
  write_id(out, stream.last_id);
  write_id(out, stream.first_id());
  write_id(out, stream.highest_deleted_id);
  out.length(static_cast<std::uint64_t>(stream.entries_added));
  out.length(stream.groups.size());
  for (const auto& [name, group] : stream.groups) write_group(out, group, time);
}

}  // namespace winnow
