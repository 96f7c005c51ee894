#pragma once

#include <optional>

#include "winnow/keyspace/change_set.h"
#include "winnow/values/string.h"

namespace winnow {

// The only route to changing a key. It lives for one command. Opening a key changes nothing, so a command
// that fails or finds nothing to do disturbs no observer.
//
// A change may move the entry, which ends all views of its value. Two handles to one key stay in step.
class WriteKey final : private ValueCell {
 public:
  // `entry` is what the key holds now, or null.
  WriteKey(ChangeSet& changes, Database& database, const Key& key, Entry* entry)
      : changes_(changes), database_(database), key_(key), entry_(entry), seen_(keyspace().change_count()) {}
  WriteKey(const WriteKey&) = default;
  // Deletes the key if edits left it an empty collection.
  ~WriteKey() {
    if (was_edited_) finish_edits();
    if (was_changed_) keyspace().traffic.note_write(database_, key_, entry());
  }

  std::string_view name() const { return key_.name; }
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

  // The event is recorded, and a missing key created, only when the editor first changes something. The editor is
  // valid while this handle is; after another edit(), its changes count as that event.
  template <typename T>
  T edit(const Event& event) {
    coming_event_ = event;
    is_event_coming_ = true;
    empty_encoding_ = T::kEmptyEncoding;
    return T(*this);
  }

  static constexpr Millis kSameDeadline = -2;
  // Replaces whatever the key holds. A new deadline also records events::kExpire.
  void assign(std::string_view text, Millis deadline, const Event& event) {
    if (text.size() > kMaxPayload) [[unlikely]]
      assign_large(text, deadline, event);
    else put({Encoding::Text, text}, deadline, event);
  }

  // Replaces whatever the key holds and its deadline. An empty collection deletes the key.
  void assign(DetachedValue& value, const Event& event);

  // The same for a value that is not empty and has lived elsewhere.
  void adopt(DetachedValue& value, Millis deadline, Usage usage, const Event& event);

  // The same for a missing key that comes from a file, of which no observer hears.
  void load(DetachedValue& value, Millis deadline, Usage usage);

  // These need the key to exist.
  void expire_at(Millis deadline);
  void persist();
  void erase(const Event& event);
  // For expiry and eviction, which are no traffic.
  void erase_unasked(const Event& event) {
    erase(event);
    was_changed_ = false;
  }

  // Both replace whatever the key holds with another key's value and deadline.
  void copy_from(const Entry& source, const Event& event);
  void move_from(WriteKey& source, const Event& source_event, const Event& event);

 private:
  Value value() const override { return exists() ? entry_->value() : Value{empty_encoding_, {}}; }
  const ValueContext& context() const override { return keyspace().context(); }
  void will_change() override;
  char* reshape(Encoding encoding, std::size_t payload_size) override;
  void field_will_expire(Millis deadline) override { database_.lower_field_deadline(key_.name, deadline); }

  Keyspace& keyspace() const { return changes_.keyspace(); }

  Entry* entry() const {
    if (seen_ != keyspace().change_count()) [[unlikely]]
      look_up_again();
    return entry_;
  }
  void look_up_again() const;

  void record(const Event& event) {
    if (exists()) {
      if (keyspace().is_unsaved(*entry_)) [[unlikely]]
        keyspace().saver()->save(database_, *entry_);
      entry_->set_usage(keyspace().usage_.modified(entry_->usage()));
    }
    changes_.record(database_, key_, event);
    was_changed_ = true;
    seen_ = keyspace().change_count();
  }
  void record_replacing(Encoding encoding, const Event& event);

  void assign_large(std::string_view text, Millis deadline, const Event& event);
  void put(Value value, Millis deadline, const Event& event);
  void replace_value(Value value, Millis deadline);
  void note_field_deadlines();
  void create(const Database::Shape& shape);
  void change_deadline(Millis deadline, const Event& event);
  void forget_field_deadlines();
  void drop_value();
  void remove_entry();
  void take_over(Value value, Millis deadline, Usage usage);
  void finish_edits();

  ChangeSet& changes_;
  Database& database_;
  Key key_;
  mutable Entry* entry_;
  mutable std::uint64_t seen_;  // The keyspace's change count when entry_ was last known to be right.
  bool was_changed_ = false;
  bool was_edited_ = false;
  bool is_event_coming_ = false;
  Encoding empty_encoding_ = Encoding::Text;
  Event coming_event_;
};

}  // namespace winnow
