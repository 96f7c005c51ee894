#include "winnow/keyspace/lazy_free.h"

namespace winnow {

void LazyFree::step() {
  if (!databases_.front()->dismantle_some(scratch_)) databases_.pop_front();
  freed_objects_ += scratch_.size();
}

std::size_t LazyFree::pending_objects() const {
  std::size_t objects = 0;
  for (const auto& database : databases_) objects += database->keys().size();
  return objects;
}

}  // namespace winnow
