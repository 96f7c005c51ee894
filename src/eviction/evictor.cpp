#include "winnow/eviction/evictor.h"

#include <algorithm>

#include "winnow/base/log.h"

namespace winnow {
namespace {

constexpr std::string_view kTooLarge = "the write is larger than the whole memory limit";
constexpr std::string_view kNoPolicy = "memory is full and maxmemory-policy is noeviction";
constexpr std::string_view kFrozen = "memory is full and nothing is evicted on a replica or while writes are paused";
constexpr std::string_view kNoAddresses = "the data has outgrown the range of addresses that is reserved for it";
constexpr std::string_view kNoTtl = "memory is full and no key with a TTL is left for the volatile policy to evict";

constexpr std::string_view kOnlyProtected =
    "memory is full and maxmemory-protect covers every key that the policy could evict";

// Frees between looks at the clock.
constexpr int kFreesPerStep = 16;

}  // namespace

Evictor::Evictor(const EvictionSettings& settings, Keyspace& keyspace, UsageTracker& usage, ExpiryCycle& expiry,
                 Compactor& compactor, Random& random)
    : settings_(settings),
      keyspace_(keyspace),
      heap_(keyspace.heap()),
      usage_(usage),
      expiry_(expiry),
      compactor_(compactor),
      changes_(keyspace),
      picker_(settings, keyspace, usage, random) {
  settings_changed();
}

void Evictor::settings_changed() {
  // Even without a limit, a write must not run the heap out of addresses.
  const std::size_t addressable = heap_.pages().capacity() / 2;
  limit_ = settings_.maxmemory == 0 ? addressable : std::min<std::size_t>(settings_.maxmemory, addressable);
  last_used_ = heap_.used();
  resting_level_ = limit_ - limit_ / 100 * static_cast<std::size_t>(settings_.headroom_percent);
  picker_.settings_changed();
  usage_.model.set_population(keyspace_.key_count(), 0);
}

void Evictor::tick() {
  // A write that is still waiting renews its claim at once; one whose client has left does not.
  reserved_ = 0;
  picker_.drop_index_if_needless();
  usage_.model.set_population(keyspace_.key_count(), 0);
  usage_.model.drop_ghosts_if_oversized(usage_.is_adaptive());
  heap_.set_outside_bytes(usage_.model.ghost_bytes());
}

void Evictor::reset_stats() {
  refusal_cause_ = {};
  refusals_ = 0;
}

void Evictor::step() {
  for (int i = 0; i < kFreesPerStep && heap_.used() > resting_level_ && free_something(); ++i) {
  }
  last_used_ = heap_.used();
  changes_.settle();
}

bool Evictor::catch_up() {
  expiry_.before_write();
  compactor_.before_write();
  if (heap_.used() <= limit_) return true;
  const Room room = free_down_to(heap_.used() - std::min(heap_.used() - limit_, overshoot() + kKiB));
  last_used_ = heap_.used();
  changes_.settle();
  return room != Room::OutOfMemory;
}

Room Evictor::make_room(std::size_t incoming) {
  if (incoming == 0) return Room::Ready;
  if (!could_ever_fit(incoming)) return refuse(kTooLarge);

  const bool is_the_waiting_write = incoming >= reserved_;
  const std::size_t wanted = heap_.used() + incoming + (is_the_waiting_write ? 0 : reserved_);
  // With a debt, freeing twice its size makes usage fall however fast the writes come.
  const std::size_t share = std::min({wanted - std::min(wanted, limit_), 2 * incoming + overshoot(), heap_.used()});
  Room room = free_down_to(heap_.used() - share);
  last_used_ = heap_.used();
  changes_.settle();
  if (is_the_waiting_write) reserved_ = room == Room::Later ? incoming : 0;

  if (room != Room::OutOfMemory) return room;
  if (heap_.used() + incoming <= limit_) return Room::Ready;
  if (settings_.maxmemory == 0) return refuse(kNoAddresses);
  if (keyspace_.is_frozen()) return refuse(kFrozen);
  if (picker_.has_found_protected_keys()) return refuse(kOnlyProtected);
  return refuse(settings_.policy.needs_deadline ? kNoTtl : kNoPolicy);
}

Room Evictor::free_down_to(std::size_t target) {
  Nanos give_up_at = 0;
  for (int frees = 1; heap_.used() > target; ++frees) {
    if (!free_something()) return Room::OutOfMemory;
    if (frees % kFreesPerStep != 0) continue;
    const Nanos now = keyspace_.time().clock().steady();
    if (frees == kFreesPerStep) give_up_at = now + kSliceLength;
    else if (now >= give_up_at && heap_.used() > target) return Room::Later;
  }
  return Room::Ready;
}

// What is dead already goes before anything that is alive.
bool Evictor::free_something() {
  if (keyspace_.lazy_free().pending()) {
    keyspace_.lazy_free().step();
    return true;
  }
  if (expiry_.reclaim_due()) return true;
  if (!can_evict()) return false;

  if (const std::optional<Victim> victim = picker_.pick())
    changes_.evict(*victim->database, *victim->entry, victim->hash);
  heap_.set_outside_bytes(usage_.model.ghost_bytes());
  return true;
}

Room Evictor::refuse(std::string_view cause) {
  constexpr Nanos kComplaintPeriod = 60 * kSecond;
  const Nanos now = keyspace_.time().steady();
  if (now >= next_complaint_ || (cause != refusal_cause_ && now >= next_complaint_ - kComplaintPeriod + kSecond)) {
    log::warning("Refusing writes with OOM: {} (used_memory {}, limit {})", cause, heap_.used(), limit_);
    next_complaint_ = now + kComplaintPeriod;
  }
  refusal_cause_ = cause;
  ++refusals_;
  return Room::OutOfMemory;
}

}  // namespace winnow
