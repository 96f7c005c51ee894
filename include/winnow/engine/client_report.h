#pragma once

#include "winnow/engine/client.h"

namespace winnow {

// Its line in CLIENT LIST.
std::string describe_client(const Client& client, Nanos now);

}  // namespace winnow
