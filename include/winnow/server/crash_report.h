#pragma once

#include <functional>
#include <string_view>

namespace winnow {

// From now on, a fatal signal or an exception that nothing catches puts its cause, the running command's name and a
// stack trace in the log. The process then ends as it would have, so a core file can be written.
void report_crashes(std::function<std::string_view()> running_command);

}  // namespace winnow
