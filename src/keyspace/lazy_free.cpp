#include "winnow/keyspace/lazy_free.h"

namespace winnow {

LazyFree::~LazyFree() {
  while (pending()) step();
}

void LazyFree::release(Value value) {
  constexpr std::size_t kQuickToFree = 8 * kKiB;
  if (saver_ != nullptr && saver_->keep(value)) return;
  if (is_collection(value.encoding) && owned_bytes(value) > kQuickToFree)
    collections_.push_back(&Collection::in(value));
  else release_owned(value, heap_);
}

void LazyFree::step() {
  if (is_kept_waiting()) {
    saver_->write_some_borrowed();
  } else if (collections_.empty()) {
    dismantle_some(*databases_.front());
  } else if (!collections_.front()->discard_some()) {
    collections_.front()->destroy();
    collections_.pop_front();
    ++freed_objects_;
  }
}

void LazyFree::dismantle_some(Database& database) {
  scratch_.clear();
  const bool has_more = database.drain_some(scratch_);
  for (void* item : scratch_) {
    auto* entry = static_cast<Entry*>(item);
    if (saver_ != nullptr) saver_->save(database, *entry);
    if (saver_ == nullptr || !saver_->keep(entry->value())) {
      if (is_collection(entry->encoding())) collections_.push_back(&Collection::in(entry->value()));
      else release_owned(entry->value(), heap_);
    }
    freed_objects_ += is_collection(entry->encoding()) ? 0U : 1U;
    heap_.release(entry->block(), entry->size());
  }
  if (!has_more) databases_.pop_front();
}

std::size_t LazyFree::pending_objects() const {
  std::size_t objects = collections_.size();
  for (const auto& database : databases_) objects += database->keys().size();
  return objects;
}

}  // namespace winnow
