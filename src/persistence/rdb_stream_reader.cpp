#include "winnow/persistence/blobs.h"
#include "winnow/persistence/rdb_streams.h"

namespace winnow {
namespace {

class StreamReader {
 public:
  StreamReader(RdbReader& in, RdbType type, const Timeline& time, StreamData& stream)
      : in_(in), type_(type), time_(time), stream_(stream) {}

  void read() {
    in_.repeat([&] { read_node(); });
    read_counters();
    in_.repeat([&] { read_group(); });
    if (type_ >= RdbType::StreamWithProducers) skip_producers();
  }

 private:
  using Unclaimed = std::map<StreamId, Delivery>;

  static StreamId take_sortable_id(RdbReader& from) { return {from.big_endian(8), from.big_endian(8)}; }
  StreamId take_id() { return {in_.length(), in_.length()}; }

  std::int64_t take_count() {
    const std::uint64_t count = in_.length();
    return in_.require(std::in_range<std::int64_t>(count), "a stream's counter is out of range")
               ? static_cast<std::int64_t>(count)
               : 0;
  }

  // Nothing for -1.
  std::optional<Millis> take_time() {
    const Millis unix_time = in_.signed_little_endian(8);
    return unix_time < 0 ? std::nullopt : std::optional(time_.from_unix(unix_time));
  }

  void read_node() {
    // Shared names are stored for each entry here, so a small node could otherwise take any amount of memory.
    constexpr std::size_t kGreatestExpansion = 256;
    RdbReader key(in_.string(scratch_));
    const StreamId first = take_sortable_id(key);
    in_.require(static_cast<bool>(key.finish()), "a stream's node has a malformed id");

    BlobReader blob(in_, BlobForm::Listpack);
    const std::int64_t live_count = blob.integer();
    blob.integer();  // How many are deleted.
    std::vector<std::string_view> names;
    for (std::int64_t left = blob.integer(); left > 0 && !in_.failed(); --left) names.push_back(blob.text());
    in_.require(blob.integer() == 0, "a stream's node has a malformed header");

    const std::size_t size_before = stream_.size();
    for (std::size_t bytes = 0; !blob.done();) {
      bytes += read_entry(blob, first, names);
      in_.require(bytes <= blob.size_in_bytes() * kGreatestExpansion, "a stream's node expands too much");
    }
    in_.require(std::cmp_equal(stream_.size() - size_before, live_count), "a stream's node has the wrong count");
  }

  // Returns the bytes of its names and values.
  std::size_t read_entry(BlobReader& blob, StreamId first, const std::vector<std::string_view>& names) {
    const std::int64_t flags = blob.integer();
    const StreamId id{first.time + static_cast<std::uint64_t>(blob.integer()),
                      first.sequence + static_cast<std::uint64_t>(blob.integer())};
    const bool shares_names = (flags & kEntrySharesNames) != 0;
    const std::size_t count = shares_names ? names.size() : static_cast<std::size_t>(blob.integer());
    std::size_t bytes = 0;
    words_.clear();
    for (std::size_t index = 0; index < count && !in_.failed(); ++index) {
      bytes += words_.emplace_back(shares_names ? names[index] : blob.text()).size();
      bytes += words_.emplace_back(blob.text()).size();
    }
    blob.integer();  // The way back to the entry's start.
    if ((flags & kEntryIsDeleted) != 0) return 0;
    in_.require(count > 0, "a stream's entry has no fields");
    if (in_.require(id > stream_.last_id, "a stream's ids are out of order")) stream_.append(id, words_);
    return bytes;
  }

  void read_counters() {
    in_.require(in_.length() == stream_.size(), "a stream has the wrong length");
    const StreamId last_id = take_id();
    if (in_.require(last_id >= stream_.last_id, "a stream has entries past its last id")) stream_.last_id = last_id;
    if (type_ < RdbType::StreamWithCounters) return;
    take_id();  // The first entry's.
    stream_.highest_deleted_id = take_id();
    stream_.entries_added = std::max(stream_.entries_added, take_count());
  }

  void read_group() {
    const std::string_view name = in_.string(scratch_);
    if (!in_.require(!stream_.groups.contains(name), "a stream has a group twice")) return;
    ConsumerGroup& group = find_or_add(stream_.groups, name, stream_.account);
    group.last_delivered = take_id();
    if (type_ >= RdbType::StreamWithCounters) {
      if (const auto read = static_cast<std::int64_t>(in_.length()); read >= 0) group.entries_read = read;
    }

    Unclaimed unclaimed;
    in_.repeat([&] {
      const StreamId id = take_sortable_id(in_);
      const Delivery delivery{nullptr, take_time().value_or(0), take_count()};
      in_.require(unclaimed.emplace(id, delivery).second, "a group has a pending entry twice");
    });
    in_.repeat([&] { read_consumer(group, unclaimed); });
    // Entries given back by XNACK have no owner. Under the empty name they can still be claimed.
    if (type_ >= RdbType::StreamWithNacks) in_.repeat([&] { claim_next(group, group.consumer(""), unclaimed); });
    in_.require(unclaimed.empty(), "a pending entry has no consumer");
  }

  void read_consumer(ConsumerGroup& group, Unclaimed& unclaimed) {
    const std::string_view name = in_.string(scratch_);
    if (!in_.require(!group.consumers().contains(name), "a group has a consumer twice")) return;
    Consumer& consumer = group.consumer(name);
    consumer.seen = take_time().value_or(0);
    consumer.active = type_ >= RdbType::StreamWithActiveTimes ? take_time() : consumer.seen;
    in_.repeat([&] { claim_next(group, consumer, unclaimed); });
  }

  void claim_next(ConsumerGroup& group, Consumer& consumer, Unclaimed& unclaimed) {
    const auto found = unclaimed.find(take_sortable_id(in_));
    if (!in_.require(found != unclaimed.end(), "a consumer holds an entry that is not pending for it")) return;
    group.deliver(found->first, {&consumer, found->second.time, found->second.count});
    unclaimed.erase(found);
  }

  // What XADD IDMP remembers, which Winnow does not have.
  void skip_producers() {
    const auto skip_two_numbers = [&] { take_id(); };
    skip_two_numbers();
    in_.repeat([&] {
      in_.string(scratch_);
      in_.repeat([&] {
        in_.string(scratch_);
        take_id();
      });
    });
    skip_two_numbers();
  }

  RdbReader& in_;
  RdbType type_;
  const Timeline& time_;
  StreamData& stream_;
  std::string scratch_;
  std::vector<std::string_view> words_;
};

}  // namespace

void read_stream(RdbReader& in, RdbType type, const Timeline& time, StreamData& stream) {
  StreamReader(in, type, time, stream).read();
}

}  // namespace winnow
