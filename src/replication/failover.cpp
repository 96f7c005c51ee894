// FAILOVER: writers wait until a replica has everything. This server then follows it, and asks it to take over.

#include <algorithm>

#include "winnow/base/log.h"
#include "winnow/replication/replication.h"

namespace winnow {
namespace {

Address address_of(const Feed& feed) { return {feed.facts().host, feed.facts().port}; }

}  // namespace

Status Replication::begin_failover(const FailoverOptions& options) {
  if (follower_ != nullptr && !failover_) return ErrorText{"ERR FAILOVER is not valid when server is a replica."};
  if (replicas.all().empty()) return ErrorText{"ERR FAILOVER requires connected replicas."};
  if (failover_) return ErrorText{"ERR FAILOVER already in progress."};
  if (options.is_forced && (options.deadline == kNever || !options.target))
    return ErrorText{"ERR FAILOVER with force option requires both a timeout and target HOST and IP."};
  if (options.target) {
    const auto feed = std::ranges::find(replicas.all(), *options.target, address_of);
    if (feed == replicas.all().end()) return ErrorText{"ERR FAILOVER target HOST and PORT is not a replica."};
    if (feed->stage() != Feed::Stage::Online) return ErrorText{"ERR FAILOVER target replica is not online."};
  }
  log::notice("Starting a failover");
  failover_ = options;
  ask_for_acknowledgements();
  update_standing();
  return {};
}

void Replication::advance_failover() {
  if (follower_ != nullptr) {
    if (follower_->has_been_accepted()) end_failover();
    else if (!follower_->error().empty()) abort_failover(std::string(follower_->error()));
    return;
  }

  ask_for_acknowledgements();
  const auto ready = std::ranges::find_if(replicas.all(), [&](const Feed& feed) {
    return is_caught_up(feed) && feed.facts().port != 0 &&
           address_of(feed) == failover_->target.value_or(address_of(feed));
  });
  if (ready != replicas.all().end()) follow(address_of(*ready), Follower::Cause::Failover);
  else if (engine_.time.steady() < failover_->deadline) return;
  else if (failover_->is_forced) follow(*failover_->target, Follower::Cause::Failover);
  else abort_failover("no replica caught up before the timeout");
}

void Replication::abort_failover(std::string_view cause) {
  log::warning("The failover is aborted: {}", cause);
  if (follower_ != nullptr) promote();
  end_failover();
}

void Replication::end_failover() {
  failover_.reset();
  update_standing();
}

}  // namespace winnow
