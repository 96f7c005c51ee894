#pragma once

#include "winnow/engine/call.h"

namespace winnow {

// Both take a timeout, where 0 is for ever: the first in whole milliseconds, the second in seconds with a fraction.
Nanos take_wait_deadline(const Call& call, Args& args);
Result<Nanos> parse_timeout(const Call& call, std::string_view seconds);

// Holds back the caller's reply, which is then OK or the failure of `outcome`. Inside a transaction it is OK at once.
Status reply_after_work(
    Call& call, std::function<bool()> is_over, std::function<Status()> outcome = [] { return Status(); });

// A wait that runs the call again when one of `keys` holds the type, and ends in a null array.
Wait wait_for_keys(const Call& call, Words keys, Type type, Nanos deadline);

// For a handler that has found nothing and written no reply. Inside a transaction, it times out at once.
Status block(Call& call, Wait wait);

}  // namespace winnow
