#include "winnow/keyspace/write_key.h"

#include "winnow/values/hash.h"
#include "winnow/values/string.h"

namespace winnow {
namespace {

bool has_had_field_deadlines(const Entry& entry) {
  return entry.type() == Type::Hash && Hash::view(entry.value()).has_had_deadlines();
}

}  // namespace

void WriteKey::look_up_again() const {
  entry_ = database_.find(key_);
  seen_ = keyspace().change_count();
}

void WriteKey::will_change() {
  if (!std::exchange(is_event_coming_, false)) return;
  if (!exists()) changes_.remark(database_, key_, events::kNew);
  record(coming_event_);
  if (Saver* saver = keyspace().saver(); saver != nullptr && entry_ != nullptr) [[unlikely]]
    saver->finish(entry_->value());
  was_edited_ = type_of(empty_encoding_) != Type::String;
}

char* WriteKey::reshape(Encoding encoding, std::size_t payload_size) {
  if (entry() == nullptr) {
    create({encoding, payload_size, kNoDeadline});
  } else {
    const Entry* old = entry_;
    const std::size_t kept = std::min(payload_size, entry_->payload_size());
    entry_ = database_.reshape(entry_, key_.hash, {encoding, payload_size, entry_->deadline()}, kept);
    if (entry_ == old) return Database::payload_of(entry_);
  }
  // Another handle to this key must look again.
  seen_ = ++keyspace().change_count_;
  return Database::payload_of(entry_);
}

void WriteKey::finish_edits() {
  if (!exists()) return;
  if (is_emptied(entry_->value())) {
    erase(events::kDel);
  } else if (has_had_field_deadlines(*entry_) && Hash::view(value()).earliest_deadline() == kNoDeadline) {
    // A snapshot's format depends on whether any hash is listed.
    forget_field_deadlines();
  }
}

void WriteKey::assign_large(std::string_view text, Millis deadline, const Event& event) {
  const LargeText large = LargeText::copy_of(text, text.size(), heap());
  put({Encoding::LargeText, bytes_of(large)}, deadline, event);
}

void WriteKey::assign(DetachedValue& value, const Event& event) {
  if (is_emptied(value.value())) {
    if (exists()) erase(events::kDel);
    return;
  }
  put(value.value(), kNoDeadline, event);
  value.disown();
}

void WriteKey::record_replacing(Encoding encoding, const Event& event) {
  record(event);
  if (entry_ == nullptr) return;
  changes_.remark(database_, key_, events::kOverwritten);
  if (entry_->type() != type_of(encoding)) changes_.remark(database_, key_, events::kTypeChanged);
}

void WriteKey::put(Value value, Millis deadline, const Event& event) {
  if (!exists()) changes_.remark(database_, key_, events::kNew);
  record_replacing(value.encoding, event);
  replace_value(value, deadline == kSameDeadline ? this->deadline() : deadline);
  if (deadline >= 0) record(events::kExpire);
}

// Takes over whatever `value` owns.
void WriteKey::replace_value(Value value, Millis deadline) {
  const Database::Shape shape{value.encoding, value.payload.size(), deadline};
  if (entry_ == nullptr) {
    create(shape);
  } else {
    if (entry_->encoding() != Encoding::Text) drop_value();
    entry_ = database_.reshape(entry_, key_.hash, shape, 0);
  }
  copy_bytes(Database::payload_of(entry_), value.payload);
}

void WriteKey::create(const Database::Shape& shape) {
  if (database_.keys().empty()) keyspace().occupied_.push_back(&database_);
  entry_ = database_.insert(key_, shape, keyspace().usage_.created(key_.hash), keyspace().mark_);
}

void WriteKey::expire_at(Millis deadline) { change_deadline(deadline, events::kExpire); }

void WriteKey::persist() { change_deadline(kNoDeadline, events::kPersist); }

void WriteKey::change_deadline(Millis deadline, const Event& event) {
  record(event);
  const std::size_t size = entry_->payload_size();
  entry_ = database_.reshape(entry_, key_.hash, {entry_->encoding(), size, deadline}, size);
}

void WriteKey::erase(const Event& event) {
  record(event);
  if (entry_->encoding() != Encoding::Text) drop_value();
  remove_entry();
}

void WriteKey::note_field_deadlines() {
  if (has_had_field_deadlines(*entry_))
    database_.set_field_deadline(key_.name, Hash::view(value()).earliest_deadline());
}

void WriteKey::forget_field_deadlines() {
  if (has_had_field_deadlines(*entry_)) database_.set_field_deadline(key_.name, kNoDeadline);
}

void WriteKey::drop_value() {
  forget_field_deadlines();
  keyspace().lazy_free().release(entry_->value());
}

void WriteKey::remove_entry() {
  database_.remove(entry_, key_.hash);
  entry_ = nullptr;
  if (database_.keys().empty()) std::erase(keyspace().occupied_, &database_);
}

void WriteKey::copy_from(const Entry& source, const Event& event) {
  changes_.remark(database_, key_, events::kNew);
  record_replacing(source.encoding(), event);
  replace_value({}, source.deadline());
  copy_value(source.value(), *this);
  note_field_deadlines();
}

void WriteKey::adopt(DetachedValue& value, Millis deadline, Usage usage, const Event& event) {
  changes_.remark(database_, key_, events::kNew);
  record_replacing(value.value().encoding, event);
  take_over(value.value(), deadline, usage);
  value.disown();
}

void WriteKey::load(DetachedValue& value, Millis deadline, Usage usage) {
  was_changed_ = true;
  take_over(value.value(), deadline, usage);
  value.disown();
}

void WriteKey::take_over(Value value, Millis deadline, Usage usage) {
  replace_value(value, deadline);
  entry_->set_usage(usage);
  note_field_deadlines();
}

void WriteKey::move_from(WriteKey& source, const Event& source_event, const Event& event) {
  changes_.remark(database_, key_, events::kNew);
  source.record(source_event);
  source.forget_field_deadlines();
  const Entry& moving = *source.entry_;
  record_replacing(moving.encoding(), event);
  take_over(moving.value(), moving.deadline(), moving.usage());
  source.remove_entry();
}

}  // namespace winnow
