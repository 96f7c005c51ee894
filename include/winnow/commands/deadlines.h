#pragma once

#include "winnow/engine/call.h"

namespace winnow {

enum class TimeForm : std::uint8_t { Seconds, Milliseconds, UnixSeconds, UnixMilliseconds };

// Takes EX, PX, EXAT or PXAT, if it is next and at least `values` more words follow.
std::optional<TimeForm> accept_time_form(Args& args, std::size_t values);

// In server time. Fails if it does not fit in 64 bits.
Result<Millis> to_deadline(const Call& call, std::int64_t amount, TimeForm form);
// The same, for commands that take only a positive amount. It has the key's jitter.
Result<Millis> parse_deadline(const Call& call, std::string_view key, std::string_view amount, TimeForm form);
// Brings a relative deadline forward as ttl-jitter asks.
Millis with_jitter(const Call& call, std::string_view key, Millis deadline, TimeForm form);
// The reverse, for a deadline that has not passed.
std::int64_t from_deadline(const Timeline& time, Millis deadline, TimeForm form);

// Sets the deadline of an existing key, or deletes the key if that time has come.
void expire_or_delete(const Call& call, WriteKey& key, Millis deadline);

// The EX, PX, EXAT and PXAT options, and the one word, such as KEEPTTL or PERSIST, that a command takes instead.
class TtlOption {
 public:
  explicit TtlOption(std::string_view alternative) : alternative_(alternative) {}

  // Takes one of these options if it is next. Like Redis, allows the same one again but not another.
  bool accept(Args& args);

  bool has_time() const { return form_.has_value(); }
  bool has_alternative() const { return has_alternative_; }
  bool is_given() const { return has_time() || has_alternative(); }
  // kNoDeadline without a time.
  Result<Millis> deadline(const Call& call, std::string_view key) const {
    return form_ ? parse_deadline(call, key, amount_, *form_) : Result<Millis>(kNoDeadline);
  }

 private:
  std::string_view alternative_;
  std::string_view amount_;
  std::optional<TimeForm> form_;
  bool has_alternative_ = false;
};

}  // namespace winnow
