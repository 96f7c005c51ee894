#pragma once

#include "winnow/eviction/evictor.h"
#include "winnow/eviction/insight.h"
#include "winnow/eviction/usage_aging.h"

namespace winnow {

// The data with everything that looks after it. It needs no client and no protocol.
class Cache : Pinned {
 public:
  // The two seeds are apart so that nothing a client can observe of the second gives away the hash's secret.
  Cache(const KeyspaceSettings& keyspace_settings, const ValueSettings& value_settings,
        const EvictionSettings& eviction_settings, const Timeline& time, std::uint64_t hash_seed,
        std::uint64_t sampling_seed)
      : random(sampling_seed),
        secret_random_(hash_seed),
        usage(eviction_settings, time, random),
        keyspace(keyspace_settings, value_settings, heap, time, usage, secret_random_),
        expiry(keyspace),
        compactor(keyspace),
        evictor(eviction_settings, keyspace, usage, expiry, compactor, random),
        insight(eviction_settings, keyspace, usage, ~sampling_seed),
        aging_(keyspace, usage) {}

  void add_jobs_to(Scheduler& scheduler) {
    for (Job* job :
         std::initializer_list<Job*>{&expiry, &evictor, &keyspace.lazy_free(), &compactor, &aging_, &insight}) {
      scheduler.add(*job);
    }
  }

  // Call `hz` times a second.
  void tick() {
    expiry.start();
    compactor.review();
    evictor.tick();
    insight.tick();
  }

  Random random;

 private:
  Random secret_random_;

 public:
  Heap heap;
  UsageTracker usage;
  Keyspace keyspace;
  ExpiryCycle expiry;
  Compactor compactor;
  Evictor evictor;
  Insight insight;

 private:
  UsageAging aging_;
};

}  // namespace winnow
