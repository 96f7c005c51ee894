#include "winnow/commands/deadlines.h"

#include "winnow/commands/effects.h"

namespace winnow {
namespace {

bool is_in_seconds(TimeForm form) { return form == TimeForm::Seconds || form == TimeForm::UnixSeconds; }
bool is_relative(TimeForm form) { return form == TimeForm::Seconds || form == TimeForm::Milliseconds; }

Status invalid_expire_time(const Call& call) {
  return fail("ERR invalid expire time in '{}' command", call.command().name);
}

}  // namespace

Result<Millis> to_deadline(const Call& call, std::int64_t amount, TimeForm form) {
  const Timeline& time = call.time();
  Millis unix_time = 0;
  if (__builtin_mul_overflow(amount, is_in_seconds(form) ? 1000 : 1, &unix_time) ||
      __builtin_add_overflow(unix_time, is_relative(form) ? time.to_unix(time.now()) : 0, &unix_time)) {
    return invalid_expire_time(call);
  }
  // All of the past is alike, and must not be mistaken for kNoDeadline.
  return std::max<Millis>(time.from_unix(unix_time), 0);
}

Millis with_jitter(const Call& call, std::string_view key, Millis deadline, TimeForm form) {
  const Jitter* longest = nullptr;
  for (const Jitter& jitter : call.keyspace().settings().jitters) {
    if (key.starts_with(jitter.prefix) && (longest == nullptr || jitter.prefix.size() > longest->prefix.size()))
      longest = &jitter;
  }
  const Millis ttl = deadline - call.time().now();
  if (longest == nullptr || !is_relative(form) || ttl <= 0 || call.keyspace().is_replaying) return deadline;
  const auto most = static_cast<std::uint64_t>(Int128{ttl} * longest->percent / 100);
  return deadline - static_cast<Millis>(call.engine().cache.random.below(most + 1));
}

Result<Millis> parse_deadline(const Call& call, std::string_view key, std::string_view amount, TimeForm form) {
  const std::optional<std::int64_t> number = parse_integer(amount);
  if (!number) return errors::kNotInteger;
  if (*number <= 0) return invalid_expire_time(call);
  Result<Millis> deadline = to_deadline(call, *number, form);
  if (deadline) *deadline = with_jitter(call, key, *deadline, form);
  return deadline;
}

std::int64_t from_deadline(const Timeline& time, Millis deadline, TimeForm form) {
  const Millis millis = is_relative(form) ? deadline - time.now() : time.to_unix(deadline);
  return is_in_seconds(form) ? millis / 1000 + (millis % 1000 >= 500 ? 1 : 0) : millis;
}

void expire_or_delete(const Call& call, WriteKey& key, Millis deadline) {
  if (call.keyspace().has_passed(deadline)) key.erase(events::kDel);
  else key.expire_at(deadline);
  restate_deadline(call, key);
}

std::optional<TimeForm> accept_time_form(Args& args, std::size_t values) {
  if (args.accept("EX", values)) return TimeForm::Seconds;
  if (args.accept("PX", values)) return TimeForm::Milliseconds;
  if (args.accept("EXAT", values)) return TimeForm::UnixSeconds;
  if (args.accept("PXAT", values)) return TimeForm::UnixMilliseconds;
  return std::nullopt;
}

bool TtlOption::accept(Args& args) {
  const std::optional<TimeForm> form = accept_time_form(args, 1);
  if (!form && !args.accept(alternative_)) return false;

  args.require(!is_given() || form == form_, errors::kSyntax);
  form_ = form;
  has_alternative_ = !form;
  if (form) amount_ = args.text();
  return true;
}

}  // namespace winnow
