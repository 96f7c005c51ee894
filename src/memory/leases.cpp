#include "winnow/memory/leases.h"

namespace winnow {

Leases::Lease Leases::take(const char* run) {
  ++leased_[run].holders;
  return {run, Ending{this}};
}

void Leases::release(const char* run, std::size_t pages) {
  if (const auto found = leased_.find(run); found != leased_.end()) found->second.released_pages = pages;
  else pages_.release(run, pages);
}

void Leases::end(const char* run) {
  const auto found = leased_.find(run);
  if (--found->second.holders > 0) return;
  if (found->second.released_pages > 0) pages_.release(run, found->second.released_pages);
  leased_.erase(found);
}

}  // namespace winnow
