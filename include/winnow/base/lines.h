// The lines of files that people edit.
#pragma once

#include <string_view>
#include <vector>

#include "winnow/base/status.h"

namespace winnow {

// Each with its line break.
std::vector<std::string_view> lines_of(std::string_view contents);

// Without spaces around it or a byte order mark before it.
std::string_view without_margins(std::string_view line);

// These two refuse what editors do to a file unasked. `origin` names it in the message.
Status check_encoding(std::string_view contents, std::string_view origin);
Status refuse_lookalikes(std::string_view line);

}  // namespace winnow
