#include "winnow/values/consumer_group.h"

namespace winnow {

void ConsumerGroup::remove_consumer(std::string_view consumer_name) {
  const auto found = consumers_.find(consumer_name);
  found->second.pending.visit_forwards({}, StreamId::last(),
                                       [&](StreamId id, std::string_view /*none*/) { return pending_.erase(id); });
  consumers_.erase(found);
}

void ConsumerGroup::deliver(StreamId id, const Delivery& delivery) {
  const std::optional<Delivery> earlier = delivery_of(id);
  if (!earlier || earlier->owner != delivery.owner) {
    if (earlier) earlier->owner->pending.erase(id);
    delivery.owner->pending.put(id, {});
  }
  pending_.put(id, bytes_of(delivery));
}

bool ConsumerGroup::acknowledge(StreamId id) {
  const std::optional<Delivery> delivery = delivery_of(id);
  return delivery && delivery->owner->pending.erase(id) && pending_.erase(id);
}

void ConsumerGroup::copy_from(const ConsumerGroup& other) {
  last_delivered = other.last_delivered;
  entries_read = other.entries_read;
  for (const auto& [consumer_name, original] : other.consumers_) {
    Consumer& copy = consumer(consumer_name);
    copy.seen = original.seen;
    copy.active = original.active;
  }
  other.pending_.visit_forwards({}, StreamId::last(), [&](StreamId id, std::string_view bytes) {
    Delivery delivery = Delivery::in(bytes);
    delivery.owner = &consumer(delivery.owner->name);
    deliver(id, delivery);
    return true;
  });
}

bool ConsumerGroup::discard_some() {
  if (pending_.discard_some()) return true;
  if (!consumers_.empty() && !consumers_.begin()->second.pending.discard_some()) consumers_.erase(consumers_.begin());
  return !consumers_.empty();
}

}  // namespace winnow
