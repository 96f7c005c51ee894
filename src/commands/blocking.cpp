#include "winnow/commands/blocking.h"

#include <cmath>

#include "winnow/engine/engine.h"

namespace winnow {
namespace {

constexpr ErrorText kNegativeTimeout{"ERR timeout is negative"};
constexpr ErrorText kTimeoutTooLong{"ERR timeout is out of range"};

Nanos deadline_after(const Timeline& time, Millis timeout) {
  const bool is_endless = timeout <= 0 || timeout > (kNever - time.steady()) / kMillisecond;
  return is_endless ? kNever : time.steady() + timeout * kMillisecond;
}

}  // namespace

Nanos take_wait_deadline(const Call& call, Args& args) {
  const Millis timeout = args.integer({"ERR timeout is not an integer or out of range"});
  args.require(timeout >= 0, kNegativeTimeout);
  args.require(timeout <= kNever - call.time().now(), kTimeoutTooLong);
  return deadline_after(call.time(), timeout);
}

Result<Nanos> parse_timeout(const Call& call, std::string_view seconds) {
  const std::optional<long double> amount = parse_long_double(seconds);
  if (!amount) return ErrorText{"ERR timeout is not a float or out of range"};
  const long double millis = std::ceil(*amount * 1000);
  if (millis > static_cast<long double>(kNever - call.time().now())) return kTimeoutTooLong;
  if (millis < 0) return kNegativeTimeout;
  return deadline_after(call.time(), static_cast<Millis>(millis));
}

Status reply_after_work(Call& call, std::function<bool()> is_over, std::function<Status()> outcome) {
  if (!call.may_block()) return call.reply().ok();
  if (is_over()) {
    Status status = outcome();
    return status ? call.reply().ok() : std::move(status);
  }
  const auto reply = [&stats = call.engine().stats, outcome = std::move(outcome)](Reply out) {
    const Status status = outcome();
    if (status) return out.ok();
    stats.count_error(status.message());
    return out.error(status.message());
  };
  call.engine().waits.begin(call.client(), {.reason = Wait::For::Work, .reply = reply, .is_over = std::move(is_over)});
  return {};
}

Wait wait_for_keys(const Call& call, Words keys, Type type, Nanos deadline) {
  return {.reason = Wait::For::Keys,
          .deadline = deadline,
          .reply = &Reply::null_array,
          .keys = {keys.begin(), keys.end()},
          .type = type,
          .words = {call.words().begin(), call.words().end()}};
}

Status block(Call& call, Wait wait) {
  if (call.place() == Call::Place::Inside) return wait.reply(call.reply());
  if (call.place() == Call::Place::TopLevel) {
    call.engine().waits.begin(call.client(), std::move(wait));
    call.engine().relay.start();
  }
  return {};
}

}  // namespace winnow
