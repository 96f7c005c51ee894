#include "winnow/keyspace/write_key.h"

#include <algorithm>

namespace winnow {

void WriteKey::look_up_again() const {
  entry_ = database_.find(key_);
  seen_ = keyspace().change_count();
}

void WriteKey::assign_large(std::string_view text, Millis deadline, Event event) {
  const LargeText large = LargeText::copy_of(text, text.size(), heap());
  put({Encoding::LargeText, bytes_of(large)}, deadline, event);
}

void WriteKey::put(Value value, Millis deadline, Event event) {
  const bool sets_deadline = deadline != kNoDeadline && deadline != this->deadline();
  record(event);
  replace_value(value, deadline);
  if (sets_deadline) record(Event::Expire);
}

// Takes over whatever `value` owns.
void WriteKey::replace_value(Value value, Millis deadline) {
  const Database::Shape shape{value.encoding, value.payload.size(), deadline};
  if (entry_ == nullptr) {
    create(shape);
  } else {
    if (owns_memory(entry_->encoding())) release_owned(entry_->value(), heap());
    entry_ = database_.reshape(entry_, key_.hash, shape, 0);
  }
  copy_bytes(Database::payload_of(entry_), value.payload);
}

void WriteKey::create(const Database::Shape& shape) {
  if (database_.keys().empty()) keyspace().occupied_.push_back(&database_);
  entry_ = database_.insert(key_, shape, keyspace().usage_.created());
}

char* WriteKey::reshape(Encoding encoding, std::size_t payload_size) {
  const std::size_t kept = std::min(payload_size, entry_->payload_size());
  entry_ = database_.reshape(entry_, key_.hash, {encoding, payload_size, entry_->deadline()}, kept);
  return Database::payload_of(entry_);
}

void WriteKey::expire_at(Millis deadline) { change_deadline(deadline, Event::Expire); }
void WriteKey::persist() { change_deadline(kNoDeadline, Event::Persist); }

void WriteKey::change_deadline(Millis deadline, Event event) {
  record(event);
  const std::size_t size = entry_->payload_size();
  entry_ = database_.reshape(entry_, key_.hash, {entry_->encoding(), size, deadline}, size);
}

void WriteKey::erase(Event event) {
  record(event);
  if (owns_memory(entry_->encoding())) release_owned(entry_->value(), heap());
  remove_entry();
}

void WriteKey::remove_entry() {
  database_.remove(entry_, key_.hash);
  entry_ = nullptr;
  if (database_.keys().empty()) std::erase(keyspace().occupied_, &database_);
}

void WriteKey::copy_from(const Entry& source, Event event) {
  record(event);
  replace_value({}, source.deadline());
  copy_value(source.value(), *this);
}

void WriteKey::move_from(WriteKey& source, Event source_event, Event event) {
  source.record(source_event);
  const Entry& moving = *source.entry_;
  record(event);
  replace_value(moving.value(), moving.deadline());
  entry_->set_usage(moving.usage());
  source.remove_entry();
}

}  // namespace winnow
