#pragma once

#include <optional>

#include "winnow/keyspace/change_set.h"
#include "winnow/values/string.h"

namespace winnow {

// The only route to changing a key. It lives for one command. Opening a key changes nothing, so a command
// that fails or finds nothing to do disturbs no observer: call the methods below once the change is certain.
//
// A change may move the entry, which ends all views of its value. Two handles to one key stay in step.
class WriteKey final : private ValueCell {
 public:
  // `entry` is what the key holds now, or null.
  WriteKey(ChangeSet& changes, Database& database, const Key& key, Entry* entry)
      : changes_(changes), database_(database), key_(key), entry_(entry), seen_(keyspace().change_count()) {}

  // Null when the key is missing.
  const Entry* peek() const { return entry(); }
  bool exists() const { return entry() != nullptr; }
  Millis deadline() const { return exists() ? entry()->deadline() : kNoDeadline; }

  template <typename T>
  bool holds_other_than() const {
    return exists() && entry()->type() != T::kType;
  }
  // The key must not hold another type.
  template <typename T>
  std::optional<typename T::View> view() const {
    return exists() ? std::optional(T::view(entry()->value())) : std::nullopt;
  }

  // Creates an empty T if the key is missing. The editor is valid while this handle is.
  template <typename T>
  T edit(Event event) {
    record(event);
    if (entry_ == nullptr) create({T::kEmptyEncoding, 0, kNoDeadline});
    return T(*this);
  }

  // Replaces whatever the key holds. A deadline also records Event::Expire, unless it is the one the key had.
  void assign(std::string_view text, Millis deadline, Event event) {
    if (text.size() > kMaxPayload) [[unlikely]]
      assign_large(text, deadline, event);
    else put({Encoding::Text, text}, deadline, event);
  }

  // These need the key to exist.
  void expire_at(Millis deadline);
  void persist();
  void erase(Event event);

  // Both replace whatever the key holds with another key's value and deadline.
  void copy_from(const Entry& source, Event event);
  void move_from(WriteKey& source, Event source_event, Event event);

 private:
  Value value() const override { return entry_->value(); }
  char* reshape(Encoding encoding, std::size_t payload_size) override;
  Heap& heap() const override { return keyspace().heap(); }

  Keyspace& keyspace() const { return changes_.keyspace(); }

  Entry* entry() const {
    if (seen_ != keyspace().change_count()) [[unlikely]]
      look_up_again();
    return entry_;
  }
  void look_up_again() const;

  void record(Event event) {
    changes_.record(database_, key_, entry(), event);
    seen_ = keyspace().change_count();
    if (entry_ != nullptr) entry_->set_usage(keyspace().usage_.modified(entry_->usage()));
  }

  void assign_large(std::string_view text, Millis deadline, Event event);
  void put(Value value, Millis deadline, Event event);
  void replace_value(Value value, Millis deadline);
  void create(const Database::Shape& shape);
  void change_deadline(Millis deadline, Event event);
  void remove_entry();

  ChangeSet& changes_;
  Database& database_;
  Key key_;
  mutable Entry* entry_;
  mutable std::uint64_t seen_;  // The keyspace's change count when entry_ was last known to be right.
};

}  // namespace winnow
