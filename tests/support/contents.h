#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/resp.h"

// What a server holds, as text that is the same on any server that holds the same.

namespace winnow::test {

using Request = std::vector<std::string>;
using Asker = std::function<harness::Resp(const Request&)>;
// By database and key, with the function libraries under "functions".
using Contents = std::map<std::string, std::string>;

// When a consumer was last seen is part of a snapshot, but of no journal.
enum class ConsumerTimes : std::uint8_t { Ignored, Included };

std::string describe_value(const Asker& ask, const std::string& key, ConsumerTimes times);
// Leaves database 0 selected.
Contents describe_contents(const Asker& ask, ConsumerTimes times = ConsumerTimes::Ignored);
// Empty if they are equal.
std::string first_difference(const Contents& actual, const Contents& wanted);

}  // namespace winnow::test
