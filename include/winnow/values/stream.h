#pragma once

#include <span>

#include "winnow/values/collection.h"
#include "winnow/values/consumer_group.h"

namespace winnow {

// The fields and values of one entry.
class EntryFields {
 public:
  EntryFields(std::string_view body, std::string_view usual_names) : body_(body), usual_names_(usual_names) {}

  std::size_t size() const;
  // Calls visit(Record).
  template <typename Visit>
  void for_each(Visit visit) const {
    const bool has_usual_names = body_[0] == kUsualNames;
    Run::Iterator name = Run(usual_names_).begin();
    for (Record record : Run(body_.substr(1))) {
      if (has_usual_names) {
        record.first = (*name).first;
        ++name;
      }
      visit(record);
    }
  }

 private:
  friend class StreamData;

  // A body is one of these and a run. Most entries have the names of the stream's first, and leave them out.
  static constexpr char kOwnNames = 0;
  static constexpr char kUsualNames = 1;

  std::string_view body_;
  std::string_view usual_names_;
};

class StreamData final : public Collection {
 public:
  explicit StreamData(const ValueContext& context)
      : Collection(context),
        groups(AccountAllocator<char>(account)),
        entries_(account),
        usual_names_(AccountAllocator<char>(account)) {}

  std::size_t size() const { return entries_.size(); }
  const IdTree& entries() const { return entries_; }
  EntryFields fields_in(std::string_view body) const { return {body, usual_names_}; }
  // Zero if there is none.
  StreamId last_entry_id() const { return entries_.last_id(); }
  StreamId first_id() const { return entries_.empty() ? StreamId() : entries_.id_at(0); }

  // `id` must be above last_id. `words` are fields and values in turn.
  void append(StreamId id, std::span<const std::string_view> words);
  // Trimming, unlike deleting, leaves no gap for a group to miscount.
  void trim_first(std::size_t count) { entries_.erase_first(count); }
  void trim(StreamId id) { entries_.erase(id); }
  bool erase(StreamId id);

  // Whether some group has yet to read the entry or to acknowledge it.
  bool is_awaited(StreamId id) const;
  bool is_read_by_all(StreamId id) const;
  void forget_deliveries(StreamId id);

  // Moves the group past the entry.
  void mark_read(ConsumerGroup& group, StreamId id) const;
  // The entries that the group has yet to read, if that can be known.
  std::optional<std::int64_t> lag_of(const ConsumerGroup& group) const;

  bool discard_some() override;
  void copy_to(ValueCell& cell) const override;
  std::string_view encoding_name() const override { return "stream"; }

  StreamId last_id;
  StreamId highest_deleted_id;
  std::int64_t entries_added = 0;
  ByName<ConsumerGroup> groups;

 private:
  bool has_gap_from(StreamId id) const;
  std::optional<std::int64_t> entries_added_up_to(StreamId id) const;

  IdTree entries_;
  OwnedText usual_names_;
};

// Edits a stream.
class Stream {
 public:
  using View = const StreamData*;
  static constexpr Type kType = Type::Stream;
  static constexpr Encoding kEmptyEncoding = Encoding::Text;

  static View view(Value value) { return &Collection::in<StreamData>(value); }

  explicit Stream(ValueCell& cell) : cell_(cell) {}

  // Call once a change is certain. Creates the stream if it is missing.
  StreamData& change() {
    cell_.will_change();
    if (cell_.value().encoding != Encoding::Stream)
      Collection::make<StreamData>(cell_.context()).place_in(cell_, Encoding::Stream);
    return Collection::in<StreamData>(cell_.value());
  }

 private:
  ValueCell& cell_;
};

}  // namespace winnow
